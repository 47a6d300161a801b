// The stand-alone page.
import {mountViewer} from './viewer.js';

const theme = document.createElement('button');
theme.id = 'theme';
theme.textContent = 'Light / dark';
theme.onclick = () => {
  const isDark = getComputedStyle(document.body).colorScheme === 'dark';
  document.documentElement.dataset.theme = isDark ? 'light' : 'dark';
};
const viewer = mountViewer(document.body, JSON.parse(document.getElementById('data').textContent),
  {tools: [theme]});
addEventListener('keydown', event => {
  if (event.target === document.body) viewer.handleKey(event);
});
