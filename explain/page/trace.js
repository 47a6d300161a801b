// One function's trace, indexed. A line is there after step N if born <= N < died.

export const isThere = (line, step) => line.born <= step && step < line.died;

export function addTo(map, key, item) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(item);
}

export function indexTrace(raw) {
  const lines = raw.lines.map((line, number) => ({...line, number, died: line.died ?? Infinity}));
  const defs = new Map(), uses = new Map();
  for (const line of lines) {
    for (const {name} of line.results) addTo(defs, name, line);
    for (const name of new Set(line.operands)) addTo(uses, name, line);
  }
  return {...raw, lines, defs, uses};
}

export const linesAt = (map, name, step) =>
  (map.get(name) ?? []).filter(line => isThere(line, step));

export const bitsAt = (result, step) =>
  result.later_bits?.findLast(([from]) => from <= step)?.[1] ?? result.bits;

// The last step, up to this one, at which the line's known bits were worked out.
export const bitsKnownAsOf = (trace, line, step) =>
  Math.min(Math.max(trace.bits_followed_until ?? step, line.born), step);

export const stepTitle = step => step.kind === 'rewrite' ? step.rule : step.kind;

// RULE.PART for a rule that has parts.
export const firedName = (trace, step) => trace.arrows[step.arrow]?.part ?? step.rule;

// From each line that the step touches to 'added', 'removed' or 'matched'.
export function marksOf(trace, number) {
  const {matched = [], changes = []} = trace.steps[number - 1] ?? {};
  return new Map([...matched, ...changes].map(index => trace.lines[index]).map(line =>
    [line, line.born === number ? 'added' : line.died === number ? 'removed' : 'matched']));
}

// From an instruction's old version to its new one, and back.
export function pairVersions(marks) {
  const key = line => line.results[0]?.name ?? line.text.match(/^\S*/)[0];
  const removed = new Map(), pairs = new Map();
  for (const [line, mark] of [...marks].reverse())
    if (mark === 'removed') addTo(removed, key(line), line);
  for (const [line, mark] of marks) {
    const old = mark === 'added' && removed.get(key(line))?.pop();
    if (old) pairs.set(line, old).set(old, line);
  }
  return pairs;
}
