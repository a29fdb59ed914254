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
enable:
  catalog: [shellcheck, --list-optional]
  each: '(?m)^name: +(?P<id>\S+)'
  reports:
    add-default-case: [SC2249]
    avoid-negated-conditions: [SC2236, SC2237, SC2335]
    avoid-nullary-conditions: [SC2243, SC2244]
    check-extra-masked-returns: [SC2312]
    check-set-e-suppressed: [SC2310, SC2311]
    check-unassigned-uppercase: [SC2154]
    deprecate-which: [SC2230]
    quote-safe-variables: [SC2248]
    require-double-brackets: [SC2292]
    require-variable-braces: [SC2250]
    useless-use-of-cat: [SC2002]
  shared: [SC2154]
  standard: '^SC(1[01]|2[0-3]|30)\d\d$'
  flags: ["--enable={rule}"]
  nested: true
  settings:
    - {files: [.shellcheckrc, shellcheckrc], format: rc, new: "", lists: [enable], off: [disable]}
marks:
  - {place: statement, text: "# shellcheck disable={rules} # {note}", separator: ","}
