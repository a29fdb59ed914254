install: run `npm install` in the project, with @biomejs/biome among its dependencies
detect: [{files: [biome.json, biome.jsonc]}]
runs: [biome lint, biome check, biome ci, biome-check, biome-lint, biome-ci]
drops: ^--(formatter|assist|linter|organize-imports|enforce-assist)
optional: true
config: [biome.json, biome.jsonc]
includes: '"extends"\s*:\s*(\[[^\]]*\])'
sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx, .vue, .svelte, .astro, .json, .jsonc, .css]}
command: [biome, lint, --reporter=json, --max-diagnostics=none, --colors=off, --no-errors-on-unmatched]
fix: [biome, lint, --write, --no-errors-on-unmatched]
unsafe_fix: [biome, lint, --write, --unsafe, --no-errors-on-unmatched]
targets: [.]
scope: files
found: [1]
format: biome
broken: ^(parse|lint|deserialize|configuration|(fs|files|internalError)/.*)$
each_file: true
seen: sources
directives: ['biome-ignore']
rules: {form: '^(lint|suppressions)/|^plugin$'}
formatters: [biome, prettier]
enable:
  script: biome.cjs
  each: '(?m)^rule (?P<id>\S+)'
  form: '^lint/\w+/\w+$'
  nested: true
  settings:
    - files: [biome.json, biome.jsonc]
      format: json
      new: "{}\n"
      levels: [{rule: '^lint/(\w+)/(\w+)$', key: [linter, rules, $1, $2]}]
      level: error
      blocked: '(?m)^(\t| {1,4})"linter"\s*:\s*\{[^{}]*"enabled"\s*:\s*false'
marks:
  - {place: above, text: "/* biome-ignore {rules}: {note} */", separator: " ", extensions: [.css]}
  - {place: above, text: &ignore "// biome-ignore {rules}: {note}", separator: " ", extensions: &scripts [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx, .vue, .svelte, .astro, .jsonc]}
  - {place: above, text: "{/* biome-ignore {rules}: {note} */}", separator: " ", extensions: [.js, .jsx, .tsx]}
  - {place: statement, text: *ignore, separator: " ", extensions: *scripts}
  - place: around
    text: "// biome-ignore-start {rules}: {note}"
    then: "// biome-ignore-end {rules}: {note}"
    separator: " "
    extensions: *scripts
