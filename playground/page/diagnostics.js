// mirlab's diagnostics, from what it prints to what the page shows.
import {element} from './dom.js';

// A located one is followed by its line and a caret.
const DIAGNOSTIC = /^([^\s:]+)(?::(\d+):(\d+))?: (error|warning|note): (.*)\n(?:[^\n]*\n[ \t]*\^\n)?/gm;
const MOST_DIAGNOSTICS = 100;

// Each is {file, line, column, severity, message}. The line is 0 if it has none.
export function readDiagnostics(text) {
  // One without a place would read the same for each function.
  const distinct = new Map([...text.matchAll(DIAGNOSTIC)]
    .map(match => [match[2] ? match.index : match[0], match]));
  const found = [...distinct.values()].slice(0, MOST_DIAGNOSTICS);
  return found.map(([, file, line = 0, column = 0, severity, message]) =>
    ({file, line: Number(line), column: Number(column), severity, message}));
}

// `locate` is called with one that has a line when it is clicked.
export function diagnosticRow(diagnostic, locate) {
  const {file, line, severity, message} = diagnostic;
  return element(line ? 'button' : 'p',
    {className: `pg-problem ${severity}`, onclick: line ? () => locate(diagnostic) : null},
    element('b', {}, line ? `${file}:${line}` : severity), ' ', message);
}
