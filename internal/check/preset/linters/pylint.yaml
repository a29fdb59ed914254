install: run `pip install pylint`
detect:
  - files: [.pylintrc, pylintrc, .pylintrc.toml, pylintrc.toml]
  - {files: [pyproject.toml, setup.cfg, tox.ini], containing: '(?m)^\[(tool\.)?pylint[\].]'}
runs: [pylint]
drops: ^(-[rsj]\w*|--(jobs|fail-under|fail-on).*)$
optional: true
config: [.pylintrc*, pylintrc*]
sources: {extensions: [.py]}
command:
  - pylint
  - --output-format=text
  - "--msg-template={path}:{line}:{column}: {category}: {symbol}: {msg}"
  - --exit-zero
  - --score=n
  - --reports=n
  - --persistent=n
env: ["PYLINTHOME={cache}"]
targets: ["{sources}"]
format: lines
pattern: '^(?P<path>[^:]*[./][^:]*):(?P<line>\d+):(?P<column>\d+): (?P<severity>[a-z]+): (?P<rule>[a-z\d-]+): (?P<message>.*)$'
broken: ^(syntax-error|fatal|astroid-error|parse-error|config-parse-error)$
each_file: true
seen: sources
directives: ['pylint\s*:\s*(disable|skip-file)']
rules:
  command: [pylint, --list-msgs-enabled]
  list: '(?s)Enabled messages:(.*?)(?:Disabled messages|\z)'
  each: '(?m)^ +([a-z\d-]+) \('
formatters: [isort, black, ruff-format]
