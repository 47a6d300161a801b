// The tutorial as lessons, and the pages of docs/, to which they link, as HTML.
import fs from 'node:fs';
import {createRequire} from 'node:module';

const markdown = createRequire(import.meta.url)('markdown-it')();
const EXERCISE = /^<!-- playground: (.*) -->\n((?:.+\n)+)/m;
const FILE_KEYS = ['mir', 'rules', 'after'];

const read = path => fs.readFileSync(path, 'utf8');

// `manual` is where the pages are, seen from the HTML. The site has no other file of the tree.
function render(text, manual) {
  const tokens = markdown.parse(text.replace(/^<!--.*-->\n/gm, ''), {});
  tokens.forEach((token, index) => {
    if (token.type === 'heading_open')
      token.attrSet('id', tokens[index + 1].content.toLowerCase().replace(/ /g, '-').replace(/[^\w-]/g, ''));
    for (const link of token.children?.filter(({type}) => type === 'link_open') ?? []) {
      const [, page, place] = link.attrGet('href').match(/^([\w-]+)\.md(#.*)?$/) ?? [];
      if (page) link.attrSet('href', `${manual}${page}.html${place ?? ''}`);
      else if (!/^(#|https:)/.test(link.attrGet('href'))) link.attrs = [];
      if (manual) link.attrSet('target', '_blank');
    }
  });
  return markdown.renderer.render(tokens, markdown.options, {});
}

// Without the lines that make it a test.
const readExample = name => read(`cases/tutorial/${name}`).replace(/^ *[#;] (RUN|CHECK[\w-]*):.*\n/gm, '');

function readSettings(text) {
  return Object.fromEntries([...text.matchAll(/(\w+)=(?:"(.*?)"|(\S+))/g)].map(([, key, quoted, word]) =>
    [key, FILE_KEYS.includes(key) ? readExample(word) : quoted ?? word]));
}

// docs/playground.md describes the markup.
export function readLessons() {
  return read('docs/tutorial.md').split(/^## /m).slice(1).map(text => {
    const [, title, body] = text.match(/^(.*)\n([^]*)/);
    const [, settings, exercise] = body.match(EXERCISE);
    return {
      title: title.replaceAll('`', ''),
      text: render(body.replace(EXERCISE, ''), 'manual/'),
      exercise: render(exercise, 'manual/'),
      settings: readSettings(settings),
    };
  });
}

export function writeManual(folder) {
  fs.cpSync('docs/images', `${folder}/images`, {recursive: true});
  for (const name of fs.readdirSync('docs').filter(entry => entry.endsWith('.md'))) {
    const text = read(`docs/${name}`);
    fs.writeFileSync(`${folder}/${name.replace(/md$/, 'html')}`, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${markdown.utils.escapeHtml(text.match(/^# (.*)/)[1])} · mirlab</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="../manual.css">
<body class="prose">
<a href="../index.html">mirlab playground</a>
${render(text, '')}`);
  }
}
