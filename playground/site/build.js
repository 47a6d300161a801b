// build.js BUILD: writes the site to BUILD/playground, from the module in BUILD/wasm. It is run at the
// top of the tree, with the NODE_PATH that scripts/node-modules.sh prints.
import fs from 'node:fs';
import {createRequire} from 'node:module';
import {resolve} from 'node:path';
import {readTargets, readWords} from './catalog.js';
import {licences} from './licences.js';
import {readLessons, writeManual} from './manual.js';

const esbuild = createRequire(import.meta.url)('esbuild');
const build = resolve(process.argv[2]), site = `${build}/playground`;

const catalog = {
  targets: readTargets(),
  words: readWords(`${build}/mirlab`),
  lessons: readLessons(),
  firstRule: fs.readFileSync('cases/tutorial/3-first.rules', 'utf8'),
};
fs.writeFileSync(`${build}/wasm/catalog.json`, JSON.stringify(catalog));
fs.rmSync(site, {recursive: true, force: true});

// engine.js stays a file of its own, so that the tests can run any command in the module.
const {metafile} = await esbuild.build({
  entryPoints: ['app.js', 'engine.js', 'worker.js', 'app.css', 'manual.css']
    .map(name => `playground/page/${name}`),
  external: ['./engine.js'],
  alias: {'built/catalog': `${build}/wasm/catalog.json`, 'built/mirlab': `${build}/wasm/mirlab.js`},
  nodePaths: [process.env.NODE_PATH],
  outdir: site, bundle: true, format: 'esm', minify: true, metafile: true, logLevel: 'error',
});
fs.copyFileSync('playground/page/index.html', `${site}/index.html`);
// A server might announce the usual suffix as an encoding.
fs.copyFileSync(`${build}/wasm/mirlab.wasm.xz`, `${site}/mirlab.bin`);
fs.writeFileSync(`${site}/licences.txt`, licences(`${build}/wasm/libraries`, Object.keys(metafile.inputs)));
writeManual(`${site}/manual`);
