install: run `npm install` in the project
runs: [standard, semistandard, ts-standard]
programs: [semistandard, ts-standard]
other_use: ^--stdin
optional: true
sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .tsx]}
command: [standard, --verbose]
fix: [standard, --fix]
found: [1]
format: lines
pattern: '^\s*(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?P<message>.*) \((?P<rule>[\w@/-]+)\)( \((?P<severity>warning)\))?$'
broken: ^null$
kinds: eslint
each_file: true
seen: sources
directives: ['eslint-disable']
rules: {form: '^@?[a-z][\w/-]*$'}
