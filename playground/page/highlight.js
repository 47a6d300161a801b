// Finds the tokens of MIR, of rules and of mirlab's reports, for the editors and for results alike.
import catalog from 'built/catalog';
import {element, hint} from './dom.js';

const MOST_LINES = 2000;

export const TOKEN = new RegExp([
  /(?<comment>(?<=^|\s)[#;].*)/,
  /(?<label>%?\bbb\.\d+[\w.]*)/,
  /(?<value>%[\w$-]+(?:\.[\w$-]+)*)/,
  /(?<physical>[$@][\w.]+)/,
  /(?<arrow>=>)/,
  /(?<type><(?:vscale x )?\d+ x \w+>|\b[sipf]\d+\b)/,
  /(?<number>-?\b(?:0x[\da-fA-F]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b)/,
  /(?<word>[A-Za-z_][\w-]*(?<!-))/,
].map(({source}) => source).join('|'), 'gm');

const isA = (kind, word) => Object.hasOwn(catalog.words[kind], word);

function kindOfWord({0: word, input, index}, language) {
  if (isA('opcode', word) || word.startsWith('G_')) return 'opcode';
  if (isA('flag', word)) return 'keyword';
  if (language === 'rules')
    return isA('keyword', word) ? 'keyword' : isA('function', word) ? 'function'
      : /^[A-Z]/.test(word) ? 'number' : null;
  if (language !== 'mir') return null;
  if (input[index + word.length] === ':') return 'key';
  return /^[A-Z]/.test(word) ? 'opcode' : /^implicit/.test(word) ? 'key' : null;
}

// The class of a match of TOKEN, or null. `language` is mir, rules or report.
export function classOf(match, language) {
  const group = Object.keys(match.groups).find(name => match.groups[name]);
  const kind = group === 'word' ? kindOfWord(match, language) : group;
  return kind && `tok-${kind}`;
}

export function highlighted(text, language) {
  const pieces = document.createDocumentFragment();
  let done = 0;
  for (const match of text.matchAll(TOKEN)) {
    const className = classOf(match, language);
    if (!className) continue;
    pieces.append(text.slice(done, match.index), element('span', {className}, match[0]));
    done = match.index + match[0].length;
  }
  pieces.append(text.slice(done));
  return pieces;
}

export function codeBlock(text, language) {
  const lines = text.trimEnd().split('\n');
  return element('pre', {className: `pg-code ${language}`, tabIndex: 0},
    highlighted(lines.slice(0, MOST_LINES).join('\n'), language),
    lines.length > MOST_LINES && hint(`and ${lines.length - MOST_LINES} more lines`));
}

// Each row is [title, text]; one without text is left out.
export function factTable(rows) {
  return element('div', {className: 'pg-facts'}, ...rows.filter(([, text]) => text)
    .flatMap(([title, text]) => [element('span', {}, title), codeBlock(text, 'report')]));
}
