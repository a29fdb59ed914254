// Prints each rule that a config could turn on. A plugin that is for some files only has those after its rules.
// If the config cannot be loaded, it prints ESLint's own rules, and */* for those of the plugins.
const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

const internals = "eslint/use-at-your-own-risk";

/** @typedef {{files?: unknown[], ignores?: string[], plugins?: Record<string, {rules?: object}>}} Block */

/**
 * @param {string} program
 * @param {string} entry
 * @returns {any}
 */
function load(program, entry) {
  try {
    return createRequire(realpathSync(program))(entry);
  } catch {
    return createRequire(resolve("_"))(entry); // pnpm's program is a script, and no link.
  }
}

/**
 * Returns one block with the plugins that a config of the older kind loads for the usual kinds of file.
 * @param {string} program
 * @returns {Promise<Block[]>}
 */
async function olderBlocks(program) {
  const eslint = new (load(program, internals).LegacyESLint ?? load(program, "eslint").ESLint)();
  /** @type {Block["plugins"]} */
  const plugins = {};
  for (const file of ["a.js", "a.jsx", "a.ts", "a.tsx", "a.vue", "a.test.js", "a.test.ts"]) {
    for (const name of (await eslint.calculateConfigForFile(`src/${file}`)).plugins) {
      const [, scope, rest] = name.match(/^(@[^/]+)?\/?(.*)$/);
      plugins[name] = load(program, `${scope ? `${scope}/` : ""}eslint-plugin${rest ? `-${rest}` : ""}`);
    }
  }
  return [{ plugins }];
}

/**
 * @param {string} program
 * @param {string} config
 * @returns {Promise<Block[] | undefined>}
 */
async function blocksOf(program, config) {
  try {
    if (/(^|\/)(\.eslintrc|package\.json)/.test(config)) return await olderBlocks(program);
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
  const loaded = await blocksOf(program, config);
  const blocks = loaded ?? [];
  const lines = [...load(program, internals).builtinRules.keys(), ...(loaded ? [] : ["*/*"])];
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
