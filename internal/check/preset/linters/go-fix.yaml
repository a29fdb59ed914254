aliases: [go]
install: install Go 1.26 or later from https://go.dev/dl
detect: [{files: [go.mod]}]
unless: [golangci-lint]
optional: true
guess: true
module: go.mod
sources: {extensions: [.go]}
command: [go, fix, -json]
targets: [./...]
scope: packages
format: go-analysis
too_old: 'flag provided but not defined: -json'
unloadable: '.*(import cycle not allowed|found packages ).*'
seen: go
explain: [go, tool, fix, help, "{rule}"]
rules: {command: [go, tool, fix, help], list: '(?s)Registered analyzers:(.*?)\n\n\S', each: '(?m)^ {4}(\w+)', bare: true}
