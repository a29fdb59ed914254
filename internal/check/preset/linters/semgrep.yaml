install: run `pip install semgrep`
detect: [{files: [.semgrep.yml, .semgrep.yaml]}]
optional: true
config: [.semgrep.yml, .semgrep.yaml, .semgrepignore, .semgrep/**]
command: [semgrep, scan, --json, --quiet, --metrics=off, --disable-version-check, --no-rewrite-rule-ids]
env: ["SEMGREP_SETTINGS_FILE={cache}/settings.yml", "SEMGREP_LOG_FILE={cache}/log"]
defaults:
  - {args: [--config=.semgrep.yml], if: .semgrep.yml, unless: '^(--config|-c|-f)\b'}
  - {args: [--config=.semgrep.yaml], if: .semgrep.yaml, unless: '^(--config|-c|-f)\b'}
  - {args: [--config=.semgrep], if: .semgrep, unless: '^(--config|-c|-f)\b'}
targets: [.]
found: [1]
format: semgrep
columns: bytes
each_file: true
seen: report
directives: ['nosem(grep)?\b']
reveal: [--disable-nosem]
formatters: [black, ruff-format, prettier]
