install: run `npm install` in the project
detect:
  - files: [xo.config.js, xo.config.mjs, xo.config.cjs, xo.config.ts, .xo-config, .xo-config.json, .xo-config.js, .xo-config.cjs]
  - {files: [package.json], containing: '"xo"\s*:\s*[{\[]'}
runs: [xo]
other_use: ^--(open|stdin)
optional: true
config: [xo.config.*, .xo-config*]
sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx]}
command: [xo, --reporter=json]
found: [1]
format: eslint
kinds: eslint
each_file: true
seen: report
directives: ['eslint-disable']
rules: {form: '^@?[a-z][\w/-]*$'}
