// The card that describes what is under the pointer. A click pins it, so that it can be used.
import {button, clamp, counted, element, withAttributes} from './dom.js';
import {bitsAt, bitsKnownAsOf, linesAt} from './trace.js';
import {describeBits} from './words.js';

const SUBJECTS = '.value, .term, .bits', MOST_LISTED_USES = 8, LONGEST_QUOTE = 160, TIP_GAP = 6;

export const paragraphs = text => text.replace(/^# ?(.*)\n?/gm, '$1 ').split('\n')
  .filter(Boolean).map(paragraph => element('p', '', paragraph));

export class Tip {
  #view;
  #root;
  #isPinned = false;
  element = withAttributes(element('div', 'tip'), {role: 'tooltip', hidden: ''});

  constructor(view, root) {
    this.#view = view;
    this.#root = root;
    const subject = ({target}) => this.element.contains(target) ? null : target.closest(SUBJECTS);
    const follow = event => this.#isPinned || this.#show(subject(event));
    root.addEventListener('mouseover', follow);
    root.addEventListener('focusin', follow);
    root.addEventListener('mouseleave', follow);
    root.addEventListener('wheel', ({target}) => this.element.contains(target) || this.hide(),
      {passive: true});
    root.addEventListener('click', event => {
      if (subject(event)) this.pin(subject(event));
      else if (!this.element.contains(event.target)) this.hide();
    });
  }

  hide() {
    this.#isPinned = false;
    this.#show(null);
  }

  // For a value, this also goes to its def.
  pin(subject) {
    const isBefore = this.#isBefore(subject);
    const def = subject.matches('.value') && this.#view.code.defOf(subject.textContent, isBefore);
    const card = this.#describe(subject), row = def ? this.#view.code.goToLine(def) : null;
    const shown = [...row?.querySelectorAll('.value') ?? []]
      .find(value => value.textContent === subject.textContent) ?? subject;
    this.#isPinned = true;
    shown.focus({preventScroll: true});
    this.#show(shown, card);
  }

  #isBefore(subject) {
    return subject.closest('.removed, .bound') !== null;
  }

  #show(subject, card = subject && this.#describe(subject)) {
    const tip = this.element, name = subject?.matches('.value') ? subject.textContent : null;
    if (!subject && tip.hidden) return;
    for (const value of this.#root.querySelectorAll('.value'))
      value.classList.toggle('lit', value.textContent === name);
    if (tip.matches(':focus-within')) this.#root.focus({preventScroll: true});
    tip.hidden = !subject;
    tip.classList.toggle('pinned', this.#isPinned);
    if (!subject) return;
    tip.replaceChildren(...card);
    tip.style.left = tip.style.top = '0';
    const frame = this.#root.getBoundingClientRect(), box = subject.getBoundingClientRect();
    const below = box.bottom - frame.top + TIP_GAP;
    const above = box.top - frame.top - TIP_GAP - tip.offsetHeight;
    const left = clamp(box.left - frame.left, TIP_GAP, frame.width - tip.offsetWidth - TIP_GAP);
    tip.style.top = `${below + tip.offsetHeight <= frame.height ? below : Math.max(above, 0)}px`;
    tip.style.left = `${left}px`;
  }

  #describe(subject) {
    const word = subject.textContent;
    if (subject.matches('.value')) return this.#describeValue(word, this.#isBefore(subject));
    if (subject.matches('.bits')) {
      const change = word.includes('→') ? '\nThey are shown before and after this step.' : '';
      return [element('h3', '', 'Known bits'), ...paragraphs(describeBits(word) + change)];
    }
    const {usage, text} = this.#view.words.lookUp(word);
    return [element('h3', '', word), ...usage ? [element('pre', '', usage)] : [], ...paragraphs(text)];
  }

  #quote(line) {
    const text = line.text.length > LONGEST_QUOTE ? `${line.text.slice(0, LONGEST_QUOTE)}…` : line.text;
    return button('quote', () => {
      this.hide();
      this.#view.code.goToLine(line);
    }, text);
  }

  // [label, bits]: two if the step changes them.
  #knownBits(name, isBefore) {
    const {trace, step} = this.#view;
    const [before, after = before] = (isBefore ? [step - 1] : [step - 1, step]).flatMap(moment =>
      linesAt(trace.defs, name, moment).slice(0, 1).map(def => {
        const asOf = bitsKnownAsOf(trace, def, moment);
        return {asOf, moment, bits: bitsAt(def.results.find(result => result.name === name), asOf)};
      }));
    if (!after?.bits) return [];
    if (after.asOf < after.moment) return [[`bits at step ${after.asOf}`, after.bits]];
    return before.bits === after.bits || before.asOf < before.moment ? [['bits', after.bits]]
      : [['bits before', before.bits], ['bits after', after.bits]];
  }

  #describeValue(name, isBefore) {
    const {trace, step, code} = this.#view, def = code.defOf(name, isBefore);
    const uses = linesAt(trace.uses, name, isBefore ? step - 1 : step);
    const bits = this.#knownBits(name, isBefore);
    const listed = uses.slice(0, MOST_LISTED_USES).map(line => this.#quote(line));
    if (uses.length > listed.length) listed.push(`and ${counted(uses.length - listed.length, 'other')}`);
    const facts = [['def', def ? this.#quote(def) : 'none'], ...bits,
      ['uses', ...listed.length ? listed : ['none']]];
    return [
      element('dl', '', ...facts.flatMap(([label, ...values]) =>
        [element('dt', '', label), element('dd', '', ...values)])),
      ...bits.length ? [element('p', 'legend', describeBits(bits.map(([, text]) => text).join(' ')))] : [],
    ];
  }
}
