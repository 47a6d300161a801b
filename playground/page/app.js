// The page's entry: shows the state, whenever it changes.
import catalog from 'built/catalog';
import {Answers} from './answers.js';
import {FILES} from './commands.js';
import {TEXT_FIELDS, connectControls} from './controls.js';
import {byId, fillList, fillSelect} from './dom.js';
import {Editor} from './editor.js';
import {connectLessons, showLesson} from './lesson.js';
import {Store, passesOf} from './state.js';
import {TOOLS, askedRule, ownRules, toolName} from './tools.js';

const store = new Store(update);

const newEditor = (field, language, empty) => new Editor(byId(`${field}-editor`),
  {language, label: FILES[field], empty, onEdit: text => store.change({[field]: text})});
const editors = {
  mir: newEditor('mir', 'mir', 'Paste a .mir file.'),
  rules: newEditor('rules', 'rules', 'Rules here are tried before the built-in ones.'),
  after: newEditor('after', 'mir', 'While this is empty, the output of the pass is compared.'),
};
const answers = new Answers(store, editors);

function showTool(name) {
  for (const tab of byId('tabs').children) {
    tab.ariaSelected = tab.value === name;
    tab.tabIndex = tab.value === name ? 0 : -1;
  }
  for (const controls of document.querySelectorAll('[data-tool]'))
    controls.hidden = controls.dataset.tool !== name;
  byId('answer').className = name;
  for (const id of ['answer', 'remarks']) byId(id).replaceChildren();
}

function update(old) {
  const {state} = store, changed = (...fields) => !old || fields.some(field => old[field] !== state[field]);
  for (const field in editors) if (changed(field)) editors[field].show(state[field]);
  for (const field of TEXT_FIELDS)
    if (byId(`${field}-field`).value !== state[field]) byId(`${field}-field`).value = state[field];
  if (changed('target', 'pass')) {
    byId('target').value = state.target;
    fillSelect(byId('pass'), passesOf(state.target).map(pass => [pass, pass]), state.pass);
  }
  if (changed('rules')) {
    byId('rule-field').placeholder = askedRule({...state, rule: ''});
    fillList(byId('rule-names'), [...ownRules(state), ...Object.keys(catalog.words.rule)]);
  }
  if (changed('lesson', 'lessonClosed')) showLesson(state);
  if (changed('tool', 'lesson')) showTool(toolName(state));
  document.documentElement.dataset.theme = state.theme;
  byId('damaged').hidden = !store.isLinkDamaged;

  if (changed('rules', 'pass')) answers.testRules();
  if (changed(...Object.keys(editors), ...TEXT_FIELDS, 'target', 'pass', 'tool', 'lesson')) answers.runTool();
  else if (changed('function', 'step')) TOOLS[toolName(state)].move?.(state);
}

connectControls(store, answers);
connectLessons(store);
update(null);
byId('unstarted').remove();
