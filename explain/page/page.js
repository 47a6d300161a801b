// The stand-alone page: one viewer, with its function, step and theme in the URL.
import {button, labelled} from './dom.js';
import {mountViewer} from './viewer.js';

// Browsers refuse to change the URL as often as a key that is held down repeats.
const URL_PAUSE_MS = 150;

const themeHolder = document.documentElement.dataset;
let pause = null, pendingUrl = null;

// Applies the URL's theme, and returns the rest.
function readUrl() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (['light', 'dark'].includes(fields.get('theme'))) themeHolder.theme = fields.get('theme');
  return {function: fields.get('function'), step: parseInt(fields.get('step'), 10)};
}

function currentUrl() {
  const {theme} = themeHolder;
  return `#${new URLSearchParams({...viewer.state(), ...theme && {theme}})}`;
}

function showTitle() {
  document.title = [viewer.state().function, 'mirlab explain'].filter(Boolean).join(' · ');
}

function flushUrl() {
  clearTimeout(pause);
  pause = pendingUrl && setTimeout(flushUrl, URL_PAUSE_MS);
  if (pendingUrl) history.replaceState(null, '', pendingUrl);
  pendingUrl = null;
}

// Back returns to where a jump began; single steps leave no trail.
function writeUrl(isJump) {
  if (isJump) {
    flushUrl();
    if (currentUrl() !== location.hash) history.pushState(null, '', currentUrl());
  } else {
    pendingUrl = currentUrl();
    if (!pause) flushUrl();
  }
  showTitle();
}

function toggleTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  themeHolder.theme = (themeHolder.theme ?? system) === 'dark' ? 'light' : 'dark';
  writeUrl(false);
}

const viewer = mountViewer(document.body, JSON.parse(document.getElementById('data').textContent), {
  state: readUrl(),
  onChange: (_, {isJump}) => writeUrl(isJump),
  tools: [labelled(button('theme', toggleTheme), 'Light or dark')],
});
showTitle();
addEventListener('hashchange', () => {
  pendingUrl = null;
  viewer.show(readUrl());
  writeUrl(false); // which may lack a theme that was chosen since
});
addEventListener('keydown', event => event.target === document.body && viewer.handleKey(event));
