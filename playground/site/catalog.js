// What the page knows before the module has loaded.
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';

// A target is offered if its folder has a first example, whose first line names the triple.
export function readTargets() {
  const folders = fs.readdirSync('targets').sort().map(name => `targets/${name}`);
  return folders.filter(folder => fs.existsSync(`${folder}/playground.mir`)).map(folder => {
    const [, triple, example] = fs.readFileSync(`${folder}/playground.mir`, 'utf8')
      .match(/^# target: -mtriple=(\S+)\n([^]*)/);
    const passes = fs.readdirSync(folder).filter(name => name.endsWith('.pass')).sort();
    return {triple, example, passes: passes.map(name => name.replace('.pass', ''))};
  });
}

// By kind, the description of each word.
export function readWords(mirlab) {
  const words = {};
  for (const line of execFileSync('scripts/words.sh', [mirlab], {encoding: 'utf8'}).match(/.+/g)) {
    const [kind, word, description] = line.split('\t');
    (words[kind] ??= {})[word] = description;
  }
  return words;
}
