sources: {extensions: [.c, .cc, .cpp, .cxx, .h, .hh, .hpp, .hxx]}
detect: [{files: [.clang-format, _clang-format]}]
config: [.clang-format, _clang-format]
command: [clang-format, -i]
