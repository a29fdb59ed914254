aliases: [typescript]
install: run `npm install` in the project, with typescript among its dependencies
detect: [{files: [tsconfig.json]}]
optional: true
config: [tsconfig.json, tsconfig.*.json, jsconfig.json]
includes: '"extends"\s*:\s*(\[[^\]]*\]|"[^"]*")'
sources: {extensions: [.ts, .mts, .cts, .tsx]}
command: [tsc, --noEmit, --pretty, "false", --listFiles]
found: [1, 2]
format: tsc
# Errors of syntax and of options. While there is one, tsc checks no types.
broken: ^TS(1(00\d|01[0-2]|068|109|11\d|12\d|13\d|14\d|16[01]|185|38[12]|43[4-9]|44[0-3]|472)|1700[28]|17014|1800[23]|5\d\d\d|6046|6053)$
seen: report
directives: ['@ts-(ignore|expect-error|nocheck)']
formatters: [prettier, biome]
