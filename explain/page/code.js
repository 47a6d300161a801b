// The function at one step, as a diff; or its source, with the verifier's faults.
import {button, counted, element, withAttributes} from './dom.js';
import {LongList} from './list.js';
import {addTo, bitsAt, bitsKnownAsOf, isThere, linesAt, pairVersions} from './trace.js';
import {differsFrom} from './words.js';

const ROW_HEIGHT = 20, CHARACTER_WIDTH = 7.5, CONTEXT_ROWS = 1, LEAST_FOLDED_ROWS = 3;
const NEAR_ROWS = 20;

const isChange = row => row.mark === 'added' || row.mark === 'removed';
const indicesWhere = (rows, test) => rows.flatMap((row, index) => test(row) ? [index] : []);

function sourceRows({source, lines, faults}) {
  const byNumber = new Map(lines.map(line => [line.source_line, line])), faultsAt = new Map();
  for (const fault of faults) addTo(faultsAt, fault.source_line, fault);
  return source.text.split('\n').map((text, index) => {
    const number = source.line + index, found = faultsAt.get(number);
    return {text, number, line: byNumber.get(number), faults: found ?? [], mark: found && 'faulty'};
  });
}

// Hides the long runs between marked rows, if those would not otherwise be seen together.
function foldGaps(rows, {clientWidth, clientHeight}) {
  const marked = indicesWhere(rows, row => row.mark);
  const height = rows.slice(marked[0], marked.at(-1) + 1).reduce((sum, {line}) =>
    sum + ROW_HEIGHT * Math.ceil((line.text.length + 8) * CHARACTER_WIDTH / clientWidth), 0);
  if (height < clientHeight - 2 * ROW_HEIGHT) return rows;
  const pieces = [];
  let kept = 0;
  for (let i = 1; i < marked.length; i++) {
    const start = marked[i - 1] + 1 + CONTEXT_ROWS, end = marked[i] - CONTEXT_ROWS;
    if (end - start < LEAST_FOLDED_ROWS) continue;
    pieces.push(rows.slice(kept, start), [{line: rows[start].line, folded: rows.slice(start, end)}]);
    kept = end;
  }
  return [...pieces, rows.slice(kept)].flat();
}

// A column counts bytes of UTF-8.
const offsetOfColumn = (text, column) =>
  new TextDecoder().decode(new TextEncoder().encode(text).slice(0, column - 1)).length;

// A note may stand far from its error, so it says which that is.
export function faultButton(view, fault, prefix) {
  const {faults} = view.trace, error = faults.slice(0, faults.indexOf(fault)).findLast(({note}) => !note);
  const label = !fault.note ? 'error' : prefix || !error ? 'note' : `note on line ${error.source_line}`;
  return button(fault.note ? 'fault note' : 'fault', () => view.showFault(fault), prefix,
    `${label}: ${fault.message}`);
}

export class CodePane {
  #view;
  #list;
  #rows = [];
  #changes = [];
  #versions;
  #drawn;
  #above = button('more above', () => this.#revealChange(this.#outOfView().above.at(-1)));
  #below = button('more below', () => this.#revealChange(this.#outOfView().below[0]));

  constructor(view) {
    const scroller = withAttributes(element('div', 'code'), {tabindex: 0, 'aria-label': 'Code'});
    this.#view = view;
    this.#list = new LongList(scroller, ROW_HEIGHT);
    this.element = element('div', 'code-pane', this.#above, scroller, this.#below);
    scroller.addEventListener('scroll', () => this.#pointAtChanges());
  }

  draw() {
    const {trace, step, marks} = this.#view, list = this.#list;
    const isSource = !step && trace.source;
    const anchor = this.#drawn === trace && !isSource ? this.#topRow() : null;
    this.#drawn = isSource ? null : trace;
    this.#versions = pairVersions(marks);
    const rows = isSource ? sourceRows(trace)
      : trace.lines.filter(line => isThere(line, step) || line.died === step)
        .map(line => ({line, mark: marks.get(line)}));
    this.#setRows(marks.size ? foldGaps(rows, list.scroller) : rows);
    if (rows.length) {
      const index = anchor ? this.#rows.findIndex(row => row.line.number >= anchor.number) : -1;
      list.place(Math.max(index, 0), index > 0 ? anchor.top : 0);
      this.#revealMarks();
    }
    this.#pointAtChanges();
  }

  // Scrolls to the line and flashes it. Returns its row, if this step shows it.
  goToLine(line) {
    const fold = this.#rows.findIndex(row => row.folded?.some(hidden => hidden.line === line));
    if (fold >= 0) this.#unfold(fold);
    return this.#goToRow(this.#rows.findIndex(row => row.line === line));
  }

  goToFault(fault) {
    this.#goToRow(this.#rows.findIndex(row => row.faults?.includes(fault)));
  }

  // The line that defines the register where it is read: before the step, or else after it.
  defOf(name, isBefore) {
    const {trace, step} = this.#view;
    return linesAt(trace.defs, name, isBefore ? step - 1 : step)[0] ??
      linesAt(trace.defs, name, step - 1)[0];
  }

  #goToRow(index) {
    if (index < 0) return null;
    this.#revealChange(index);
    this.element.querySelector('.sought')?.classList.remove('sought');
    this.#list.row(index).classList.add('sought');
    return this.#list.row(index);
  }

  #topRow() {
    if (!this.#rows.length) return null;
    const index = this.#list.indexAt(0);
    return {number: this.#rows[index].line.number, top: this.#list.topOf(this.#list.row(index))};
  }

  #setRows(rows) {
    this.#rows = rows;
    this.#changes = indicesWhere(rows, isChange);
    this.#list.set(rows.length, index => this.#drawRow(rows[index], index));
  }

  #unfold(index) {
    const top = this.#list.topOf(this.#list.row(index)), rows = this.#rows;
    this.#list.scroller.focus({preventScroll: true});
    this.#setRows([rows.slice(0, index), rows[index].folded, rows.slice(index + 1)].flat());
    this.#list.place(index, top);
    this.#pointAtChanges();
  }

  // All the marked rows if they fit; or else the changes, or as many of them as do.
  #revealMarks() {
    const marked = indicesWhere(this.#rows, row => row.mark), changes = this.#changes;
    const fits = indices => indices.length && this.#list.reveal(indices[0], indices.at(-1));
    if (!marked.length || fits(marked) || fits(changes)) return;
    if (!changes.length) return this.#revealChange(marked[0]);
    this.#list.place(changes[0], ROW_HEIGHT);
    const added = changes.find(index => this.#rows[index].mark === 'added');
    const operand = added - changes[0] < NEAR_ROWS && this.#list.row(added).querySelector('mark');
    if (operand && this.#list.topOf(operand) > this.#list.scroller.clientHeight - 2 * ROW_HEIGHT)
      this.#revealChange(added);
  }

  // Of a row that is taller than the pane, the operand that has changed.
  #revealChange(index) {
    const list = this.#list;
    if (list.reveal(index)) return;
    const row = list.row(index), mark = row.querySelector('mark') ?? row;
    list.place(index, list.scroller.clientHeight / 3 - (list.topOf(mark) - list.topOf(row)));
  }

  #outOfView() {
    const list = this.#list, changes = this.#changes;
    if (!changes.length) return {above: [], below: []};
    const first = list.indexAt(ROW_HEIGHT / 2);
    const last = list.indexAt(list.scroller.clientHeight - ROW_HEIGHT / 2);
    return {above: changes.filter(index => index < first), below: changes.filter(index => index > last)};
  }

  #pointAtChanges() {
    const {above, below} = this.#outOfView();
    for (const [pointer, rows, arrow] of [[this.#above, above, '↑'], [this.#below, below, '↓']]) {
      pointer.hidden = !rows.length;
      pointer.textContent = `${arrow} ${counted(rows.length, 'changed line')}`;
    }
  }

  #text(text, isMarked) {
    const {words, isValue} = this.#view;
    const made = element('span', 'text', words.paint(text, {isValue, isMarked}));
    for (const value of made.querySelectorAll('.value')) value.tabIndex = 0;
    return made;
  }

  // Only bits that are up to date, and that say more than the instruction does.
  #bits(line) {
    const {trace, step} = this.#view;
    const moments = [step - 1, step].filter(moment => isThere(line, moment));
    if (line.results.length !== 1 || /= G_CONSTANT /.test(line.text) ||
        moments.some(moment => bitsKnownAsOf(trace, line, moment) < moment)) return null;
    const text = [...new Set(moments.map(moment => bitsAt(line.results[0], moment)))].join(' → ');
    return /[01]|sign/.test(text.replace(/\{\d+\}/g, '')) && element('span', 'bits', text);
  }

  #drawSourceRow({text, number, faults, mark}) {
    const offsets = faults.map(fault => offsetOfColumn(text, fault.source_column));
    const isMarked = (_, start, length) => offsets.some(at => at >= start && at < start + length);
    const messages = faults.map(fault => faultButton(this.#view, fault));
    return withAttributes(element('div', `row source ${mark ?? ''}`, this.#text(text, isMarked),
      ...messages), {'data-number': number});
  }

  #drawRow(row, index) {
    const {line, mark, folded} = row;
    if (folded)
      return button('fold', () => this.#unfold(index), counted(folded.length, 'unchanged line'));
    if (row.faults) return this.#drawSourceRow(row);
    if (line.label) return element('div', 'row label', element('span', 'text', line.text));
    const other = this.#versions.get(line);
    return element('div', `row ${mark ?? 'same'}`,
      this.#text(line.text, other && differsFrom(line.text, other.text)), this.#bits(line));
  }
}
