// Gives each input a folder of its own files. Every operation is done at once, so that its order is certain.
'use strict';
const fs = require('node:fs');
const { dirname, join, relative, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { promisify } = require('node:util');
const { clock } = require('./clock.cjs');
const { EPOCH } = require('./recipes.cjs');
const { world } = require('./world.cjs');

const folder = join(fs.realpathSync(join(__dirname, '..')), `files${process.env.PAWL_LANE ?? ''}`);
const { chdir } = process;
const { existsSync, mkdirSync } = fs;

/** The operations that write, with the arguments that name what they write to. */
const WRITING = new Map(
  Object.entries({
    writeFile: [0],
    appendFile: [0],
    mkdir: [0],
    mkdtemp: [0],
    rm: [0],
    rmdir: [0],
    unlink: [0],
    truncate: [0],
    chmod: [0],
    chown: [0],
    utimes: [0],
    open: [0],
    rename: [0, 1],
    copyFile: [1],
    cp: [1],
    symlink: [1],
    link: [0, 1],
  }),
);

/** @type {Set<number>} */
const opened = new Set();

const files = {
  folder,
  /** Whether the folder may hold anything. */
  used: true,
  /** Whether the input tried to write elsewhere. It is then left out. */
  strayed: false,
  /** @type {Set<string>} the files that were asked for in vain */
  missing: new Set(),

  /** @param {Record<string, Entry>} entries */
  restart(entries) {
    files.missing = new Set();
    files.strayed = false;
    opened.forEach((descriptor) => fs.closeSync(descriptor));
    opened.clear();
    if (files.used) {
      mkdirSync(folder, { recursive: true });
      for (const name of fs.readdirSync(folder)) fs.rmSync(join(folder, name), { recursive: true, force: true });
    }
    files.used = Object.keys(entries).length > 0;
    for (const [name, entry] of Object.entries(entries)) {
      try {
        create(join(folder, name), entry);
      } catch {
        // A variant may ask for a file below a file. Both sides then go without.
      }
    }
  },

  /** @param {string} [place] */
  enter: (place = folder) => chdir(place),

  /** @param {string} [below] @returns {string[]} each file with its content */
  list(below = '') {
    if (!files.used) return [];
    return fs
      .readdirSync(join(folder, below))
      .sort()
      .flatMap((child) => {
        const [name, path] = [join(below, child), join(folder, below, child)];
        const status = fs.lstatSync(path);
        if (status.isDirectory()) return [`${name}/`, ...files.list(name)];
        if (status.isSymbolicLink()) return [`${name} -> ${fs.readlinkSync(path)}`];
        const mode = (status.mode & 0o777).toString(8);
        return [`${name}${mode === '644' ? '' : ` (mode ${mode})`} = ${JSON.stringify(fs.readFileSync(path, 'latin1'))}`];
      });
  },
};

/** @param {string} path @param {Entry} entry */
function create(path, entry) {
  if (!isInside(path)) return;
  mkdirSync(entry === null ? path : dirname(path), { recursive: true });
  if (typeof entry === 'string') fs.writeFileSync(path, entry);
  else if (entry) fs.symlinkSync(entry.link, path);
  fs.lutimesSync(path, EPOCH / 1000, EPOCH / 1000);
}

/** @param {string} path */
const isInside = (path) => resolve(path).startsWith(`${folder}/`);

/** @param {unknown} given */
const pathOf = (given) => (given instanceof URL ? fileURLToPath(given) : Buffer.isBuffer(given) ? String(given) : given);

/** @param {string} name @param {any[]} args */
function guard(name, args) {
  // An invented number must not reach the probe's own descriptors.
  if (typeof args[0] === 'number' && !opened.has(args[0])) throw Object.assign(new Error(`EBADF: ${name}`), { code: 'EBADF' });
  const onlyReads = name === 'open' && [undefined, 'r', 'rs', 0].includes(args[1]);
  for (const at of onlyReads ? [] : (WRITING.get(name) ?? [])) {
    const path = pathOf(args[at]);
    files.used = true;
    if (typeof path !== 'string' || isInside(path)) continue;
    files.strayed = true;
    world.note('write to another place', `tries to ${name} ${JSON.stringify(path)}`);
    throw Object.assign(new Error(`EACCES: permission denied, ${name} '${path}'`), { code: 'EACCES' });
  }
}

/** @param {string} name @param {(...args: any[]) => unknown} real */
function watched(name, real) {
  return (/** @type {any[]} */ ...args) => {
    if (!world.watching) return real(...args);
    if ([1, 2].includes(args[0]) && /^(write|append)/.test(name)) return world.note('output', `prints ${JSON.stringify(String(args[1]))}`);
    guard(name, args);
    const path = pathOf(args[0]);
    if (typeof path === 'string' && isInside(path) && !existsSync(path)) files.missing.add(relative(folder, resolve(path)));
    if (name === 'close') opened.delete(args[0]);
    if (name === 'open') return [...opened.add(/** @type {number} */ (real(...args)))].at(-1);
    if (name !== 'mkdtemp') return world.aside(() => real(...args));
    const made = `${path}${100000 + clock.chance.below(900000)}`;
    mkdirSync(made);
    return made;
  };
}

/** Rebuilds the callback and promise forms of an operation on its synchronous one. @param {string} name */
function replace(name) {
  const real = Reflect.get(fs, `${name}Sync`);
  const now = Object.assign(watched(name, real), real);
  const later = (/** @type {any[]} */ ...args) =>
    new Promise((succeed, fail) => {
      clock.after(() => {
        try {
          succeed(now(...args));
        } catch (error) {
          fail(error);
        }
      });
    });
  const calling = (/** @type {any[]} */ ...args) => {
    const done = typeof args.at(-1) === 'function' ? args.pop() : () => {};
    const more = name === 'read' || name === 'write' ? [args[1]] : [];
    later(...args).then((result) => (name === 'exists' ? done(result) : done(null, result, ...more)), done);
  };
  Reflect.set(fs, `${name}Sync`, now);
  Reflect.set(fs, name, Object.assign(calling, { native: calling }, name === 'exists' ? { [promisify.custom]: later } : {}));
  if (name in fs.promises && name !== 'open' && name !== 'opendir') Reflect.set(fs.promises, name, later);
}

function installFiles() {
  process.umask(0o022);
  Object.keys(fs)
    .filter((name) => `${name}Sync` in fs && name !== 'opendir')
    .forEach(replace);
  fs.promises.open = () => {
    world.cannotSee('it opens a file handle');
    return Promise.reject(new Error('pawl does not let it open a handle'));
  };
}

module.exports = { files, installFiles };
