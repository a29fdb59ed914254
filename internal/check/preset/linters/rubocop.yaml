install: run `bundle install`, or `gem install rubocop`
detect: [{files: [.rubocop.yml]}]
runs: [rubocop]
drops: ^(-[aAxDSEP]|--(parallel|display-.*))$
other_use: ^--(auto-gen-config|regenerate-todo)
optional: true
config: [.rubocop*]
includes: 'inherit_from\s*:\s*(\[[^\]]*\]|(?:\s*-\s.*)+|\S+)'
sources: {extensions: [.rb, .rake, .gemspec, .ru], interpreters: [ruby]}
command: [rubocop, --format=emacs, --display-cop-names, --force-exclusion, --cache=false]
fix: [rubocop, -a, --force-exclusion, --cache=false]
unsafe_fix: [rubocop, -A, --force-exclusion, --cache=false]
targets: [.]
scope: files
found: [1]
format: lines
pattern: '^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?P<severity>[A-Z]): (?:\[\w+\] )?(?P<rule>\w+(?:/\w+)+): (?P<message>.*)$'
broken: ^Lint/Syntax$
each_file: true
failed: An error occurred while
seen: sources
directives: ['rubocop\s*:\s*(disable|todo)']
reveal: [--ignore-disable-comments]
rules: {form: '^\w+(/\w+)+$'}
explain: [rubocop, --show-cops, "{rule}"]
