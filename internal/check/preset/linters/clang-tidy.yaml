install: install the package clang-tidy
detect: [{files: [.clang-tidy]}]
optional: true
config: [.clang-tidy, compile_flags.txt, compile_commands.json]
sources: {extensions: [.c, .cc, .cpp, .cxx]}
command: [clang-tidy, --quiet]
# With --fix alone, one file that does not compile keeps it from fixing any.
fix: [clang-tidy, --quiet, --fix-errors]
# It needs each file's compiler flags, which CMake writes down.
prepare:
  - when: [{files: [CMakeLists.txt]}]
    unless: [{files: [compile_commands.json, compile_flags.txt]}]
    command: [cmake, -S., "-B{cache}", -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, -DFETCHCONTENT_FULLY_DISCONNECTED=ON]
    args: ["-p={cache}"]
targets: ["{sources}"]
found: [1]
format: lines
pattern: '^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?P<severity>warning|error): (?P<message>.*) \[(?P<rule>[^\s,\]]+)[^\s\]]*\]$'
broken: ^clang-diagnostic-error$
each_file: true
failed: Error (parsing|reading configuration)
seen: sources
directives: ['NOLINT']
rules:
  command: [clang-tidy, --list-checks]
  list: '(?s)Enabled checks:(.*)'
  each: '(\S+)'
formatters: [clang-format]
