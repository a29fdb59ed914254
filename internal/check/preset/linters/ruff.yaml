install: run `pip install ruff`
detect:
  - files: [ruff.toml, .ruff.toml]
  - {files: [pyproject.toml], containing: '(?m)^\s*\[+\s*tool\.ruff[\].\s]'}
config: [ruff.toml, .ruff.toml]
includes: '(?m)^\s*extend\s*=\s*(\S+)'
runs: [ruff check, ruff-check, ruff]
other_use: ^(format|rule|linter|config|clean|server|analyze|--add-noqa)$
drops: ^-[ne]$
sources: {extensions: [.py, .pyi, .ipynb]}
command: [ruff, check, --output-format=json, --no-fix, --no-fix-only, --no-cache, --force-exclude]
targets: [.]
scope: files
found: [1]
format: ruff
columns: codepoints
broken: ^(invalid-syntax|E999|E902)$
each_file: true
skipped: '(?m)^warning: Failed to lint (.+?): (.*)'
failed: (?i)panicked
seen: list
list: [--show-files]
directives: ['(?i)noqa\b', 'ruff\s*:\s*(disable|ignore|file-ignore)']
reveal: [--ignore-noqa]
explain: [ruff, rule, "{rule}"]
formatters: [ruff-imports, black, ruff-format]
rules:
  command: [ruff, check, --no-cache, --show-settings, "{file}"]
  list: '(?s)linter\.rules\.enabled = \[(.*?)\]'
  each: '\((\w+)\)'
