install: run `pip install mypy`
detect:
  - files: [mypy.ini, .mypy.ini]
  - {files: [pyproject.toml], containing: '(?m)^\s*\[+\s*tool\.mypy[\].\s]'}
  - {files: [setup.cfg], containing: '(?m)^\[mypy\]'}
optional: true
types: true
config: [mypy.ini, .mypy.ini]
runs: [mypy]
hook_args: [--ignore-missing-imports, --scripts-are-modules]
target_flags: ^(-[pm]|--package|--module)\b
sources: {extensions: [.py, .pyi]}
command: [mypy, --output=json, "--cache-dir={cache}"]
targets: [.]
own_targets:
  - {files: [mypy.ini, .mypy.ini], containing: '(?m)^(files|packages|modules)\s*='}
  - {files: [pyproject.toml, setup.cfg], containing: '(?m)^\[(tool\.)?mypy\].*\n(([^\[\n].*)?\n)*(files|packages|modules)\s*='}
found: [1, 2]
format: mypy
broken: ^syntax$
failed: INTERNAL ERROR
directives: ['type\s*:\s*ignore', 'mypy\s*:']
formatters: [isort, black, ruff-format]
rules: {form: '^[a-z][a-z-]*$'}
