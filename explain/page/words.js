// Colours MIR and rules, and says what their words mean.
import {counted, element} from './dom.js';

const TOKEN = new RegExp(`(${[
  '"[^"]*"', '[;#].*', '[%@$][\\w.$-]+', '<(?:vscale x )?\\d+ x [sp]\\d+>',
  '(?:int|float)pred\\([a-z]+\\)', '=>', 'bb\\.[\\w.]+', 'i\\d+ -?\\d+', '-?\\w+(?:-[a-z]+)?',
].join('|')})`);
const MOST_PAINTED_CHARACTERS = 5000; // of a line; a phi can have thousands of operands
const KEYWORDS = new Set('rule part for in if let or and not native replace erase each =>'.split(' '));
const RELATIONS = {
  eq: 'equal', ne: 'not equal', gt: 'greater than', ge: 'greater than or equal',
  lt: 'less than', le: 'less than or equal',
};
const FLOAT_PREDICATES = {
  false: 'Never true.', true: 'Always true.',
  ord: 'Ordered: neither operand is a NaN.', uno: 'Unordered: an operand is a NaN.',
};

// The tokens are at the odd indices, between what separates them.
export const tokenize = text => text.split(TOKEN);

function describeType(word) {
  const [, scalable, lanes, kind, size] = word.match(/^<?(vscale x )?(?:(\d+) x )?([sp])(\d+)>?$/) ?? [];
  if (!kind) return null;
  const lane = kind === 'p' ? `a pointer in address space ${size}`
    : `a scalar of ${counted(Number(size), 'bit')}, which may hold an integer or a float`;
  const vector = `a vector of ${scalable ? 'a multiple of ' : ''}${lanes} lanes, each ${lane}`;
  return `A type: ${lanes ? vector : lane}.`;
}

function describePredicate(word) {
  const [, kind, name] = word.match(/^(int|float)pred\((\w+)\)$/) ?? [];
  const relation = RELATIONS[name?.slice(-2)];
  if (kind === 'float' && Object.hasOwn(FLOAT_PREDICATES, name)) return FLOAT_PREDICATES[name];
  if (!relation) return null;
  if (kind === 'float')
    return `Compares floats: ${relation}. If one is a NaN, it is ${name[0] === 'u'}.`;
  return `Compares ${{u: 'unsigned ', s: 'signed '}[name[0]] ?? ''}integers: ${relation}.`;
}

// How to read known bits, with these as the example.
export function describeBits(bits) {
  const [run, digit, length] = bits.match(/([01?])\{(\d+)\}/) ?? [];
  const [, signBits] = bits.match(/(\d+) sign bits/) ?? [];
  return 'The most significant bit comes first. 0 and 1 are known, and ? is not.' +
    (run ? ` ${run} stands for ${length} ${{0: 'zeros', 1: 'ones', '?': 'unknown bits'}[digit]}.` : '') +
    (signBits ? ` The top ${signBits} bits are all alike.` : '');
}

export class Words {
  #glossary;

  constructor(glossary) {
    this.#glossary = new Map(Object.entries(glossary));
  }

  // {kind, usage, text}, or undefined.
  lookUp(word) {
    const text = /^\$\w/.test(word) ? 'A physical register, where %names are virtual ones.'
      : describeType(word) ?? describePredicate(word);
    return text ? {kind: 'notation', text} : this.#glossary.get(word);
  }

  #paintToken(token, {isRule, isValue}) {
    if (/^[;#]/.test(token)) return element('span', 'comment', token);
    if (token[0] === '%') return element('span', isValue?.(token) ? 'value' : 'name', token);
    if (isRule && KEYWORDS.has(token)) return element('span', 'keyword', token);
    const kind = this.lookUp(token)?.kind;
    return kind && (isRule || kind !== 'function') ? element('span', `term ${kind}`, token) : token;
  }

  // Nodes for one line. `isValue(name)` says which names are the function's registers, and
  // `isMarked(index, offset, length)` which tokens stand out.
  paint(text, options = {}) {
    const nodes = document.createDocumentFragment();
    let offset = 0, painted = 0;
    tokenize(text).forEach((piece, index) => {
      const start = offset;
      offset += piece.length;
      if (index % 2 === 0) return;
      const isMarked = options.isMarked?.(index, start, piece.length);
      if (start > MOST_PAINTED_CHARACTERS && !isMarked) return;
      const node = this.#paintToken(piece, options);
      nodes.append(text.slice(painted, start), isMarked ? element('mark', '', node) : node);
      painted = offset;
    });
    nodes.append(text.slice(painted));
    return nodes;
  }
}

// An `isMarked` for the tokens of `text` that its other version lacks.
export function differsFrom(text, otherText) {
  const own = tokenize(text), other = tokenize(otherText), known = new Set(other);
  return own.length === other.length ? index => own[index] !== other[index]
    : index => !known.has(own[index]);
}
