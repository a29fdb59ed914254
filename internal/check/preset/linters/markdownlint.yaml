aliases: [markdownlint-cli2, markdownlint-cli]
install: run `npm install --save-dev markdownlint-cli2`
detect:
  - files: [.markdownlint.json, .markdownlint.jsonc, .markdownlint.yaml, .markdownlint.yml, .markdownlintrc]
  - files: &cli2 [.markdownlint-cli2.jsonc, .markdownlint-cli2.yaml, .markdownlint-cli2.cjs, .markdownlint-cli2.mjs]
runs: [markdownlint, markdownlint-cli2, markdownlint-fix]
programs: [markdownlint-cli2]
optional: true
config: [.markdownlint*]
sources: {extensions: [.md, .markdown]}
command: [markdownlint]
fix: [markdownlint, --fix]
targets: ["{sources}"]
scope: files
found: [1]
stderr: true
format: lines
pattern: '^(?P<path>.+?):(?P<line>\d+)(?::(?P<column>\d+))? (?:(?P<severity>error|warning) )?(?P<rule>[\w-]+)\S* (?P<message>.*)$'
seen: sources
directives: ['markdownlint-(disable|capture|configure-file)']
rules: {form: '(?i)^MD\d+$'}
variants:
  - when: [{files: *cli2}]
    command: [markdownlint-cli2]
    fix: [markdownlint-cli2, --fix]
    programs: []
