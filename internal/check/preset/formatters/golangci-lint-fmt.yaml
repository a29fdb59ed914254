# Plain gofmt needs no child process; this is for the stricter formatters.
sources: {extensions: [.go]}
detect:
  - files: [.golangci.yml, .golangci.yaml, .golangci.toml, .golangci.json]
    containing: '(?m)^[^#\n]*\b(gofumpt|gci|goimports|golines)\b'
command: [golangci-lint, fmt]
