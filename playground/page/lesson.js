// The tutorial's panel. Its HTML was made from docs/tutorial.md when the site was built.
import catalog from 'built/catalog';
import {byId, element, fillSelect} from './dom.js';
import {highlighted} from './highlight.js';
import {BLANK} from './state.js';

export function connectLessons(store) {
  const open = number => store.change(
    {...BLANK, ...catalog.lessons[number - 1].settings, lesson: String(number), theme: store.state.theme},
    {isJump: true});
  const current = () => Number(store.state.lesson);
  const close = () => {
    store.change({lesson: ''}, {isJump: true});
    byId('tutorial').focus();
  };
  fillSelect(byId('lesson-list'), catalog.lessons.map(({title}, index) => [index + 1, title]), 1);
  byId('lesson-list').onchange = ({target}) => open(target.value);
  byId('tutorial').onclick = () => current() ? close() : open(1);
  byId('lesson-close').onclick = close;
  byId('lesson-previous').onclick = () => open(current() - 1);
  byId('lesson-next').onclick = () => open(current() + 1);
  byId('lesson-reset').onclick = () => open(current());
}

// The panel is too narrow for a terminal's columns.
function transcriptLine(line) {
  const text = line.replace(/(?<=\S) {3,}/g, '  ');
  return text.startsWith('$ ') ? element('b', {}, text) : element('span', {}, highlighted(text, 'report'));
}

export function showLesson(number) {
  const lesson = catalog.lessons[number - 1];
  byId('lesson').hidden = !lesson;
  byId('tutorial').ariaExpanded = Boolean(lesson);
  if (!lesson) return;
  byId('lesson-list').value = number;
  byId('lesson-previous').disabled = number === 1;
  byId('lesson-next').disabled = number === catalog.lessons.length;
  byId('lesson-text').innerHTML = lesson.text;
  byId('lesson-text').scrollTop = 0;
  byId('lesson-exercise').innerHTML = lesson.exercise;
  for (const code of byId('lesson-text').querySelectorAll('pre code'))
    code.replaceChildren(...code.textContent.split(/^/m).map(transcriptLine));
}
