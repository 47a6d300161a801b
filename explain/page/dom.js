// Text from the input only ever becomes text nodes.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) if (child) made.append(child);
  return made;
}

export function withAttributes(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export const labelled = (made, label) => withAttributes(made, {'aria-label': label, title: label});

export function button(className, onClick, ...children) {
  const made = element('button', className, ...children);
  made.type = 'button';
  made.onclick = onClick;
  return made;
}

export const counted = (count, noun) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const clamp = (value, low, high) => Math.max(Math.min(value, high), low);
