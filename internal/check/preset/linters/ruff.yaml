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
formatters: [ruff-imports, isort, black, ruff-format]
rules:
  command: [ruff, check, --no-cache, --show-settings, "{file}"]
  list: '(?s)linter\.rules\.enabled = \[(.*?)\]'
  each: '\((\w+)\)'
enable:
  catalog: [ruff, rule, --all, --output-format=json]
  each: '"name": "(?P<alias>[\w-]+)",\s*"code": "(?P<id>\w+)"'
  prefixes: true
  flags: ["--extend-select={rule}"]
  nested: true
  settings:
    - files: [ruff.toml, .ruff.toml]
      format: toml
      new: ""
      lists: &on [lint.extend-select, lint.select, extend-select, select]
      off: &off [lint.ignore, lint.extend-ignore, ignore, extend-ignore]
      all: &all '(?m)^[^#\n]*"ALL"'
    - {files: [pyproject.toml], containing: '(?m)^\s*\[+\s*tool\.ruff[\].\s]', format: toml, under: tool.ruff, lists: *on, off: *off, all: *all}
marks:
  - {place: end, text: &noqa "# noqa: {rules} - {note}", separator: ", ", joins: &joins '(?i)#\s*noqa:\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*'}
  - {place: first, text: *noqa, separator: ", ", joins: *joins}
  # For a line that the formatter would break up. Not "ruff: ignore" above it, which older versions do not read.
  - {place: end, text: *noqa, separator: ", ", joins: *joins, then: "# fmt: skip"}
  - {place: top, text: "# ruff: noqa: {rules} - {note}", separator: ", "}
