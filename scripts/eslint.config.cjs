// lint.sh uses this for all JavaScript.
const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  {
    languageOptions: {globals: globals.browser},
    rules: {
      'eqeqeq': 'error',
      'max-len': ['error', 110],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-var': 'error',
      'prefer-const': ['error', {destructuring: 'all'}],
      'semi': 'error',
    },
  },
  {files: ['playground/site/*.js', '**/*.cjs'], languageOptions: {globals: globals.node}},
];
