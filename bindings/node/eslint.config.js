// Run from the root of the repository, so that it also covers tests/cts and bench/node.
'use strict';

const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { sourceType: 'commonjs', globals: globals.node },
    rules: {
      eqeqeq: 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'prefer-const': 'error',
      strict: 'error',
    },
  },
  // An empty dictionary uses none of the names that every converter is written with.
  { files: ['**/generated/*'], rules: { 'no-unused-vars': 'off' } },
];
