// Asks the engines about the state, and shows their answers.
import {FILES, combinerOptions, filesOf, targetOptions} from './commands.js';
import {diagnosticRow, readDiagnostics} from './diagnostics.js';
import {byId, commandLine, hint} from './dom.js';
import {Engine, loadModule} from './engine.js';
import {readRuleTests, testCommand} from './rule-tests.js';
import {TOOLS, toolName} from './tools.js';

const TOOL_SECONDS = 10, TEST_SECONDS = 30;

export class Answers {
  #store; #editors;
  // Rules are tested in a worker of their own, so that a slow one does not hold up the other results.
  #engines = loadModule()
    .then(module => ({tools: new Engine(module, TOOL_SECONDS), tests: new Engine(module, TEST_SECONDS)}));

  constructor(store, editors) {
    this.#store = store;
    this.#editors = editors;
    this.#engines.then(() => byId('loading').remove(),
      error => byId('loading').replaceChildren(hint(`mirlab cannot be loaded: ${error.message}`)));
  }

  #locate = place => this.#editors[Object.keys(FILES).find(key => FILES[key] === place.file)]?.goTo(place);

  #rows(diagnostics) {
    return diagnostics.map(diagnostic => diagnosticRow(diagnostic, this.#locate));
  }

  #mark(field, diagnostics, otherMarks = []) {
    const own = diagnostics.filter(({file, line}) => file === FILES[field] && line);
    this.#editors[field].mark([...own, ...otherMarks]);
    byId(`${field}-problems`)?.replaceChildren(...this.#rows(own));
  }

  // Null if there has been another question meanwhile.
  async #ask(engine, busy, commands) {
    const files = filesOf(this.#store.state);
    byId(busy).ariaBusy = true;
    const results = await this.#engines.then(engines => engines[engine].run(files, commands), () => null);
    if (results) byId(busy).ariaBusy = false;
    return results;
  }

  async runTool() {
    const {state} = this.#store, tool = TOOLS[toolName(state)], commands = tool.commands(state);
    const verify = ['verify', FILES.mir, ...targetOptions(state)];
    const results = await this.#ask('tools', 'results', [verify, ...commands]);
    if (!results) return;
    const [verified, ...answers] = results, host = byId('answer');
    const faults = readDiagnostics(verified.err), remarks = readDiagnostics(answers[0].err);
    this.#mark('mir', faults);
    this.#mark('after', remarks);
    // While a line is half typed, the last answer stays in sight.
    host.inert = !tool.show(answers, host, {store: this.#store, locate: this.#locate});
    const isNews = ({line, message, severity}) => (severity === 'warning' || !tool.showsErrors) &&
      !faults.some(fault => fault.line === line && fault.message === message);
    byId('remarks').replaceChildren(...this.#rows(host.inert ? remarks : remarks.filter(isNews)));
    byId('command').replaceChildren(commandLine(commands[0].filter(word => word !== '--json')));
    byId('command').title = `In a terminal: ${byId('command').textContent}`;
  }

  async testRules() {
    const results = await this.#ask('tests', 'rule-tests', [testCommand(this.#store.state)]);
    if (!results) return;
    const {nodes, marks} = readRuleTests(results[0]), diagnostics = readDiagnostics(results[0].err);
    this.#mark('rules', diagnostics, marks);
    byId('rule-tests').replaceChildren(...this.#rows(diagnostics.filter(({line}) => !line)), ...nodes);
  }

  async copyOutput() {
    const combine = ['combine', FILES.mir, ...combinerOptions(this.#store.state)];
    const results = await this.#ask('tools', 'results', [combine]);
    if (results?.[0].out) this.#store.change({after: results[0].out}, {isJump: true});
    if (results) this.runTool();
  }
}
