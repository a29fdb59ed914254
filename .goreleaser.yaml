version: 2
project_name: pawl
before:
  hooks:
    - sh -c 'mkdir -p completions && for shell in bash zsh fish; do go run ./cmd/pawl completion $shell > completions/pawl.$shell || exit; done'
builds:
  - main: ./cmd/pawl
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/pawl/pawl/internal/app.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - formats: [tar.gz]
    name_template: "pawl_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README.md, pawl.schema.json, completions/*, docs/*]
checksum:
  name_template: checksums.txt
