aliases: [typescript]
install: run `npm install` in the project, with typescript among its dependencies
detect: [{files: [tsconfig.json]}]
optional: true
types: true
config: [tsconfig.json, tsconfig.*.json, jsconfig.json]
includes: '"extends"\s*:\s*(\[[^\]]*\]|"[^"]*")'
runs: [tsc, tsgo, vue-tsc]
programs: [tsgo, vue-tsc]
other_use: ^(-[bd]|--(build|out|declaration|emitDeclarationOnly|module|target).*)$
each_use: true
sources: {extensions: [.ts, .mts, .cts, .tsx]}
command: [tsc, --noEmit, --pretty, "false", --listFiles]
found: [1, 2]
format: tsc
# The parser's errors. While there is one, tsc checks no types.
broken: ^TS(1(00[2357]|01[0-2]|034|068|109|110|12[14-9]|13[0-24-9]|14[02-6]|16[01]|17[7-9]|18[015]|19[89]|35[1-3]|38[12]|43[4-9]|44[0-3]|472)|2657|1700[28]|1701[45])$
seen: report
directives: ['@ts-(ignore|expect-error|nocheck)']
formatters: [prettier, biome, oxfmt]
rules: {form: '(?i)^TS\d+$'}
variants:
  # Only a build follows references, and a config that has them often names no file itself.
  - when: [{files: [tsconfig.json], containing: '"references"\s*:\s*\[\s*\{'}]
    not_with: ^(-p|--project)\b
    command: [tsc, --build, --force, --pretty, "false", --listFiles]
    writes: true
