aliases: [basedpyright]
install: run `npm install --global pyright`, or `pip install 'pyright[nodejs]'`
detect:
  - files: [pyrightconfig.json]
  - {files: [pyproject.toml], containing: '(?m)^\s*\[+\s*tool\.(based)?pyright[\].\s]'}
runs: [pyright, basedpyright]
programs: [basedpyright]
other_use: ^--(verifytypes|createstub)
optional: true
types: true
config: [pyrightconfig.json]
sources: {extensions: [.py, .pyi]}
command: [pyright, --outputjson]
found: [1]
format: pyright
each_file: true
directives: ['type\s*:\s*ignore', 'pyright\s*:']
rules: {form: '(?i)^report\w+$'}
formatters: [isort, black, ruff-format]
