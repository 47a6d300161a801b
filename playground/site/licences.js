// The licences of all that the site contains.
import fs from 'node:fs';

const read = path => fs.readFileSync(path, 'utf8');
const section = (title, text) => `\n${'='.repeat(78)}\n${title}\n${'='.repeat(78)}\n\n${text}`;
const common = name => section(name, read(`/usr/share/common-licenses/${name}`));

const PREFACE = `The playground is built from mirlab's source by "make playground". Its module,
mirlab.bin, is linked with GMP and MPFR, which are under the GNU LGPL, version 3
or later. Their source is that of the Debian packages named below, unchanged.
`;

function debianSource(folder) {
  const [title] = read(`${folder}/debian/changelog`).match(/^\S+ \(.*?\)/);
  return section(`Debian's source package ${title}`, read(`${folder}/debian/copyright`));
}

// A package without a file of its own states its terms at the top of its code.
function npmPackage(folder) {
  const {name, version, license, main} = JSON.parse(read(`${folder}/package.json`));
  const file = fs.readdirSync(folder).find(entry => /^licen[cs]e/i.test(entry));
  const text = file ? read(`${folder}/${file}`)
    : `${read(`${folder}/${main}`).match(/^\/\*![^]*?\*\//)[0]}\n\nThe ${license} licence is quoted above.\n`;
  return section(`${name} ${version} (${license})`, text);
}

// `bundled` lists the files that went into the site's scripts.
export function licences(libraries, bundled) {
  const packages = bundled.map(path => path.match(/^[^:]*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const sources = fs.readdirSync(libraries).map(name => `${libraries}/${name}`)
    .filter(folder => fs.existsSync(`${folder}/debian`));
  return [
    PREFACE,
    section('mirlab', `${read('NOTICE')}\n${read('LICENSE')}`),
    ...[...new Set(packages)].filter(Boolean).sort().map(npmPackage),
    ...sources.map(debianSource),
    common('LGPL-3'),
    common('GPL-3'),
    section('Emscripten, with musl and compiler-rt', read('/usr/share/doc/emscripten/copyright')),
  ].join('');
}
