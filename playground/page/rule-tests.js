// What `mirlab prove` finds without a solver. Only a counterexample is taken as a verdict.
import {FILES} from './commands.js';
import {commandLine, counted, element, hint, verdict} from './dom.js';
import {factTable} from './highlight.js';

export const testCommand = ({pass}) => ['prove', FILES.rules, '--pass', pass, '--timeout', '0', '--json'];

function counterexample({matches, makes, replaces, values}) {
  return factTable([
    ['It matches', matches], ['and makes', makes], ['and replaces', replaces], ['where', values],
  ]);
}

const isWrong = ({result}) => result === 'refuted' || result === 'never matches';

// A rule has one reason, which may be only that the solver was not asked.
function doubtAbout({typings, unreached: [part], counterexample, reason}) {
  const results = typings.map(({result}) => result);
  if (counterexample || !results.length || results.includes('undecided')) return reason;
  if (results.includes('partly proved')) return 'it holds only for some kinds of undef';
  return part && `no test reaches the ${part.part} on line ${part.line}`;
}

function describe(rule) {
  const name = element('code', {}, rule.name), {reason, typings} = rule;
  const details = rule.counterexample ? [counterexample(rule.counterexample)] : [];
  if (rule.result === 'refuted')
    return [verdict('bad', name, ` has a counterexample: ${reason}`), ...details];
  if (isWrong(rule)) return [verdict('bad', name, ` never matches: ${reason}`)];
  const doubt = doubtAbout(rule), types = [...rule.holds_at, ...rule.only_tested_at];
  if (doubt || !types.length) return [verdict('open', name, ` is in doubt: ${doubt ?? reason}`), ...details];
  const headline = verdict('good', name, ` passed its tests, at ${counted(types.length, 'type')}`,
    typings.some(({result}) => result === 'fast-math') && ', rounding as its fast-math flags allow');
  return [element('div', {title: types.join(', ')}, headline)];
}

// Gives what to show, and the diagnostics for the editor.
export function readRuleTests({out}) {
  const rules = (out ? JSON.parse(out).rules : []).sort((a, b) => isWrong(b) - isWrong(a));
  const advice = hint('Tests can miss a bug. For a proof, save the file and run ',
    commandLine(['prove', FILES.rules]));
  return {
    nodes: [...rules.flatMap(describe), ...rules.every(isWrong) ? [] : [advice]],
    marks: rules.filter(isWrong).map(({line, reason}) => ({line, severity: 'error', message: reason})),
  };
}
