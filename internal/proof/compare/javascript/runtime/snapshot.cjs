// Copies the files that a test's call names, under names that are the same in every run.
'use strict';
const { lstatSync, readFileSync, readdirSync, readlinkSync, realpathSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { isAbsolute, join, normalize } = require('node:path');
const { FOLDER } = require('./recipes.cjs');
const { steadyText } = require('./steady.cjs');

const MAX_FILES = 24;
const MAX_SIZE = 16_000;
const temporary = [...new Set([tmpdir(), realpathSync(tmpdir())])];

/**
 * Returns the name to keep for a text, and notes where its file is.
 * @param {string} text @param {string} root the project's folder @param {Map<string, string>} places real paths by kept name
 */
function keepPath(text, root, places) {
  if (text.length > 300 || !/^[^\0\n]*[/.][^\0\n]*$/.test(text)) return text;
  if (text.startsWith(`${root}/`)) {
    places.set(normalize(text.slice(root.length + 1)), text);
    return FOLDER + text.slice(root.length);
  }
  const folder = temporary.find((name) => text.startsWith(`${name}/`));
  if (folder) {
    // The first name below the temporary folder is the random one.
    const [first, ...rest] = text.slice(folder.length + 1).split('/');
    const kept = `work${/\.\w{1,5}$/.exec(first)?.[0] ?? ''}`;
    places.set(kept, join(folder, first));
    return [FOLDER, kept, ...rest].join('/');
  }
  if (!isAbsolute(text) && /^(\.\/)?\w[\w./-]*$/.test(text) && !text.includes('..')) places.set(normalize(text), text);
  return text;
}

/** @param {Map<string, string>} places @returns {Record<string, Entry> | undefined} */
function snapshot(places) {
  /** @type {Map<string, Entry>} */
  const files = new Map();
  /** @param {string} name @param {string} real */
  const copy = (name, real) => {
    const status = files.size < MAX_FILES && !name.includes('node_modules') ? lstatSync(real, { throwIfNoEntry: false }) : undefined;
    if (status?.isSymbolicLink()) files.set(name, { link: readlinkSync(real) });
    if (status?.isFile() && status.size <= MAX_SIZE) files.set(name, readFileSync(real, 'utf8'));
    if (!status?.isDirectory()) return;
    files.set(name, null);
    for (const child of readdirSync(real).sort()) copy(join(name, child), join(real, child));
  };
  for (const [name, real] of places) copy(name.replace(/\/$/, ''), real);
  return files.size > 0 ? Object.fromEntries(Array.from(files, ([name, entry]) => [steadyText(name), entry])) : undefined;
}

module.exports = { keepPath, snapshot };
