// The tabs of results. A tool has
//
//   title
//   commands(state)                 what to run; the first is the one that the page names
//   show(results, host, page)       fills `host`; false if there is nothing to show
//   showsErrors                     whether that includes the command's errors
//   move(state)                     if it can follow a change of `function` and `step`
//
// and index.html has its controls, if any, under data-tool.
import {mountViewer} from '../../explain/page/viewer.js';
import {FILES, combinerOptions, operands, rulesOptions, targetOptions} from './commands.js';
import {compare} from './compare.js';
import {element} from './dom.js';
import {codeBlock, highlighted} from './highlight.js';

const TRACED_STEPS = 1000;

const showText = language => ([{out}], host) => {
  if (out) host.replaceChildren(codeBlock(out, language));
  return Boolean(out);
};

const placeOf = state => ({function: state.function, step: parseInt(state.step)});
let viewer;

const rewrites = {
  title: 'Rewrites',
  showsErrors: true,
  commands: state => [['explain', FILES.mir, ...combinerOptions(state), '--json']],
  show([{out}], host, {store, locate}) {
    if (!out) return false;
    viewer = mountViewer(host, JSON.parse(out), {
      state: placeOf(store.state),
      onChange: ({function: name, step}, how) => store.change({function: name, step: `${step}`}, how),
      onLocate: locate,
    });
    return true;
  },
  move(state) {
    const shown = viewer?.state(), wanted = placeOf(state);
    if (shown && (shown.function !== wanted.function || shown.step !== wanted.step)) viewer.show(wanted);
  },
};

const output = {
  title: 'Output',
  commands: state => [['combine', FILES.mir, ...combinerOptions(state)]],
  show: showText('mir'),
};

const RULE_LINE = /^[^\S\n]*rule[ \t]+(\w+)/gm;
export const ownRules = ({rules}) => [...rules.matchAll(RULE_LINE)].map(([, name]) => name);
export const askedRule = state => state.rule.trim() || ownRules(state)[0] || 'mul_to_shl';

const whyNot = {
  title: 'Why not',
  commands: state => [[
    'explain', FILES.mir, ...combinerOptions(state), '--why-not', askedRule(state),
    ...state.at.trim() ? ['--at', state.at.trim()] : [],
  ]],
  show: showText('report'),
};

function traceTable(text) {
  const cells = text.split('\n', 2 * TRACED_STEPS).filter(Boolean).map(line => line.split(' ; '));
  return element('div', {className: 'pg-trace'}, ...cells.map(([code, values]) =>
    element('div', {}, element('span', {}, highlighted(code.trimEnd(), 'mir')), element('b', {}, values))));
}

const run = {
  title: 'Run',
  commands(state) {
    const inputs = state.inputs.replace(/['"]/g, '').match(/(?:<[^<>]*>|\S)+/g) ?? [];
    const command = (...options) =>
      ['run', FILES.mir, ...targetOptions(state), '--all', ...options, ...operands(inputs)];
    return [command(), command('--trace', '--steps', `${TRACED_STEPS}`)];
  },
  show([result, trace], host) {
    if (!result.out) return false;
    const title = trace.err.includes('step limit') ? `Trace of the first ${TRACED_STEPS} steps` : 'Trace';
    host.replaceChildren(element('h3', {}, 'Result'), codeBlock(result.out, 'report'),
      element('h3', {}, title), traceTable(trace.out));
    return true;
  },
};

const lookUp = {
  title: 'Look up',
  commands: state => [[
    'explain', ...targetOptions(state), ...rulesOptions(state), ...operands([state.name.trim() || 'G_MUL']),
  ]],
  show: showText('report'),
};

export const TOOLS = {rewrites, output, 'why-not': whyNot, run, compare, 'look-up': lookUp};

export const toolName = ({tool}) => Object.hasOwn(TOOLS, tool) ? tool : 'rewrites';
