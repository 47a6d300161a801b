// What stands beside the code: the rule that fired, and why.
import {faultButton} from './code.js';
import {button, counted, element} from './dom.js';
import {paragraphs} from './tip.js';
import {addTo, firedName} from './trace.js';
import {tokenize} from './words.js';

const MOST_IDLE_LINES = 6, MOST_DESCRIBED_LINES = 40;
const KEY_HELP = [
  ['← →', 'step; also k and j'], ['Home End', 'the first or the last step'],
  ['/', 'find a function or a rule'], ['n p', 'next or previous firing of a rule'],
];
const OTHER_STEPS = {
  'dead code': () => ['Dead code', 'Nothing uses these results, and they have no side effect.'],
  'postponed changes': () =>
    ['Postponed changes', 'Earlier steps changed these long instructions too often to show each time.'],
  reuse: step => ['Reuse', `${step.rule} took the marked instruction instead of building it again.`],
};

const section = (title, className, tag, children) =>
  children.length ? [element('h3', '', title), element(tag, className, ...children)] : [];
const definitions = pairs =>
  pairs.flatMap(([term, meaning]) => [element('dt', '', term), element('dd', '', meaning)]);
const isWithin = (span, index) => span && span[0] <= index && index <= span[1];

function inputSummary({steps, faults, errors, omitted_steps: omitted = 0}) {
  if (errors.length)
    return `The pass stops with an error after ${counted(steps.length + omitted, 'step')}.`;
  if (steps.length) return `The pass takes ${counted(steps.length, 'step')}.`;
  return `The ${faults.length ? 'function is invalid, and the ' : ''}pass changes nothing.`;
}

function inputDetails(view) {
  const {trace} = view, firings = new Map();
  trace.steps.forEach((step, index) => step.kind === 'rewrite' && addTo(firings, step.rule, index + 1));
  const faults = trace.faults.map(fault => faultButton(view, fault,
    fault.source_line && element('span', 'place', `${fault.source_line}:${fault.source_column} `)));
  const rules = [...firings].map(([rule, steps]) => button('entry', () => view.goToStep(steps[0]),
    element('code', '', rule), element('span', 'count', `×${steps.length}`)));
  const keys = KEY_HELP.map(([names, action]) =>
    [element('span', '', ...names.split(' ').map(name => element('kbd', '', name))), action]);
  return [
    element('h2', '', 'Input'), element('p', '', inputSummary(trace)),
    ...section('Verifier', 'faults', 'div', faults), ...section('Rules that fire', '', 'div', rules),
    ...section('Keys', 'keys', 'dl', definitions(keys)),
    element('p', 'remarks', 'Point at an opcode, a flag or a value to see what it is. ' +
      'Click a value to go to its def.'),
  ];
}

// The comment that ends just above the line: its first line, and the rest.
function describedAbove(lines, index) {
  let start = index;
  while (lines[start - 1]?.startsWith('#')) start--;
  const [summary, ...remarks] = lines.slice(start, index).map(line => line.replace(/^# ?/, ''));
  return [summary && element('p', 'summary', summary),
    remarks.length && element('p', 'remarks', remarks.join(' '))].filter(Boolean);
}

// The lines that fired stand out, and a long run of others is folded.
function ruleText(words, lines, start, arrow, fault) {
  const runs = [];
  lines.forEach((text, index) => {
    const mark = !arrow || index === start ? 'plain' : isWithin(fault, index) ? 'faulty'
      : isWithin(arrow.form, index) ? 'matched' : isWithin(arrow.result, index) ? 'added' : 'idle';
    if (index < start) return;
    if (runs.at(-1)?.mark !== mark) runs.push({mark, rows: []});
    runs.at(-1).rows.push(element('div', mark, words.paint(text, {isRule: true})));
  });
  return element('div', 'rule-text', ...runs.flatMap(({mark, rows}) => {
    if (mark !== 'idle' || rows.length <= MOST_IDLE_LINES) return rows;
    const fold = button('fold', () => {
      fold.closest('.details').focus({preventScroll: true});
      fold.replaceWith(...rows);
    }, `${rows.length} lines that did not fire`);
    return fold;
  }));
}

function otherFirings(view) {
  const {all, index} = view.firingsOfRule();
  if (all.length < 2 || index < 0) return [];
  return [element('p', 'firings', `Firing ${index + 1} of ${all.length} in this file`,
    button('link', () => view.goToFiring(-1), 'previous'), button('link', () => view.goToFiring(1), 'next'))];
}

function ruleDetails(view, step) {
  const {trace, words, isValue} = view, arrow = trace.arrows[step.arrow];
  const lines = trace.rules[step.rule].trimEnd().split('\n');
  const start = lines.findIndex(line => !line.startsWith('#'));
  const part = arrow?.part ? lines.findLastIndex((line, index) =>
    index <= arrow.form[0] && /^\s*part\s/.test(line)) : -1;
  const ofPart = describedAbove(lines, part);
  const bound = step.bindings.map(([name, value]) =>
    element('code', '', `${name} = `, words.paint(value, {isValue})));
  const guards = step.guards.map(fact =>
    element('div', '', ...definitions([fact.map(text => words.paint(text, {isRule: true}))])));
  return [
    element('h2', '', firedName(trace, step)),
    ...step.fault ? [element('p', 'refusal', 'The rule matches, but the line in red is ill-formed, ' +
      'so nothing is built.')] : [],
    ...ofPart.length ? ofPart : describedAbove(lines, start), ...otherFirings(view),
    ruleText(words, lines, start, arrow, step.fault),
    ...section('Guards that hold', 'guards', 'dl', guards),
    ...section('Bound', 'bound', 'p', bound),
  ];
}

function wordsOfStep({marks, words}) {
  const tokens = [...marks.keys()].slice(0, MOST_DESCRIBED_LINES).flatMap(line => tokenize(line.text));
  const known = [...new Set(tokens)].map(word => [word, words.lookUp(word)])
    .filter(([, entry]) => entry?.kind === 'opcode' || entry?.kind === 'word');
  return section('Opcodes and flags', 'glossary', 'dl', definitions(
    known.map(([word, {text}]) => [words.paint(word), paragraphs(text)[0]])));
}

export function drawDetails(view) {
  const step = view.trace.steps[view.step - 1];
  if (!step) return inputDetails(view);
  const [title, text] = OTHER_STEPS[step.kind]?.(step) ?? [];
  return [...title ? [element('h2', '', title), element('p', '', text)] : ruleDetails(view, step),
    ...wordsOfStep(view)];
}

// Why the pass stopped, or nothing.
export function drawErrors({trace, locate}) {
  const omitted = trace.omitted_steps && `Only the first ${counted(trace.steps.length, 'step')} are shown; ` +
    `${counted(trace.omitted_steps, 'more step')} followed.`;
  const rows = trace.errors.map(({severity, file, line, column, message}) => {
    const place = line && `${file}:${line}:${column}`;
    return element('p', severity,
      place && (locate ? button('link place', () => locate({file, line, column}), place)
        : element('span', 'place', place)),
      ` ${severity}: ${message}`);
  });
  return omitted ? [...rows, element('p', 'note', omitted)] : rows;
}
