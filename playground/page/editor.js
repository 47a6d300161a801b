// A CodeMirror editor for MIR or for rules.
import {autocompletion} from '@codemirror/autocomplete';
import {defaultKeymap, history, historyKeymap, insertNewlineKeepIndent} from '@codemirror/commands';
import {lintGutter, setDiagnostics} from '@codemirror/lint';
import {highlightSelectionMatches, searchKeymap} from '@codemirror/search';
import {EditorState} from '@codemirror/state';
import {
  Decoration, EditorView, MatchDecorator, ViewPlugin, hoverTooltip, keymap, lineNumbers, placeholder,
} from '@codemirror/view';
import catalog from 'built/catalog';
import {element} from './dom.js';
import {TOKEN, classOf} from './highlight.js';

const KINDS = {mir: ['opcode', 'flag'], rules: ['opcode', 'flag', 'function', 'keyword']};

function highlighting(language) {
  const decorator = new MatchDecorator({
    regexp: new RegExp(TOKEN),
    decoration: match => {
      const name = classOf(match, language);
      return name && Decoration.mark({class: name});
    },
  });
  return ViewPlugin.define(view => ({
    marks: decorator.createDeco(view),
    update(update) { this.marks = decorator.updateDeco(update, this.marks); },
  }), {decorations: plugin => plugin.marks});
}

// Completion and descriptions of the language's words. Plain typing opens only the list of opcodes.
function help(language) {
  const options = KINDS[language].flatMap(kind => Object.entries(catalog.words[kind]))
    .map(([label, info]) => ({label, info: info || catalog.words.term[label]}));
  const complete = context => {
    const word = context.matchBefore(/[%$]?\w*/);
    if (!context.explicit && !word.text.startsWith('G_')) return null;
    return {from: word.from, options};
  };
  const describe = ({state}, position) => {
    const range = state.wordAt(position);
    if (!range || /[%$]/.test(state.sliceDoc(range.from - 1, range.from))) return null;
    const {label, info} = options.find(option => option.label === state.sliceDoc(range.from, range.to)) ?? {};
    const dom = element('div', {className: 'pg-tip'}, element('b', {}, label), ' ', info);
    return info ? {pos: range.from, end: range.to, above: true, create: () => ({dom})} : null;
  };
  return [autocompletion({override: [complete], icons: false}), hoverTooltip(describe)];
}

export class Editor {
  #view; #extensions;

  constructor(parent, {language, label, empty, onEdit}) {
    this.#extensions = [
      lintGutter(), lineNumbers(), history(), highlighting(language), help(language), placeholder(empty),
      highlightSelectionMatches(), EditorView.contentAttributes.of({'aria-label': label}),
      keymap.of([
        {key: 'Enter', run: insertNewlineKeepIndent}, ...defaultKeymap, ...historyKeymap, ...searchKeymap,
      ]),
      EditorView.updateListener.of(({docChanged, state}) => docChanged && onEdit(state.doc.toString())),
    ];
    this.#view = new EditorView({parent, extensions: this.#extensions});
    // The list of errors takes its room from the editor, and must not cover the line being typed.
    const keepCursorInSight = () => this.#view.hasFocus && this.#view.dispatch({scrollIntoView: true});
    new ResizeObserver(keepCursorInSight).observe(parent);
  }

  // Another text is another document: Undo does not lead back into the last one.
  show(doc) {
    if (doc !== this.#view.state.doc.toString())
      this.#view.setState(EditorState.create({doc, extensions: this.#extensions}));
  }

  // mirlab counts columns in bytes.
  #range({line, column}) {
    const {doc} = this.#view.state, {from, text} = doc.line(Math.min(Math.max(line, 1), doc.lines));
    const before = new TextDecoder().decode(new TextEncoder().encode(text).slice(0, Math.max(column - 1, 0)));
    const start = column ? Math.min(before.length, text.length) : text.search(/\S|$/);
    const [marked] = text.slice(start).match(column ? /^[%$@]?[\w.-]+|^.?/ : /.*/);
    return {from: from + start, to: from + start + marked.length};
  }

  mark(diagnostics) {
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics.map(diagnostic => ({
      ...this.#range(diagnostic),
      message: diagnostic.message,
      severity: diagnostic.severity === 'note' ? 'info' : diagnostic.severity,
    }))));
  }

  goTo(place) {
    this.#view.dispatch({selection: {anchor: this.#range(place).from}, scrollIntoView: true});
    this.#view.focus();
  }
}
