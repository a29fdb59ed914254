aliases: [vet, go]
install: install Go from https://go.dev/dl
detect: [{files: [go.mod]}]
unless: [golangci-lint]
module: go.mod
runs: [go vet]
other_use: ^-+vettool
sources: {extensions: [.go]}
command: [go, vet, -json]
targets: [./...]
scope: packages
format: go-analysis
# Before Go 1.26 it does.
stderr: true
unloadable: '.*(import cycle not allowed|found packages ).*'
seen: go
explain: [go, tool, vet, help, "{rule}"]
rules: {command: [go, tool, vet, help], list: '(?s)Registered analyzers:(.*?)\n\n\S', each: '(?m)^ {4}(\w+)', bare: true}
