// Loads the project's compiled modules, anew for each input, so that none finds what another left.
'use strict';
const { createRequire, isBuiltin } = require('node:module');
const { dirname, join } = require('node:path');
const { readFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { compileFunction } = require('node:vm');
const { trace } = require('./trace.cjs');
const { world } = require('./world.cjs');

/** Beyond this much code, what the subject imports stays loaded from one input to the next. */
const MAX_RELOADED = 400_000;

class Modules {
  /** @type {Map<string, Function>} */
  compiled = new Map();
  /** @type {Map<string, {exports: any}>} */
  loaded = new Map();
  /** @type {Map<string, unknown>} */
  packages = new Map();

  /** @param {Order} order */
  constructor(order) {
    this.order = order;
  }

  /** @param {string} [subject] the one module that must be loaded anew, if not all must */
  forget(subject) {
    const size = [...this.loaded.keys()].reduce((sum, name) => sum + (this.order.modules[name]?.code.length ?? 0), 0);
    if (subject && size > MAX_RELOADED) {
      this.loaded.delete(subject);
      return;
    }
    this.loaded.clear();
    trace.scopes.clear();
  }

  /** @param {string} name @returns {any} its exports */
  load(name) {
    const known = this.loaded.get(name);
    if (known) return known.exports;
    const file = join(this.order.root, name);
    const module = { exports: {}, filename: file, id: file };
    this.loaded.set(name, module);
    const require = (/** @type {string} */ wanted) => {
      if (!isBuiltin(wanted)) world.note('import', `${name} imports ${wanted}`);
      return wanted.startsWith('pawl:') ? this.load(wanted.slice('pawl:'.length)) : this.loadPackage(wanted, file);
    };
    require.resolve = (/** @type {string} */ wanted) => createRequire(file).resolve(wanted.replace(/^pawl:/, `${this.order.root}/`));
    const meta = {
      filename: file,
      dirname: dirname(file),
      env: { MODE: 'test', DEV: true },
      get url() {
        return pathToFileURL(file).href;
      },
    };
    try {
      this.compile(name, file).call(module.exports, module.exports, require, module, file, meta.dirname, trace, meta);
    } catch (error) {
      this.loaded.delete(name);
      throw error;
    }
    return module.exports;
  }

  /** @param {string} name @param {string} file */
  compile(name, file) {
    let compiled = this.compiled.get(name);
    if (compiled) return compiled;
    const { code, error } = this.order.modules[name] ?? { code: assetCode(name, file) };
    if (error) throw new Error(`${name}: ${error}`);
    const parameters = ['exports', 'require', 'module', '__filename', '__dirname', '__pawl', '__pawlMeta'];
    // In a function of its own, the module may declare those names itself.
    const body = code.replace(/^("use strict";)?#!.*/, '$1');
    compiled = compileFunction(`${/^\s*"use strict"/.test(body) ? '"use strict";' : ''}return (() => {${body}\n})()`, parameters, {
      filename: file,
    });
    this.compiled.set(name, compiled);
    return compiled;
  }

  /** @param {string} wanted @param {string} file */
  loadPackage(wanted, file) {
    const key = `${dirname(file)} ${wanted}`;
    if (!this.packages.has(key)) {
      this.packages.set(
        key,
        world.aside(() => createRequire(file)(wanted)),
      );
      world.acceptAdditions();
    }
    return this.packages.get(key);
  }

  /** What a callable's path starts from. @param {Callable} callable */
  root({ module, root }) {
    const exports = this.load(module);
    return root ? trace.scopes.get(module)?.names[root]?.() : exports;
  }
}

/**
 * JSON is its content, and a style sheet or a picture its name.
 * @param {string} name
 * @param {string} file
 */
function assetCode(name, file) {
  if (!name.endsWith('.json')) return `module.exports = ${JSON.stringify(name)}`;
  return `module.exports = JSON.parse(${JSON.stringify(readFileSync(file, 'utf8').trim())})`;
}

module.exports = { Modules };
