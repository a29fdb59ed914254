install: run `npm install` in the project
detect:
  - files: [eslint.config.js, eslint.config.mjs, eslint.config.cjs, eslint.config.ts, eslint.config.mts, eslint.config.cts]
  - files: [.eslintrc, .eslintrc.js, .eslintrc.cjs, .eslintrc.json, .eslintrc.yml, .eslintrc.yaml]
  - {files: [package.json], containing: '"eslintConfig"\s*:'}
config: [eslint.config.*, .eslintrc*, .eslintignore, eslint-suppressions.json]
includes: '(?:from|require\(|import\(?|extends"?\s*:\s*\[?)\s*["'']?(\.\.?/[^"''\s]+)'
runs: [eslint]
other_use: ^--(inspect-config|suppress|prune-suppressions|stdin)
sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx, .vue, .svelte]}
# No --cache: it misses what a change to one file does to the findings of another.
command: [eslint, --format=json, "--output-file={report}", --no-error-on-unmatched-pattern]
spare: [--no-error-on-unmatched-pattern]
env: [ESLINT_USE_FLAT_CONFIG]
defaults:
  - {args: [--pass-on-unpruned-suppressions], if: eslint-suppressions.json}
targets: [.]
scope: files
found: [1]
format: eslint
each_file: true
seen: report
directives: ['eslint-disable']
formatters: [prettier, biome, oxfmt]
rules:
  command: [eslint, --print-config, "{file}"]
  list: '(?s)"rules": \{(.*)'
  each: '(?m)^ {4}"([^"]+)": \[\s*(?:[12]|"warn"|"error")'
enable:
  script: eslint.cjs
  each: '(?m)^rule (?P<id>\S+) ?(?P<scopes>.*)'
  form: '^@?[a-z][\w/-]*$'
  flags: ['--rule={"{rule}": "error"}']
  exact: true
  settings:
    - files: [eslint.config.js, eslint.config.mjs, eslint.config.cjs, eslint.config.ts, eslint.config.mts, eslint.config.cts]
      format: flat
    - {files: [.eslintrc.js, .eslintrc.cjs], format: eslintrc}
    - {files: [.eslintrc.yaml, .eslintrc.yml], format: yaml, levels: &levels [{rule: ^(.+)$, key: [rules, $1]}], level: error}
    - {files: [.eslintrc.json, .eslintrc], format: json, levels: *levels, level: error}
    - {files: [package.json], containing: '"eslintConfig"\s*:', format: json, under: eslintConfig, levels: *levels, level: error}
marks:
  # ESLint reads this file in the folder where it starts, and a package may have a script that starts it.
  - {place: count, text: eslint-suppressions.json, not_below: {package.json: eslint}}
  - {place: above, text: "// eslint-disable-next-line {rules} -- {note}", separator: ", "}
  - {place: above, text: "{/* eslint-disable-next-line {rules} -- {note} */}", separator: ", ", extensions: [.js, .jsx, .tsx]}
  - {place: first, text: "// eslint-disable-line {rules} -- {note}", separator: ", "}
  - {place: around, text: "/* eslint-disable {rules} -- {note} */", then: "/* eslint-enable {rules} -- {note} */", separator: ", "}
variants:
  # ESLint 9 reads the older kind of config only if told to.
  - when:
      - files: [.eslintrc, .eslintrc.js, .eslintrc.cjs, .eslintrc.json, .eslintrc.yml, .eslintrc.yaml]
      - {files: [package.json], containing: '"eslintConfig"\s*:'}
    except: [{files: [eslint.config.js, eslint.config.mjs, eslint.config.cjs, eslint.config.ts, eslint.config.mts, eslint.config.cts]}]
    env: [ESLINT_USE_FLAT_CONFIG=false]
