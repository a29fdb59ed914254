install: run `pip install flake8`
detect:
  - files: [.flake8]
  - {files: [setup.cfg, tox.ini], containing: '(?m)^\[flake8\]'}
runs: [flake8]
# A project that has moved to ruff often leaves its old section behind.
unless: [ruff]
optional: true
config: [.flake8]
sources: {extensions: [.py]}
command: [flake8, --format=default]
# Not ".", which has the virtualenv, nor each file, which would get past `exclude`.
targets: ["{tops}"]
found: [1]
format: lines
pattern: '^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?P<rule>[A-Z]+\d+):? (?P<message>.*)$'
broken: ^(E999|E902)$
each_file: true
seen: sources
directives: ['(?i)noqa\b']
reveal: [--disable-noqa]
rules: {form: '(?i)^[A-Z]{1,5}\d{1,4}$'}
formatters: [isort, black, ruff-format]
marks:
  - {place: end, text: "# noqa: {rules} - {note}", separator: ", ", joins: '(?i)#\s*noqa:\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*'}
