// For the JavaScript that pawl runs under Node.js. NODE_PATH must lead to the tools of .ci/tools.
const { configs } = require('@eslint/js');
const globals = require('globals');

module.exports = [
  configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 140],
      'no-shadow': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.js', '**/click.cjs'], languageOptions: { sourceType: 'script', globals: globals.browser } },
];
