sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx]}
detect:
  - files: [.oxfmtrc.json, .oxfmtrc.jsonc, oxfmt.config.ts]
  - {files: [package.json], containing: '"oxfmt"\s*:'}
config: [.oxfmtrc.*, oxfmt.config.*]
command: [oxfmt]
