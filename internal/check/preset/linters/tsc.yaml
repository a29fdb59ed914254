aliases: [typescript]
install: run `npm install` in the project, with typescript among its dependencies
detect: [{files: [tsconfig.json]}]
optional: true
types: true
config: [tsconfig.json, tsconfig.*.json, jsconfig.json]
includes: '"extends"\s*:\s*(\[[^\]]*\]|"[^"]*")'
sources: {extensions: [.ts, .mts, .cts, .tsx]}
command: [tsc, --noEmit, --pretty, "false", --listFiles]
found: [1, 2]
format: tsc
# The parser's errors. While there is one, tsc checks no types.
broken: ^TS(1(00[2357]|01[0-2]|034|068|109|110|12[14-9]|13[0-24-9]|14[02-6]|16[01]|17[7-9]|18[015]|19[89]|35[1-3]|38[12]|43[4-9]|44[0-3]|472)|2657|1700[28]|1701[45])$
seen: report
directives: ['@ts-(ignore|expect-error|nocheck)']
formatters: [prettier, biome]
rules: {form: '(?i)^TS\d+$'}
