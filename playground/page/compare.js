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
  if (pair.unchanged) return [verdict('good', name, ' is unchanged')];
  if (pair.verdict === 'proved') return [verdict('good', name, ': no counterexample found')];
  if (pair.verdict === 'undecided' && passed)
    return [verdict('open', name, `: no counterexample among ${counted(passed, 'input')}`)];
  return [verdict('open', name, ` was not compared: ${pair.reason}`)];
}

const equiv = state => ['equiv', FILES.mir, FILES.after, ...targetOptions(state)];

export const compare = {
  title: 'Compare',
  commands(state) {
    const comparison = [...equiv(state), '--timeout', '1', '--json'];
    return state.after.trim() ? [comparison]
      : [['combine', FILES.mir, ...combinerOptions(state), '-o', FILES.after], comparison];
  },
  show(results, host, {store}) {
    const {out} = results.at(-1);
    if (!out || results.slice(0, -1).some(({status}) => status !== 0)) return false;
    const pairs = JSON.parse(out);
    host.replaceChildren(...pairs.flatMap(describe));
    if (pairs.some(pair => pair.verdict !== 'refuted' && !pair.unchanged))
      host.append(hint('There is no solver here. For a proof, save the files and run ',
        commandLine(equiv(store.state))));
    return true;
  },
};
