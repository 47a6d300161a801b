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
    store.change({lessonClosed: 'yes'}, {isJump: true});
    byId('tutorial').focus();
  };
  // A lesson that was closed comes back as it was left, with the learner's edits.
  const reopen = () => current() ? store.change({lessonClosed: ''}, {isJump: true}) : open(1);
  fillSelect(byId('lesson-list'), catalog.lessons.map(({title}, index) => [index + 1, title]), 1);
  byId('lesson-list').onchange = ({target}) => open(target.value);
  byId('tutorial').onclick = () => byId('lesson').hidden ? reopen() : close();
  byId('lesson-close').onclick = close;
  byId('lesson-previous').onclick = () => open(current() - 1);
  byId('lesson-next').onclick = () => open(current() + 1);
  byId('lesson-reset').onclick = () => open(current());
}

// The panel is too narrow for a terminal's columns. What wraps is indented further than its line.
function transcriptLine(line) {
  const text = line.replace(/(?<=\S) {3,}/g, '  ');
  const style = `--hang: ${Math.max(text.search(/\S/) + 2, 4)}ch`;
  return text.startsWith('$ ') ? element('b', {style}, text)
    : element('span', {style}, highlighted(text, 'report'));
}

export function showLesson(state) {
  const number = Number(state.lesson), lesson = !state.lessonClosed && catalog.lessons[number - 1];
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
