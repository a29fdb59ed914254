// Prints each of Biome's rules. No command does, but the schema of its config has them.
const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { resolve } = require("node:path");

/**
 * @param {string} program
 * @returns {Record<string, {properties?: object}>}
 */
function definitions(program) {
  const entry = "@biomejs/biome/configuration_schema.json";
  let schema;
  try {
    schema = createRequire(realpathSync(program))(entry);
  } catch {
    schema = createRequire(resolve("_"))(entry); // pnpm's program is a script, and no link.
  }
  return schema.$defs ?? schema.definitions;
}

const all = definitions(process.argv[1]);
for (const group of Object.keys(all.Rules.properties ?? {})) {
  for (const rule of Object.keys(all[group[0].toUpperCase() + group.slice(1)]?.properties ?? {})) {
    if (/[A-Z]/.test(rule)) console.log(`rule lint/${group}/${rule}`);
  }
}
