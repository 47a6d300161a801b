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
import {CodePane} from './code.js';
import {drawDetails, drawErrors} from './details.js';
import {button, clamp, element, labelled, withAttributes} from './dom.js';
import {drawFlow} from './graph.js';
import {LongList} from './list.js';
import {Search, functionRemark, indexFirings} from './search.js';
import {Tip} from './tip.js';
import {indexTrace, marksOf, stepTitle} from './trace.js';
import {Words} from './words.js';

const STEP_HEIGHT = 24;
const TABS = {steps: 'Steps', details: 'Details', flow: 'Data flow'};
const SAMPLE_FUNCTION = '---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = G_CONSTANT i32 1\n';

// What most needs a look.
const firstFunction = functions => functions.find(({errors}) => errors.length) ??
  functions.find(({steps, faults}) => steps.length || faults.length) ?? functions[0];
const firstStep = ({errors, steps}) =>
  errors.length ? steps.findLastIndex(step => step.rule && step.kind !== 'reuse') + 1 : 0;

// The panes read `trace`, `step` and `marks`, and move about by its methods.
class View {
  #options;
  #traces = new Map();
  #firings;
  #drawnSize;
  root = withAttributes(element('div', 'viewer'), {tabindex: -1});
  #selector = withAttributes(element('select', 'function'), {'aria-label': 'Function', autocomplete: 'off'});
  #previous = labelled(button('previous', () => this.goToStep(this.step - 1), '←'), 'Previous step');
  #next = labelled(button('next', () => this.goToStep(this.step + 1), '→'), 'Next step');
  #position = withAttributes(element('span', 'position'), {'aria-live': 'polite'});
  #errors = element('div', 'errors');
  #steps = new LongList(withAttributes(element('nav', 'steps'), {'aria-label': 'Steps', tabindex: 0}),
    STEP_HEIGHT);
  #details = withAttributes(element('aside', 'details'), {'aria-label': 'Details', tabindex: 0});
  #flow = element('div', 'flow');
  #tabs = element('div', 'tabs', ...Object.entries(TABS).map(([name, title]) =>
    withAttributes(button('', () => this.#showTab(name), title), {'data-tab': name})));
  #search = new Search(this);
  #tip = new Tip(this, this.root);
  code = new CodePane(this);
  step = 0;
  isValue = name => this.trace.defs.has(name) || this.trace.uses.has(name);

  constructor(host, data, options) {
    this.data = data;
    this.words = new Words(data.glossary);
    this.locate = options.onLocate;
    this.#options = options;
    const tab = host.querySelector('.viewer')?.dataset.tab ?? 'details';
    host.replaceChildren(this.root);
    if (!data.functions.length) {
      this.root.append(element('p', 'empty', 'The file has no functions. A function looks like this:'),
        element('pre', 'empty', SAMPLE_FUNCTION));
      return;
    }
    for (const trace of data.functions)
      this.#selector.append(new Option(`${trace.name} (${functionRemark(trace)})`));
    this.#selector.onchange = ({target}) =>
      this.#move({function: data.functions[target.selectedIndex].name}, true);
    this.root.append(element('div', 'layout', this.#toolbar(), this.#errors, this.#tabs,
      this.#steps.scroller, this.#details, this.#flow, this.code.element), this.#tip.element);
    this.root.onkeydown = event => this.handleKey(event);
    this.#showTab(tab);
    this.show(options.state);
    new ResizeObserver(() => this.#size() === this.#drawnSize || this.#draw()).observe(this.root);
  }

  get firings() {
    return this.#firings ??= indexFirings(this.data.functions);
  }

  state() {
    return {function: this.trace?.name, step: this.step};
  }

  show({function: name, step} = {}) {
    const {functions} = this.data;
    const raw = functions.find(each => each.name === name) ?? firstFunction(functions);
    if (!raw) return;
    if (!this.#traces.has(raw)) this.#traces.set(raw, indexTrace(raw));
    const isAnother = this.trace !== this.#traces.get(raw);
    const isGiven = Number.isInteger(step) && (raw.name === name || !name);
    this.trace = this.#traces.get(raw);
    this.step = isGiven ? clamp(step, 0, raw.steps.length) : firstStep(raw);
    this.marks = marksOf(this.trace, this.step);
    this.#selector.selectedIndex = functions.indexOf(raw);
    if (isAnother) {
      this.#errors.replaceChildren(...drawErrors(this));
      this.#steps.set(raw.steps.length + 1, number => this.#stepButton(number));
    }
    this.#draw();
  }

  focus() {
    this.root.focus({preventScroll: true});
  }

  goToStep(step) {
    if (step !== this.step && step >= 0 && step <= this.trace.steps.length)
      this.#move({function: this.trace.name, step}, false);
  }

  jumpTo(place) {
    this.focus();
    this.#move(place, true);
  }

  // The places where this step's rule fires, and which of them this is.
  firingsOfRule() {
    const all = this.firings.get(this.trace.steps[this.step - 1]?.rule) ?? [];
    const index = all.findIndex(place => place.function === this.trace.name && place.step === this.step);
    return {all, index};
  }

  goToFiring(direction) {
    const {all, index} = this.firingsOfRule();
    if (index >= 0) this.jumpTo(all.at((index + direction) % all.length));
  }

  showFault(fault) {
    this.code.goToFault(fault);
    if (fault.source_line)
      this.locate?.({file: this.data.file, line: fault.source_line, column: fault.source_column});
  }

  handleKey(event) {
    const {target} = event;
    if (!this.trace || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey ||
        target.isContentEditable || target.closest('input, select, textarea')) return;
    const by = distance => () => this.goToStep(this.step + distance);
    const action = {
      ArrowRight: by(1), j: by(1), ArrowLeft: by(-1), k: by(-1),
      ...target.closest('.steps') && {ArrowDown: by(1), ArrowUp: by(-1)},
      ...target.matches('.value') && {Enter: () => this.#tip.pin(target)},
      Home: () => this.goToStep(0), End: () => this.goToStep(this.trace.steps.length),
      n: () => this.goToFiring(1), p: () => this.goToFiring(-1),
      '/': () => { this.#search.input.focus(); this.#search.input.select(); },
      Escape: () => this.#tip.hide(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #move(state, isJump) {
    this.show(state);
    this.#options.onChange?.(this.state(), {isJump});
  }

  #toolbar() {
    const {file, pass} = this.data;
    return element('div', 'toolbar', this.#selector,
      element('div', 'stepper', this.#previous, this.#position, this.#next), this.#search.element,
      withAttributes(element('span', 'origin', `${file.split('/').at(-1)} · ${pass}`),
        {title: `${file}\n${pass}`}),
      ...this.#options.tools ?? []);
  }

  #stepButton(number) {
    const step = this.trace.steps[number - 1], kind = step?.kind ?? 'input';
    const title = step ? stepTitle(step) : kind;
    const made = button({rewrite: '', 'ill-formed': 'faulty'}[kind] ?? 'minor', () => {
      this.#steps.scroller.focus({preventScroll: true});
      this.goToStep(number);
    }, element('span', 'number', `${number}`), title);
    return withAttributes(made, {title, tabindex: -1, ...number === this.step && {'aria-current': 'step'}});
  }

  // In a narrow viewer, the panes beside the code take turns.
  #showTab(name) {
    this.root.dataset.tab = name;
    for (const tab of this.#tabs.children) tab.ariaPressed = tab.dataset.tab === name;
    if (this.trace) this.#draw();
  }

  #size() {
    return `${this.root.clientWidth} ${this.root.clientHeight}`;
  }

  #draw() {
    const {step, trace} = this, hadFocus = this.root.matches(':focus-within');
    this.#drawnSize = this.#size();
    this.#tip.hide();
    this.#position.textContent = `step ${step} of ${trace.steps.length}`;
    this.#previous.ariaDisabled = step === 0;
    this.#next.ariaDisabled = step === trace.steps.length;
    this.#details.replaceChildren(...drawDetails(this));
    this.#details.scrollTop = 0;
    this.#flow.replaceChildren(...drawFlow(this, this.#flow.clientWidth, this.#tabs.clientWidth > 0));
    this.#steps.scroller.querySelector('[aria-current]')?.removeAttribute('aria-current');
    this.#steps.row(step).ariaCurrent = 'step';
    this.#steps.reveal(step);
    this.code.draw();
    if (hadFocus && !this.root.matches(':focus-within')) this.focus();
  }
}

export function mountViewer(host, data, options = {}) {
  const view = new View(host, data, options);
  return {
    state: () => view.state(),
    show: state => view.show(state),
    handleKey: event => view.handleKey(event),
  };
}
