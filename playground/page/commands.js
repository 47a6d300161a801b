// The files and the options that a state stands for.
export const FILES = {mir: 'input.mir', rules: 'my.rules', after: 'after.mir'};

export const filesOf = state =>
  Object.fromEntries(Object.entries(FILES).map(([field, name]) => [name, state[field]]));

export const targetOptions = ({target}) => target ? ['--triple', target] : [];
export const rulesOptions = ({rules}) => rules.trim() ? ['--rules', FILES.rules] : [];

export const combinerOptions = state =>
  [...targetOptions(state), '--pass', state.pass, ...rulesOptions(state)];

// What the user has typed is never taken for an option.
export const operands = words => words.some(word => word.startsWith('-')) ? ['--', ...words] : words;
