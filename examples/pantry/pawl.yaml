# Without this, pawl would find the golangci-lint config of the repository around the example.
checks:
  - use: go-vet
  - use: go-fix
