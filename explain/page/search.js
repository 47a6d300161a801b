// Finds a function, or the places where a rule fires, in the whole file.
import {clamp, counted, element, withAttributes} from './dom.js';
import {addTo, firedName} from './trace.js';

const MOST_RESULTS = 100;

// From the name of each rule and of each part to its {function, step}s, in order.
export function indexFirings(functions) {
  const firings = new Map();
  for (const trace of functions) {
    trace.steps.forEach((step, index) => {
      if (step.kind !== 'rewrite') return;
      const place = {function: trace.name, step: index + 1};
      for (const name of new Set([step.rule, firedName(trace, step)])) addTo(firings, name, place);
    });
  }
  return firings;
}

export function functionRemark({steps, faults, errors}) {
  if (errors.length) return 'error';
  if (faults.length) return 'invalid';
  return steps.length ? counted(steps.length, 'step') : 'unchanged';
}

// Those whose name has the query: an exact one first, and then those that start with it.
function matching(items, nameOf, query) {
  const rank = name => name === query ? 0 : name.startsWith(query) ? 1 : 2;
  return items.map(item => ({item, name: nameOf(item).toLowerCase()}))
    .filter(({name}) => name.includes(query))
    .sort((a, b) => rank(a.name) - rank(b.name)).map(({item}) => item);
}

// Groups of {name, remark}, each with a `place` to go to or a `query` that lists such places.
function searchFile({data, firings}, typed) {
  const query = typed.trim().toLowerCase();
  const functions = matching(data.functions, trace => trace.name, query).map(trace =>
    ({name: trace.name, remark: functionRemark(trace), place: {function: trace.name}}));
  const rules = matching([...firings.keys()].sort(), name => name, query);
  const rule = query && (rules.length === 1 || rules[0]?.toLowerCase() === query) && rules.shift();
  const places = (firings.get(rule) ?? []).map(place =>
    ({name: place.function, remark: `step ${place.step}`, place}));
  return [
    ['Functions', functions], [`Where ${rule} fires`, places],
    ['Rules that fire', rules.map(name =>
      ({name, remark: counted(firings.get(name).length, 'time'), query: name}))],
  ].filter(([, results]) => results.length);
}

export class Search {
  #view;
  #options = [];
  #chosen = 0;
  #list = withAttributes(element('div', 'results'), {role: 'listbox', hidden: '', tabindex: -1});
  input = withAttributes(element('input'), {
    type: 'search', placeholder: 'Find a function or rule', 'aria-label': 'Find a function or rule',
    role: 'combobox', 'aria-expanded': false, autocomplete: 'off', spellcheck: false,
  });
  element = element('div', 'search', this.input, this.#list);

  constructor(view) {
    this.#view = view;
    this.input.oninput = this.input.onfocus = () => this.#update();
    this.input.onblur = () => this.#setOpen(false);
    this.input.onkeydown = event => this.#onKey(event);
    this.#list.onmousedown = event => event.preventDefault(); // so that the input keeps the focus
  }

  #setOpen(isOpen) {
    this.#list.hidden = !isOpen;
    this.input.ariaExpanded = isOpen;
  }

  #option({name, remark, place, query}) {
    const option = element('div', 'entry', element('code', '', name), element('span', 'count', remark));
    option.role = 'option';
    option.onclick = () => {
      if (place) return this.#view.jumpTo(place);
      this.input.value = query;
      this.#update();
      // A function may have the rule's name.
      this.#choose(this.#options.findIndex(each => each.lastChild.textContent.startsWith('step ')));
    };
    return option;
  }

  #update() {
    const rows = searchFile(this.#view, this.input.value).flatMap(([title, results]) => [
      element('h3', '', title), ...results.slice(0, MOST_RESULTS).map(result => this.#option(result)),
      ...results.length > MOST_RESULTS ? [element('p', '', `and ${results.length - MOST_RESULTS} more`)] : [],
    ]);
    this.#options = rows.filter(row => row.role === 'option');
    this.#list.replaceChildren(...rows.length ? rows
      : [element('p', '', 'No function, and no rule that fires, has that name.')]);
    this.#setOpen(true);
    this.#list.scrollTop = 0;
    this.#choose(0);
  }

  #choose(index) {
    const list = this.#list, chosen = this.#options[this.#chosen = clamp(index, 0, this.#options.length - 1)];
    for (const option of this.#options) option.ariaSelected = option === chosen;
    this.input.ariaActiveDescendantElement = chosen ?? null;
    if (!chosen) return;
    list.scrollTop = clamp(list.scrollTop,
      chosen.offsetTop + chosen.offsetHeight - list.clientHeight, chosen.offsetTop - chosen.offsetHeight);
  }

  #onKey(event) {
    const action = {
      ArrowDown: () => this.#choose(this.#chosen + 1),
      ArrowUp: () => this.#choose(this.#chosen - 1),
      Enter: () => this.#options[this.#chosen]?.click(),
      Escape: () => this.#view.focus(),
    }[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  }
}
