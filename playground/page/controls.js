// From the buttons, lists and fields to the state.
import catalog from 'built/catalog';
import {FILES} from './commands.js';
import {byId, element, fillList, fillSelect} from './dom.js';
import {exampleOf} from './state.js';
import {TOOLS} from './tools.js';

const TOAST_MILLISECONDS = 4000;
export const TEXT_FIELDS = ['rule', 'at', 'inputs', 'name'];

function toast(text) {
  byId('toast').textContent = text;
  setTimeout(() => byId('toast').replaceChildren(), TOAST_MILLISECONDS);
}

async function copyLink(store) {
  const link = store.link();
  try {
    await navigator.clipboard.writeText(link);
    toast('Copied. The link holds all that you see.');
  } catch {
    toast('Copy the address of this page. It holds all that you see.');
  }
}

function save(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  element('a', {href, download: name}).click();
  URL.revokeObjectURL(href);
}

function chooseTarget(store, target) {
  const {mir, target: old} = store.state, isUntouched = !mir.trim() || mir === exampleOf(old);
  store.change({target, mir: isUntouched && exampleOf(target) || mir}, {isJump: true});
}

function moveAmongTabs(event) {
  const tabs = [...byId('tabs').children], at = tabs.indexOf(event.target);
  const to = {ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1}[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  tabs.at(to % tabs.length).focus();
  tabs.at(to % tabs.length).click();
}

function switchTheme(store) {
  const {theme} = store.state;
  const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  store.change({theme: isDark ? 'light' : 'dark'});
}

export function connectControls(store, answers) {
  const triples = catalog.targets.map(({triple}) => [triple, triple]);
  fillSelect(byId('target'), [...triples, ['', 'as in the file']], '');
  byId('target').onchange = ({target}) => chooseTarget(store, target.value);
  byId('pass').onchange = ({target}) => store.change({pass: target.value}, {isJump: true});
  byId('tabs').append(...Object.entries(TOOLS).map(([tool, {title}]) => element('button',
    {role: 'tab', value: tool, onclick: () => store.change({tool}, {isJump: true})}, title)));
  byId('tabs').onkeydown = moveAmongTabs;
  for (const field of TEXT_FIELDS)
    byId(`${field}-field`).oninput = ({target}) => store.change({[field]: target.value});
  for (const field in FILES) byId(`${field}-save`).onclick = () => save(FILES[field], store.state[field]);
  fillList(byId('all-names'), ['opcodes', 'terms', 'rules', 'functions',
    ...['opcode', 'term', 'function', 'rule'].flatMap(kind => Object.keys(catalog.words[kind]))]);
  byId('copy-input').onclick = () => store.change({after: store.state.mir}, {isJump: true});
  byId('copy-output').onclick = () => answers.copyOutput();
  byId('copy-link').onclick = () => copyLink(store);
  byId('switch-theme').onclick = () => switchTheme(store);
}
