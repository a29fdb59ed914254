install: run `npm install` in the project, with stylelint among its dependencies
detect:
  - files: [.stylelintrc, .stylelintrc.json, .stylelintrc.yml, .stylelintrc.yaml, .stylelintrc.js, .stylelintrc.cjs, .stylelintrc.mjs]
  - files: [stylelint.config.js, stylelint.config.cjs, stylelint.config.mjs, stylelint.config.ts]
  - {files: [package.json], containing: '"stylelint"\s*:\s*\{'}
runs: [stylelint]
optional: true
config: [.stylelintrc*, stylelint.config.*, .stylelintignore]
includes: '(?:from|require\(|extends"?\s*:\s*\[?)\s*["'']?(\.\.?/[^"''\s]+)'
sources: {extensions: [.css, .scss, .less]}
command: [stylelint, --formatter=unix, --allow-empty-input, --no-color]
fix: [stylelint, --fix, --allow-empty-input]
targets: ["{sources}"]
scope: files
found: [2]
stderr: true
format: lines
pattern: '^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?P<message>.*?)(?: \((?P<rule>[^()\s]+)\))? \[(?P<severity>error|warning)\]$'
broken: ^CssSyntaxError$
each_file: true
seen: sources
directives: ['stylelint-disable']
reveal: [--ignore-disables]
rules:
  command: [stylelint, --print-config, "{file}"]
  list: '(?s)"rules": \{(.*)'
  each: '(?m)^ {4}"([^"]+)": \[\s*[^\sn]'
formatters: [prettier]
