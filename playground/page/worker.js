// The other side of engine.js. It gets the module, and then jobs; it posts one result for each command.
import createMirlab from 'built/mirlab';

const FOLDER = '/work', OUT = '/tmp/out', ERR = '/tmp/err';
let starting;

async function start(module) {
  const mirlab = await new Promise((resolve, reject) => createMirlab({
    instantiateWasm: (imports, receive) => WebAssembly.instantiate(module, imports).then(receive, reject),
    stdin: () => null,
    printErr: () => {}, // a crash is reported by its exception
  }).then(resolve, reject));
  mirlab.FS.mkdir(FOLDER);
  mirlab.FS.chdir(FOLDER);
  return mirlab;
}

function replaceFiles({FS}, files) {
  for (const name of FS.readdir(FOLDER)) if (!/^\.\.?$/.test(name)) FS.unlink(name);
  for (const [name, text] of Object.entries(files)) FS.writeFile(name, new TextEncoder().encode(text));
}

function run({FS, ccall}, command) {
  const words = ['mirlab', ...command].map(word => `${word.replaceAll('\0', '')}\0`);
  const status = ccall('playground_run', 'number', ['array', 'number', 'string', 'string'],
    [new TextEncoder().encode(words.join('')), words.length, OUT, ERR]);
  const [out, err] = [OUT, ERR].map(path => new TextDecoder().decode(FS.readFile(path)));
  return {status, out, err};
}

onmessage = async ({data: {module, files, commands}}) => {
  if (module) {
    starting = start(module);
    return;
  }
  try {
    const mirlab = await starting;
    replaceFiles(mirlab, files);
    for (const command of commands) postMessage(run(mirlab, command));
  } catch (error) {
    postMessage({crash: `it crashed or ran out of memory (${error.message ?? error})`});
  }
};
