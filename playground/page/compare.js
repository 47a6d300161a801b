// The tool that compares two functions. As for rules, only a counterexample is taken as a verdict.
import {FILES, combinerOptions, targetOptions} from './commands.js';
import {commandLine, counted, element, hint, verdict} from './dom.js';
import {factTable} from './highlight.js';

const assignments = values => Object.entries(values ?? {}).map(pair => pair.join('=')).join(' ');

function counterexample(found) {
  return factTable([
    ['Inputs', assignments(found.inputs)], ['Choices', assignments(found.choices)],
    ['Before', found.before], ['After', found.after],
    ['It was', found.before_instruction], ['It is now', found.after_instruction],
  ]);
}

function describe(pair) {
  const name = element('code', {}, pair.function), {inputs_passed: passed} = pair;
  const where = pair.place && ` in ${pair.place}`;
  if (pair.verdict === 'refuted')
    return [verdict('bad', name, `: ${pair.failure}`, where), counterexample(pair)];
  if (pair.verdict === 'invalid') return [verdict('bad', name, ` is not valid in ${FILES.after}`)];
  if (pair.unchanged) return [verdict('good', name, ' is unchanged')];
  if (pair.verdict === 'proved') return [verdict('good', name, ': no counterexample found')];
  if (pair.verdict === 'undecided' && passed)
    return [verdict('open', name, `: no counterexample among ${counted(passed, 'input')}`)];
  return [verdict('open', name, ` was not compared: ${pair.reason}`)];
}

const equiv = state => ['equiv', FILES.mir, FILES.after, ...targetOptions(state)];

// What makes after.mir, unless the user has written it.
const preparation = state =>
  state.after.trim() ? [] : [['combine', FILES.mir, ...combinerOptions(state), '-o', FILES.after]];

function howToProve(state) {
  const commands = [...preparation(state), equiv(state)];
  return hint('There is no solver here. For a proof, save the files and run ',
    ...commands.flatMap((command, index) => [index && ' and ', commandLine(command)]));
}

export const compare = {
  title: 'Compare',
  commands: state => [...preparation(state), [...equiv(state), '--timeout', '1', '--json']],
  show(results, host, {store}) {
    const {out} = results.at(-1);
    if (!out || results.slice(0, -1).some(({status}) => status !== 0)) return false;
    const pairs = JSON.parse(out);
    host.replaceChildren(...pairs.flatMap(describe));
    if (pairs.some(pair => ['proved', 'undecided'].includes(pair.verdict) && !pair.unchanged))
      host.append(howToProve(store.state));
    return true;
  },
};
