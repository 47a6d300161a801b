// The viewer that `explain --html` and the playground share. It needs theme.css and viewer.css.
//
// mountViewer(host, data, options) fills `host`, which must have a height, and replaces a viewer
// that is already there. `data` is what `mirlab explain FILE --json` prints. A state is
// {function: NAME, step: N}; what is missing or out of range in one gets a default. The options:
//
//   state                      where to open
//   onChange(state, {isJump})  the user has moved: to another function or by a search if `isJump`
//   onLocate({file, line, column})  the user has clicked an error
//   tools                      elements for the end of the toolbar
//
// It returns {state(), show(state), handleKey(event)}. The viewer hears the keys that are pressed
// while it has the focus; a page that holds nothing else can hand it the others.
import {drawGraph} from './graph.js';

const ROW_HEIGHT = 20, SPARE_ROWS = 20, MOST_GRAPH_LINES = 16, MOST_LISTED_USES = 8;
const LEAST_GRAPH_SCALE = 0.7;
const MARKUP = `<header>
  <select id="function" aria-label="Function"></select>
  <button id="previous" title="Previous step (left arrow)">&larr;</button>
  <span id="position" aria-live="polite"></span>
  <button id="next" title="Next step (right arrow)">&rarr;</button>
  <span id="source"></span>
</header>
<nav id="steps" aria-label="Steps"></nav>
<main>
  <div class="columns"><h2>Before</h2><h2>After</h2></div>
  <div id="code" tabindex="0"><div id="rows"></div></div>
  <section id="flow"><h2>Data flow</h2><div id="graph"></div></section>
</main>
<aside id="details"></aside>
<div id="tip" role="tooltip" hidden></div>
`;

export function mountViewer(host, data, options = {}) {
const root = element('div', 'viewer');
const byId = id => root.querySelector(`#${id}`);
const view = {trace: null, step: 0, rows: []};
const state = () => ({function: view.trace?.name, step: view.step});

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const isThere = (line, step) => line.born <= step && step < line.died;
const stepBefore = () => Math.max(view.step - 1, 0);
const currentStep = () => view.trace.steps[view.step - 1];

function markOf(line) {
  if (!view.step) return '';
  if (line.born === view.step) return 'added';
  if (line.died === view.step) return 'removed';
  return currentStep().matched.includes(line.number) ? 'matched' : '';
}

function indexTrace(trace) {
  trace.defs = new Map();
  trace.uses = new Map();
  const add = (map, name, line) => (map.get(name) ?? map.set(name, []).get(name)).push(line);
  trace.lines.forEach((line, number) => {
    Object.assign(line, {number, died: line.died ?? Infinity, faults: []});
    for (const {name} of line.results) add(trace.defs, name, line);
    for (const name of new Set(line.operands)) add(trace.uses, name, line);
  });
  for (const fault of trace.faults) trace.lines[fault.line]?.faults.push(fault);
}

const linesAt = (map, name, step) => (map.get(name) ?? []).filter(line => isThere(line, step));

// ---- The code, of which only the rows in sight exist ----

function codeCell(line, step) {
  if (!isThere(line, step)) return element('div');
  if (line.label) return element('div', 'label', line.text);
  const pieces = line.text.split(/(%[\w.$-]+|\b[A-Z][A-Z_]{2,}\w*)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece[0] !== '%') return element('span', 'opcode', piece);
    if (!view.trace.defs.has(piece) && !view.trace.uses.has(piece)) return piece;
    const value = element('span', 'value', piece);
    value.dataset.step = step;
    return value;
  });
  return element('div', markOf(line), ...pieces);
}

function codeRow({line, fault}) {
  if (!fault) return element('div', 'row', codeCell(line, stepBefore()), codeCell(line, view.step));
  return element('div', 'row',
    element('div', 'fault', `^ ${fault.note ? 'note' : 'error'}: ${fault.message}`));
}

function drawCode() {
  const code = byId('code'), rows = byId('rows');
  const first = Math.max(Math.floor(code.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
  const count = Math.ceil(code.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
  rows.replaceChildren(...view.rows.slice(first, first + count).map(codeRow));
}

function showCode() {
  view.rows = view.trace.lines
    .filter(line => isThere(line, stepBefore()) || isThere(line, view.step))
    .flatMap(line => [{line}, ...line.faults.map(fault => ({line, fault}))]);
  const code = byId('code');
  byId('rows').replaceChildren();
  byId('rows').style.paddingTop = '0';
  byId('rows').style.height = `${view.rows.length * ROW_HEIGHT}px`;
  const firstRow = test => view.rows.findIndex(test);
  const root = currentStep()?.matched.at(-1) ?? currentStep()?.changes.at(-1);
  const top = ROW_HEIGHT * firstRow(row => view.step ? row.line.number === root : row.fault);
  const margin = code.clientHeight / 4;
  if (top < code.scrollTop + margin || top > code.scrollTop + code.clientHeight - margin)
    code.scrollTop = top - code.clientHeight / 2;
  drawCode();
}

// ---- Beside and below the code ----

function factTable(title, facts) {
  const row = fact => element('tr', '', ...fact.map(text => element('td', '', text)));
  return facts.length ? [element('h2', '', title), element('table', '', ...facts.map(row))] : [];
}

function inputDetails() {
  const {steps, faults} = view.trace;
  const summary = steps.length
    ? `The pass takes ${steps.length} step${steps.length > 1 ? 's' : ''}. ` +
      'Use the arrow keys, Home and End, or the list. ' +
      'Point at a value for its def, uses and known bits.'
    : faults.length ? 'The pass does not run on an invalid function.' : 'The pass changes nothing.';
  const faultRows = faults.map(fault => [fault.note ? 'note' : 'error', fault.message]);
  return [element('h1', '', 'Input'), element('p', '', summary), ...factTable('Verifier', faultRows)];
}

function stepDetails(step) {
  if (step.kind === 'dead code')
    return [element('h1', '', 'Dead code'),
            element('p', '', 'Nothing uses these results, and they have no side effect.')];
  if (step.kind === 'postponed changes')
    return [element('h1', '', 'Postponed changes'),
            element('p', '', 'Earlier steps changed these long instructions too often to show each time.')];
  if (step.kind === 'reuse')
    return [element('h1', '', 'Reuse'),
            element('p', '', `${step.rule} took the marked instruction instead of building it again.`)];
  const [, comment, text] = view.trace.rules[step.rule].match(/^((?:#.*\n)*)([^]*)\n$/);
  const [summary, ...remarks] = comment.replace(/^# ?/gm, '').split('\n');
  const bound = step.bindings.map(([name, value]) => element('code', '', `${name} = ${value}`));
  return [element('h1', '', step.rule), element('p', 'summary', summary),
          element('p', 'remarks', remarks.join(' ')), element('pre', '', text),
          ...(bound.length ? [element('h2', '', 'Bound'), element('p', 'bound', ...bound)] : []),
          ...factTable('Guards that hold', step.guards)];
}

// The lines with the defs of their operands, as they were at `moment`.
function graphItems(core, moment) {
  const sources = core.flatMap(line => line.operands)
    .flatMap(name => linesAt(view.trace.defs, name, moment));
  return [...new Set([...core, ...sources])].slice(0, 2 * MOST_GRAPH_LINES)
    .map(line => ({line, mark: markOf(line)}));
}

// As many of the step's lines as stay legible in half of the width; matched ones come first.
function stepGraph(step, moment, description) {
  const matched = moment < view.step ? step.matched : [];
  const core = [...new Set([...matched, ...step.changes])].map(number => view.trace.lines[number])
    .filter(line => isThere(line, moment));
  const widest = byId('graph').clientWidth / 2 / LEAST_GRAPH_SCALE;
  const draw = count => drawGraph(graphItems(core.slice(0, count), moment), description);
  let count = Math.min(core.length, MOST_GRAPH_LINES);
  while (count > 1 && draw(count).getAttribute('width') > widest) count--;
  const rest = count < core.length ? [element('figcaption', '', `and ${core.length - count} more`)] : [];
  return element('figure', '', draw(count), ...rest);
}

function showGraphs(step) {
  byId('flow').hidden = !step;
  if (!step) return;
  const moments = step.kind === 'rewrite' ? {before: view.step - 1, after: view.step}
    : {before: view.step - 1};
  byId('graph').replaceChildren(...Object.entries(moments)
    .map(([name, moment]) => stepGraph(step, moment, `Data flow ${name} the step`)));
}

function describeValue(name, step) {
  const [def] = linesAt(view.trace.defs, name, step), uses = linesAt(view.trace.uses, name, step);
  const bits = def?.results.find(result => result.name === name).bits;
  const listed = uses.slice(0, MOST_LISTED_USES).map(line => line.text);
  if (uses.length > listed.length) listed.push(`and ${uses.length - listed.length} more`);
  return `def   ${def?.text ?? 'none'}\n` + (bits ? `bits  ${bits}\n` : '') +
    `uses  ${listed.join('\n      ') || 'none'}`;
}

function showTip({target, clientX, clientY}) {
  const tip = byId('tip'), isValue = target.classList.contains('value');
  for (const value of root.querySelectorAll('.value'))
    value.classList.toggle('lit', isValue && value.textContent === target.textContent);
  const cell = target.closest('.row > div');
  if (cell) cell.title = !isValue && cell.scrollWidth > cell.clientWidth ? cell.textContent : '';
  tip.hidden = !isValue;
  if (!isValue) return;
  tip.textContent = describeValue(target.textContent, Number(target.dataset.step));
  tip.style.left = `${Math.max(Math.min(clientX + 12, innerWidth - tip.offsetWidth - 4), 0)}px`;
  tip.style.top = `${Math.min(clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

// ---- Moving about ----

function showStep(number) {
  drawStep(number);
  options.onChange?.(state(), {isJump: false});
}

function drawStep(number) {
  const {steps} = view.trace, list = byId('steps');
  view.step = Math.min(Math.max(number, 0), steps.length);
  list.querySelector('[aria-current]')?.removeAttribute('aria-current');
  list.children[view.step].setAttribute('aria-current', 'step');
  list.children[view.step].scrollIntoView({block: 'nearest'});
  byId('position').textContent = `step ${view.step} of ${steps.length}`;
  byId('previous').disabled = view.step === 0;
  byId('next').disabled = view.step === steps.length;
  byId('tip').hidden = true;
  byId('details').replaceChildren(...(view.step ? stepDetails(currentStep()) : inputDetails()));
  showGraphs(currentStep());
  showCode();
}

function showFunction(index, step = 0) {
  byId('function').selectedIndex = index;
  view.trace = data.functions[index];
  if (!view.trace.defs) indexTrace(view.trace);
  const list = document.createDocumentFragment();
  [{kind: 'input'}, ...view.trace.steps].forEach((step, number) => {
    const isRewrite = step.kind === 'rewrite', title = isRewrite ? step.rule : step.kind;
    const button = element('button', isRewrite ? '' : 'minor', number ? `${number}. ${title}` : title);
    button.title = title;
    button.onclick = () => showStep(number);
    list.append(button);
  });
  byId('steps').replaceChildren(list);
  drawStep(step);
}

function onKey(event) {
  const target = {
    ArrowRight: view.step + 1, j: view.step + 1, ArrowLeft: view.step - 1, k: view.step - 1,
    Home: 0, End: Infinity,
  }[event.key];
  if (event.target.closest('input, select, textarea, [contenteditable]') || !view.trace) return;
  if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  showStep(target);
}

function functionOption({name, steps, faults}) {
  const remark = faults.length ? ' (invalid)' : steps.length ? '' : ' (unchanged)';
  return element('option', '', name + remark);
}

function show(wanted = {}) {
  const named = data.functions.findIndex(({name}) => name === wanted.function);
  const first = data.functions.findIndex(({steps, faults}) => steps.length || faults.length);
  if (data.functions.length) showFunction(named < 0 ? Math.max(first, 0) : named, wanted.step || 0);
}

root.innerHTML = MARKUP;
root.tabIndex = -1;
host.replaceChildren(root);
root.querySelector('header').append(...options.tools ?? []);
byId('source').textContent = `${data.file} · ${data.pass}`;
byId('function').append(...data.functions.map(functionOption));
byId('function').onchange = ({target}) => {
  showFunction(target.selectedIndex);
  options.onChange?.(state(), {isJump: true});
};
byId('previous').onclick = () => showStep(view.step - 1);
byId('next').onclick = () => showStep(view.step + 1);
byId('code').onscroll = drawCode;
byId('code').onmouseover = showTip;
byId('code').onmouseleave = showTip;
root.onkeydown = onKey;
show(options.state);
return {state, show, handleKey: onKey};
}
