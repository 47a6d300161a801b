// The whole state of the page, as text fields. It lives in the address, after the `#`.
import catalog from 'built/catalog';
import {deflateSync, inflateSync, strFromU8, strToU8} from 'fflate';

const MOST_BYTES = 1 << 22;
const ADDRESS_MILLISECONDS = 400; // browsers refuse to change the address on every key

const targetOf = triple => catalog.targets.find(target => target.triple === triple);
export const exampleOf = triple => targetOf(triple)?.example;

// A target without passes of its own, or one that the file names, may use any.
export function passesOf(triple) {
  const own = targetOf(triple)?.passes;
  return own?.length ? own : catalog.targets.flatMap(target => target.passes);
}

export const BLANK = {
  mir: '', rules: '', after: '', target: catalog.targets[0].triple, pass: '', tool: 'rewrites',
  function: '', step: '', rule: '', at: '', inputs: '', name: '', lesson: '', lessonClosed: '', theme: '',
};
const FIRST = {...BLANK, mir: exampleOf(BLANK.target), rules: catalog.firstRule, step: '1'};

// Whatever a link holds, the result has each field, with a value that the page can show.
function mended(given) {
  const state = {...BLANK};
  for (const key in BLANK)
    if (typeof given[key] === 'string') state[key] = given[key].replace(/\r\n?/g, '\n');
  if (!targetOf(state.target)) state.target = '';
  const passes = passesOf(state.target);
  if (!passes.includes(state.pass))
    state.pass = passes.find(pass => /(?<!O0)-prelegalizer/.test(pass)) ?? passes[0];
  if (!catalog.lessons[state.lesson - 1]) state.lesson = '';
  return state;
}

function encode(state) {
  const bytes = deflateSync(strToU8(JSON.stringify(state)));
  return btoa(strFromU8(bytes, true)).replace(/[+/=]/g, sign => ({'+': '-', '/': '_', '=': ''})[sign]);
}

function decode(text) {
  const bytes = strToU8(atob(text.replaceAll('-', '+').replaceAll('_', '/')), true);
  return JSON.parse(strFromU8(inflateSync(bytes, {out: new Uint8Array(MOST_BYTES)})));
}

// The address lags behind typing, so until it has caught up, the tab keeps the state of that entry of
// its history. Storage that is full or forbidden only means that the address is written at once.
function keepUnwritten(state) {
  try {
    if (state) sessionStorage.setItem(history.state.entry, JSON.stringify(state));
    else sessionStorage.removeItem(history.state.entry);
    return true;
  } catch {
    return false;
  }
}

function unwritten() {
  try {
    return JSON.parse(sessionStorage.getItem(history.state.entry));
  } catch {
    return null;
  }
}

const newEntry = () => ({entry: `mirlab-${Math.random()}`});

export class Store {
  #timer; #onChange;

  // onChange(old) follows each change; `old` is null if the state came from the address.
  constructor(onChange) {
    this.#onChange = onChange;
    this.#read();
    addEventListener('popstate', ({state: isVisited}) => {
      const {theme} = this.state;
      this.#read();
      // Back does not undo the choice of a theme.
      if (isVisited && theme && theme !== this.state.theme) {
        this.state.theme = theme;
        this.link();
      }
      onChange(null);
    });
  }

  #read() {
    clearTimeout(this.#timer);
    this.isLinkDamaged = false;
    const kept = unwritten();
    try {
      this.state = mended(kept ?? (location.hash ? decode(location.hash.slice(1)) : FIRST));
    } catch {
      this.state = mended(FIRST);
      this.isLinkDamaged = true;
    }
    if (!history.state) history.replaceState(newEntry(), '');
    if (kept) this.link();
  }

  // Brings the address up to date, and gives it.
  link() {
    clearTimeout(this.#timer);
    history.replaceState(history.state, '', `#${encode(this.state)}`);
    keepUnwritten(null);
    return location.href;
  }

  // Back undoes a jump.
  change(fields, {isJump = false} = {}) {
    const old = this.state, state = mended({...old, ...fields});
    if (Object.keys(state).every(key => state[key] === old[key])) return;
    if (isJump) {
      this.link();
      history.pushState(newEntry(), '');
    }
    this.state = state;
    this.isLinkDamaged = false;
    clearTimeout(this.#timer);
    if (isJump || !keepUnwritten(state)) this.link();
    else this.#timer = setTimeout(() => this.link(), ADDRESS_MILLISECONDS);
    this.#onChange(old);
  }
}
