// Prints each rule that a flat config could turn on. A plugin that is for some files only has those after its rules.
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
 * @param {string} program
 * @param {string} config
 */
async function main(program, config) {
  /** @type {Block[]} */
  const blocks = [await (await import(pathToFileURL(resolve(config)).href)).default].flat(Infinity);
  const lines = [...coreRules(program)];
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
