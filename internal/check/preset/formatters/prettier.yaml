sources: {extensions: [.js, .mjs, .cjs, .jsx, .ts, .mts, .cts, .tsx, .vue, .svelte, .json, .jsonc]}
detect:
  - files: [.prettierrc, .prettierrc.json, .prettierrc.json5, .prettierrc.yml, .prettierrc.yaml, .prettierrc.toml]
  - files: [.prettierrc.js, .prettierrc.cjs, .prettierrc.mjs, prettier.config.js, prettier.config.cjs, prettier.config.mjs, prettier.config.ts]
  - {files: [package.json], containing: '"prettier"\s*:'}
config: [.prettierrc*, prettier.config.*, .prettierignore]
command: [prettier, --write]
