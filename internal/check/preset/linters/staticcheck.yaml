install: run `go install honnef.co/go/tools/cmd/staticcheck@latest`
detect: [{files: [staticcheck.conf]}]
unless: [golangci-lint]
optional: true
module: go.mod
config: [staticcheck.conf]
runs: [staticcheck]
sources: {extensions: [.go]}
command: [staticcheck, -f=json, -show-ignored]
env: ["STATICCHECK_CACHE={cache}"]
targets: [./...]
scope: packages
found: [1]
format: staticcheck
broken: ^(compile|config)$
seen: go
directives: ['lint:(file-)?ignore\b']
explain: [staticcheck, -explain, "{rule}"]
rules: {form: '(?i)^(SA|ST|QF|S|U)\d+$'}
enable:
  catalog: [staticcheck, -list-checks]
  each: '(?m)^(?P<id>[A-Z]+\d+) '
  nested: true
  settings:
    - {files: [staticcheck.conf], format: toml, new: "", lists: [checks], start: [inherit], ordered: true}
marks:
  - {place: above, text: &ignore "//lint:ignore {rules} {note}", separator: ","}
  - {place: statement, text: *ignore, separator: ","}
