export const byId = id => document.getElementById(id);

// Children that are strings become text, and false ones are left out.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

// A headline with a mark; `tone` is good, bad or open.
export const verdict = (tone, ...children) =>
  element('p', {className: `pg-verdict ${tone}`}, element('span', {}, ...children));

export const hint = (...children) => element('p', {className: 'pg-hint'}, ...children);

export function commandLine(words) {
  const quote = word => /^[\w%=,.:+/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return element('code', {className: 'pg-command'}, ['mirlab', ...words].map(quote).join(' '));
}

export function fillSelect(select, options, chosen) {
  select.replaceChildren(...options.map(([value, text]) => element('option', {value}, text)));
  select.value = chosen;
}

export function fillList(datalist, values) {
  datalist.replaceChildren(...values.map(value => element('option', {value})));
}
