// A scrolling list of which only the rows near the view exist. Rows may be of any height: they come
// in chunks, and an empty chunk has the height that it last had, or an estimate.
import {clamp, element} from './dom.js';

const CHUNK_ROWS = 50, VIEW_MARGIN = 24;

// The last index below `count` whose top is at or above `y`.
function lastAbove(count, topOf, y) {
  let low = 0, high = count - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (topOf(middle) <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class LongList {
  #rowHeight;
  #drawRow;
  #count = 0;
  #chunks = [];
  #filled = new Set();

  constructor(scroller, rowHeight) {
    this.scroller = scroller;
    this.#rowHeight = rowHeight;
    scroller.addEventListener('scroll', () => this.#update());
  }

  set(count, drawRow) {
    this.#count = count;
    this.#drawRow = drawRow;
    this.#filled.clear();
    this.#chunks = Array.from({length: Math.ceil(count / CHUNK_ROWS)}, (_, index) => {
      const chunk = element('div');
      chunk.style.height = `${Math.min(count - index * CHUNK_ROWS, CHUNK_ROWS) * this.#rowHeight}px`;
      return chunk;
    });
    this.scroller.replaceChildren(...this.#chunks);
  }

  row(index) {
    const chunk = Math.floor(index / CHUNK_ROWS);
    this.#fill(chunk);
    return this.#chunks[chunk].children[index % CHUNK_ROWS];
  }

  // The row that is this far below the top of the view.
  indexAt(y) {
    const chunk = this.#chunkAt(y);
    this.#fill(chunk);
    const rows = this.#chunks[chunk].children;
    return chunk * CHUNK_ROWS + lastAbove(rows.length, index => this.topOf(rows[index]), y);
  }

  topOf(node) {
    return node.getBoundingClientRect().top - this.scroller.getBoundingClientRect().top;
  }

  // Scrolls until the row is this far below the top of the view. The first try fills the chunks
  // around it, which moves it.
  place(index, y) {
    for (let tries = 0; tries < 2; tries++) {
      const distance = this.topOf(this.row(index)) - y;
      this.scroller.scrollTop += distance;
      this.#update();
    }
  }

  // Brings all of these rows into view, if they fit; says whether they do.
  reveal(first, last = first) {
    const room = this.scroller.clientHeight;
    if ((last - first) * this.#rowHeight > room) return false;
    for (let index = first; index < last; index += CHUNK_ROWS) this.row(index);
    const [head, tail] = [this.row(first), this.row(last)];
    const top = this.topOf(head), height = this.topOf(tail) + tail.offsetHeight - top;
    if (height > room) return false;
    const margin = Math.min(VIEW_MARGIN, (room - height) / 2);
    const isInView = top >= margin && top + height <= room - margin;
    this.place(first, isInView ? top : (room - height) / 2);
    return true;
  }

  #chunkAt(y) {
    return lastAbove(this.#chunks.length, index => this.topOf(this.#chunks[index]), y);
  }

  #fill(index) {
    if (this.#filled.has(index)) return;
    const first = index * CHUNK_ROWS, length = Math.min(this.#count - first, CHUNK_ROWS);
    this.#chunks[index].append(...Array.from({length}, (_, row) => this.#drawRow(first + row)));
    this.#chunks[index].style.height = '';
    this.#filled.add(index);
  }

  #update() {
    const {scroller} = this, chunks = this.#chunks;
    if (!chunks.length || !scroller.clientHeight) return;
    const first = this.#chunkAt(0), last = this.#chunkAt(scroller.clientHeight);
    const top = this.topOf(chunks[first]);
    const [low, high] = [first - 1, last + 1].map(index => clamp(index, 0, chunks.length - 1));
    for (let index = low; index <= high; index++) this.#fill(index);
    for (const index of this.#filled) {
      if ((index >= low && index <= high) || chunks[index].matches(':focus-within')) continue;
      chunks[index].style.height = `${chunks[index].getBoundingClientRect().height}px`;
      chunks[index].replaceChildren();
      this.#filled.delete(index);
    }
    const drift = this.topOf(chunks[first]) - top;
    if (drift) scroller.scrollTop += drift;
  }
}
