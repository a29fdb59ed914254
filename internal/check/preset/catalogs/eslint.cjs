// Prints each rule that a flat config could turn on. A plugin that is for some files only has those after its rules.
// For any other config it prints ESLint's own rules, and */* for those of the plugins.
const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

/** @typedef {{files?: unknown[], ignores?: string[], plugins?: Record<string, {rules?: object}>}} Block */

/**
 * @param {string} program
 * @returns {Iterable<string>}
 */
function coreRules(program) {
  const entry = "eslint/use-at-your-own-risk";
  try {
    return createRequire(realpathSync(program))(entry).builtinRules.keys();
  } catch {
    return createRequire(resolve("_"))(entry).builtinRules.keys(); // pnpm's program is a script, and no link.
  }
}

/**
 * @param {string} config
 * @returns {Promise<Block[] | undefined>}
 */
async function flatBlocks(config) {
  try {
    if (/(^|\/)(\.eslintrc|package\.json)/.test(config)) return undefined;
    return [await (await import(pathToFileURL(resolve(config)).href)).default].flat(Infinity);
  } catch {
    return undefined; // Not every Node reads TypeScript.
  }
}

/**
 * @param {string} program
 * @param {string} config
 */
async function main(program, config) {
  const flat = await flatBlocks(config);
  const blocks = flat ?? [];
  const lines = [...coreRules(program), ...(flat ? [] : ["*/*"])];
  for (const name of new Set(blocks.flatMap((block) => Object.keys(block.plugins ?? {})))) {
    const homes = blocks.filter((block) => block.plugins?.[name]);
    // A list within files means "all of these", and its last glob is the narrowest.
    const scopes = homes.map(({ files, ignores }) => ({ files: files?.map((glob) => [glob].flat().at(-1)), ignores }));
    const everywhere = homes.some((block) => !block.files && !block.ignores);
    for (const rule of Object.keys(homes[0].plugins?.[name].rules ?? {})) {
      lines.push(`${name}/${rule} ${everywhere ? "" : JSON.stringify(scopes)}`);
    }
  }
  console.log(lines.map((line) => `rule ${line}`).join("\n"));
}

main(process.argv[1], process.argv[2]);
