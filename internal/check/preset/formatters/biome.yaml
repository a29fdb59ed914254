sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx, .json, .jsonc, .css]}
detect: [{files: [biome.json, biome.jsonc]}]
config: [biome.json, biome.jsonc]
command: [biome, format, --write, --no-errors-on-unmatched]
