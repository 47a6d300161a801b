// Draws the data flow among a few instructions, top down.

const NODE = {height: 22, character: 7.3, padding: 14, across: 14, down: 20, longestLabel: 30};

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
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
  return node.sources.map((source, index) => {
    const x = node.x + inletOffset(node, index), top = source.y + NODE.height;
    const middle = (top + node.y) / 2;
    return svgElement('path', {
      d: `M${source.x},${top} C${source.x},${middle} ${x},${middle - 6} ${x},${node.y}`,
      'marker-end': 'url(#arrow)',
    });
  });
}

function drawNode(node) {
  const {x, y, width} = node;
  return svgElement('g', {class: node.mark},
    svgElement('title', {}, node.line.text),
    svgElement('rect', {x: x - width / 2, y, width, height: NODE.height, rx: 5}),
    svgElement('text', {x, y: y + NODE.height / 2}, node.label));
}

// `items` are {line, mark}.
export function drawGraph(items, description) {
  const nodes = layOut(items);
  if (!nodes.length) return svgElement('svg', {width: 0, height: 0});
  const left = Math.min(...nodes.map(node => node.x - node.width / 2)) - NODE.across;
  const width = Math.max(...nodes.map(node => node.x + node.width / 2)) + NODE.across - left;
  const height = Math.max(...nodes.map(node => node.y)) + NODE.height + 2;
  const arrow = svgElement('marker',
    {id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: 'auto'},
    svgElement('path', {d: 'M0,0 L6,3 L0,6 z'}));
  return svgElement('svg',
    {width, height, viewBox: `${left} -1 ${width} ${height}`, role: 'img', 'aria-label': description},
    arrow, ...nodes.flatMap(drawEdges), ...nodes.map(drawNode));
}
