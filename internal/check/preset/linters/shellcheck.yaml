install: install the package shellcheck
detect: [{files: [.shellcheckrc, shellcheckrc]}]
config: [.shellcheckrc, shellcheckrc]
runs: [shellcheck]
by_sources: true
sources: {extensions: [.sh, .bash, .ksh, .dash, .bats], interpreters: [sh, bash, dash, ksh, bats]}
command: [shellcheck, --format=json1]
# Not narrowed: it follows `source` only into files that are named too.
targets: ["{sources}"]
found: [1]
format: shellcheck
broken: ^SC(1009|1072|1073|1070|1088|1089)$
each_file: true
seen: sources
directives: ['shellcheck\s+(disable|source|shell)']
formatters: [shfmt]
rules: {form: '(?i)^SC\d+$'}
