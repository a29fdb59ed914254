install: run `npm install` in the project, with oxlint among its dependencies
detect: [{files: [.oxlintrc.json, .oxlintrc.jsonc, oxlint.config.ts]}]
runs: [oxlint]
other_use: ^--(rules|lsp)$
optional: true
config: [.oxlintrc.*, oxlint.config.*, .eslintignore]
includes: '"extends"\s*:\s*(\[[^\]]*\])'
sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx, .vue, .svelte, .astro]}
command: [oxlint, --format=json]
fix: [oxlint, --fix]
unsafe_fix: [oxlint, --fix, --fix-suggestions, --fix-dangerously]
targets: [.]
found: [1]
format: oxlint
each_file: true
seen: sources
directives: ['(ox|es)lint-disable']
kinds: eslint
rules:
  command: [oxlint, --print-config]
  list: '(?s)"rules": \{(.*)'
  each: '"([^"]+)": \[?\s*"(?:warn|deny|error)"'
formatters: [oxfmt, prettier, biome]
marks:
  - {place: above, text: "// oxlint-disable-next-line {rules} -- {note}", separator: ", "}
  - {place: first, text: "// oxlint-disable-line {rules} -- {note}", separator: ", "}
  - {place: above, text: "{/* oxlint-disable-next-line {rules} -- {note} */}", separator: ", ", extensions: [.js, .jsx, .tsx]}
