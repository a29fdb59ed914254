install: run `pip install mypy`
detect:
  - files: [mypy.ini, .mypy.ini]
  - {files: [pyproject.toml], containing: '(?m)^\s*\[+\s*tool\.mypy[\].\s]'}
  - {files: [setup.cfg], containing: '(?m)^\[mypy\]'}
unless: [ruff]
optional: true
config: [mypy.ini, .mypy.ini]
sources: {extensions: [.py, .pyi]}
# Its cache takes a file of the same size and second for the same file.
command: [mypy, --output=json, --cache-dir=/dev/null]
targets: [.]
found: [1, 2]
format: mypy
broken: ^syntax$
failed: INTERNAL ERROR
directives: ['type\s*:\s*ignore', 'mypy\s*:']
formatters: [black, ruff-format]
