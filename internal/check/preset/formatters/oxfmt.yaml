sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx]}
detect: [{files: [.oxfmtrc.json, .oxfmtrc.jsonc]}]
config: [.oxfmtrc.*]
command: [oxfmt]
