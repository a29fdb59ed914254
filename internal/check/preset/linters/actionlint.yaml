install: run `go install github.com/rhysd/actionlint/cmd/actionlint@latest`
detect: [{files: [.github/actionlint.yaml, .github/actionlint.yml]}]
optional: true
config: [actionlint.yaml, actionlint.yml]
sources: {extensions: [.yml, .yaml]}
command: [actionlint, -oneline, -no-color]
found: [1]
format: lines
rules: {form: '^[a-z][a-z-]*$'}
