aliases: [golangci]
install: install version 2.1 or later, as https://golangci-lint.run describes
detect: [{files: [.golangci.yml, .golangci.yaml, .golangci.toml, .golangci.json]}]
module: go.mod
config: [.golangci.*, .custom-gcl.*]
runs: [golangci-lint run, golangci-lint-full]
drops: ^--(deadline|skip-.*|exclude.*|disable-all|enable-all|print-.*)
sources: {extensions: [.go]}
command:
  - golangci-lint
  - run
  - --output.json.path={report}
  - --path-mode=abs
  - --path-prefix=
  - --show-stats=false
  - --allow-parallel-runners
  - --issues-exit-code=1
  - --timeout=0
  - --fix=false
  # Each of these hides findings, by default or by the project's config.
  - --max-issues-per-linter=0
  - --max-same-issues=0
  - --uniq-by-line=false
  - --new=false
  - --new-from-rev=
  - --new-from-patch=
  - --new-from-merge-base=
prepare:
  # A config of version 1, in pawl's checkout alone.
  - when: [{files: &configs [.golangci.yml, .golangci.yaml, .golangci.toml, .golangci.json]}]
    unless: [{files: *configs, containing: '(?m)(^|[{,])\s*"?version"?\s*[:=]\s*["'']?2'}]
    command: [golangci-lint, migrate, --skip-validation]
# Its cache records paths, so one that is shared reports on another checkout's files.
env: ["GOLANGCI_LINT_CACHE={cache}"]
targets: [./...]
scope: packages
found: [1]
format: golangci-lint
broken: ^typecheck$
too_old: 'unknown flag: --(output\.json\.path|path-mode)'
failed: Can't run linter|Can't process results
seen: go
directives: ['nolint\b']
formatters: [golangci-lint-fmt]
rules:
  command: [golangci-lint, linters, --color=never]
  list: '(?s)Enabled by your configuration linters:(.*?)(?:Disabled by|\z)'
  each: '(?m)^(\w+)'
  within: {gosec: '(?i)^G\d+$', staticcheck: '(?i)^(SA|ST|QF|S)\d+$'}
enable:
  catalog: [golangci-lint, help, linters, --json]
  each: '\{"name":"(?P<id>\w+)"'
  flags: ["--enable={rule}"]
  settings:
    - files: [.golangci.yml, .golangci.yaml]
      format: yaml
      new: "version: \"2\"\n"
      lists: [linters.enable]
      off: [linters.disable]
      all: &all '(?m)^[^#\n]*(default"?\s*[:=]\s*["'']?all|enable-all"?\s*[:=]\s*true)'
    - {files: [.golangci.toml], format: toml, lists: [linters.enable], off: [linters.disable], all: *all}
    - {files: [.golangci.json], format: json, lists: [linters.enable], off: [linters.disable], all: *all}
marks:
  - {place: first, text: &nolint "//nolint:{rules} // {note}", separator: ",", joins: '// ?nolint:[\w-]+(?:, ?[\w-]+)*'}
  - {place: above, text: *nolint, separator: ","}
  - {place: statement, text: *nolint, separator: ","}
  - {place: function, text: *nolint, separator: ","}
