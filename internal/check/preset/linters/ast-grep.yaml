aliases: [sg]
install: run `npm install --global @ast-grep/cli`
detect: [{files: [sgconfig.yml]}]
optional: true
config: [sgconfig.yml]
includes: '(?:ruleDirs|utilDirs)\s*:\s*(\[[^\]]*\]|(?:\s*-\s.*)+)'
command: [ast-grep, scan, --json=compact]
targets: [.]
found: [1]
format: ast-grep
directives: ['ast-grep-ignore']
formatters: [black, ruff-format, prettier, rustfmt]
