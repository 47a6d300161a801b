// Draws the data flow among a few instructions, top down.
import {element, withAttributes} from './dom.js';
import {isThere, linesAt} from './trace.js';

const NODE = {height: 22, character: 7.3, padding: 14, across: 14, down: 20, longestLabel: 30};
const MOST_GRAPH_LINES = 16, LEAST_GRAPH_SCALE = 0.75;

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  made.append(...children);
  return withAttributes(made, attributes);
}

// Edges show the register operands, so the label keeps the results, opcode and other operands.
function nodeLabel(line) {
  const [results, operation] = line.results.length
    ? [line.results.map(result => result.name).join(', ') + ' = ',
       line.text.slice(line.text.indexOf(' = ') + 3)]
    : ['', line.text];
  const full = results + operation.replace(/ :: .*|,? debug-location .*|G_F?CONSTANT /g, '')
    .replace(/,? %[\w.-]+(\([^)]*\))?/g, word => line.operands.length ? '' : word);
  const label = full.length > NODE.longestLabel ? full.replace(/ (?:[a-z-]+ )+(?=[A-Z])/, ' ') : full;
  return label.length > NODE.longestLabel ? label.slice(0, NODE.longestLabel - 1) + '…' : label;
}

// Each node sits just above its highest user. An edge that closes a cycle through a phi is left out.
function layOut(items) {
  const nodes = items.map(item => ({...item, label: nodeLabel(item.line), users: [], sources: []}));
  const byName = new Map(nodes.flatMap(node => node.line.results.map(({name}) => [name, node])));
  for (const node of nodes) {
    node.width = node.label.length * NODE.character + NODE.padding;
    for (const name of node.line.operands) {
      const source = byName.get(name);
      if (!source || source.line.number >= node.line.number) continue;
      node.sources.push(source);
      source.users.push(node);
    }
  }
  const layers = [];
  for (const node of nodes.sort((a, b) => b.line.number - a.line.number)) {
    node.layer = Math.max(-1, ...node.users.map(user => user.layer)) + 1;
    (layers[node.layer] ??= []).push(node);
  }
  layers.forEach((layer, height) => {
    const inlet = (user, node) => user.x + inletOffset(user, user.sources.indexOf(node)) * 2;
    for (const node of layer) {
      const pulls = node.users.map(user => inlet(user, node));
      node.wanted = pulls.reduce((sum, x) => sum + x, 0) / (pulls.length || 1);
      node.y = (layers.length - 1 - height) * (NODE.height + NODE.down);
    }
    let edge = -Infinity, drift = 0;
    for (const node of layer.reverse().sort((a, b) => a.wanted - b.wanted)) {
      node.x = Math.max(node.wanted, edge + node.width / 2);
      edge = node.x + node.width / 2 + NODE.across;
      drift += node.x - node.wanted;
    }
    for (const node of layer) node.x -= drift / layer.length;
  });
  return nodes;
}

function inletOffset(node, index) {
  return node.width * ((index + 1) / (node.sources.length + 1) - 0.5);
}

function drawEdges(node) {
  return node.sources.flatMap((source, index) => {
    const x = node.x + inletOffset(node, index), top = source.y + NODE.height, tip = node.y - 5;
    const middle = (top + tip) / 2;
    return [
      svgElement('path', {d: `M${source.x},${top} C${source.x},${middle} ${x},${middle - 3} ${x},${tip}`}),
      svgElement('path', {class: 'head', d: `M${x - 3},${tip} h6 l-3,5 z`}),
    ];
  });
}

function drawNode(node, onClick) {
  const {x, y, width} = node;
  const made = svgElement('g', {class: node.mark ?? ''},
    svgElement('title', {}, node.line.text),
    svgElement('rect', {x: x - width / 2, y, width, height: NODE.height, rx: 5}),
    svgElement('text', {x, y: y + NODE.height / 2}, node.label));
  made.onclick = () => onClick(node.line);
  return made;
}

// The lines with the defs of their operands, as they were at `moment`.
function drawGraph({trace, marks, code}, core, moment) {
  const lines = new Set(core);
  for (const name of core.flatMap(line => line.operands.slice(0, MOST_GRAPH_LINES)))
    for (const def of linesAt(trace.defs, name, moment)) lines.add(def);
  const nodes = layOut([...lines].slice(0, 2 * MOST_GRAPH_LINES)
    .map(line => ({line, mark: marks.get(line)})));
  const left = Math.min(...nodes.map(node => node.x - node.width / 2)) - NODE.across;
  const width = Math.max(...nodes.map(node => node.x + node.width / 2)) + NODE.across - left;
  const height = Math.max(...nodes.map(node => node.y)) + NODE.height + 2;
  return svgElement('svg', {width, height, viewBox: `${left} -1 ${width} ${height}`},
    ...nodes.flatMap(drawEdges), ...nodes.map(node => drawNode(node, line => code.goToLine(line))));
}

// The step's lines as they were at `moment`: as many as `count` says, matched ones first.
function sketch(view, moment, title) {
  const core = [...view.marks].filter(([line, mark]) =>
    isThere(line, moment) && (moment < view.step || mark === 'added')).map(([line]) => line);
  const draw = count => {
    const graph = drawGraph(view, core.slice(0, count), moment);
    const rest = count < core.length ? ` (${count} of ${core.length} lines)` : '';
    return {graph, count, draw, title: title + rest, width: Number(graph.getAttribute('width'))};
  };
  return core.length ? [draw(Math.min(core.length, MOST_GRAPH_LINES))] : [];
}

const areLegible = (sketches, width) =>
  sketches.reduce((sum, each) => sum + each.width, 0) * LEAST_GRAPH_SCALE <= width;

// Leaves lines out of the widest until all of them are legible side by side.
function fitSketches(sketches, width) {
  while (!areLegible(sketches, width)) {
    const [widest] = sketches.filter(each => each.count > 1).sort((a, b) => b.width - a.width);
    if (!widest) break;
    Object.assign(widest, widest.draw(widest.count - 1));
  }
  return sketches;
}

// Figures of the current step, side by side unless they are too wide and may be stacked.
export function drawFlow(view, width, mayStack) {
  const {step, trace} = view, hasResult = trace.steps[step - 1]?.kind === 'rewrite';
  if (!width) return [];
  const sketches = [...sketch(view, step - 1, 'Data flow before'),
    ...hasResult ? sketch(view, step, 'Data flow after') : []];
  const isStacked = mayStack && !areLegible(sketches, width);
  return (isStacked ? sketches.map(each => [each]) : [sketches]).flatMap(row => fitSketches(row, width))
    .map(({graph, title, width: share}) => {
      const figure = element('figure', '', element('figcaption', '', title),
        withAttributes(graph, {role: 'img', 'aria-label': title}));
      figure.style.flex = isStacked ? '100%' : `${share}`;
      return figure;
    });
}
