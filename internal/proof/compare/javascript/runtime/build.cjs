// Makes the values that recipes stand for. Its functions and iterators report how they are used.
'use strict';
const { compileFunction, runInThisContext } = require('node:vm');
const { clock } = require('./clock.cjs');
const { files } = require('./files.cjs');
const { FOLDER, entriesOf } = require('./recipes.cjs');
const { trace } = require('./trace.cjs');
const { world } = require('./world.cjs');

/** How many milliseconds a slow callback takes. */
const SLOW = 50;

/** @type {Map<string, Function | undefined>} */
const compiled = new Map();

/**
 * Compiles a function from a test, or a method, so that a scope can stand in for the variables that it closed over.
 * @param {string} source
 */
function compile(source) {
  if (compiled.has(source)) return compiled.get(source);
  compiled.set(source, undefined);
  for (const form of [`(${source}\n)`, `Object.values({${source}\n})[0]`]) {
    try {
      if (!compiled.get(source)) compiled.set(source, compileFunction(`with (scope) return ${form}`, ['scope']));
    } catch {
      // The other form may do. If neither does, the function does nothing.
    }
  }
  return compiled.get(source);
}

/**
 * @typedef {object} Stage
 * @property {Renderer} renderer
 * @property {object} self
 * @property {(name: string, args: unknown[], receiver?: unknown) => void} called
 * @property {(name: string, value: unknown) => void} lend notes a value that the code may change
 * @property {(recipe: Recipe, build: (recipe: Recipe) => unknown) => unknown} instance
 */

class Builder {
  /** @type {unknown[]} */
  above = [];

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /** @param {Recipe} recipe @param {string} name @returns {any} */
  build(recipe, name) {
    const value = this.make(recipe, name);
    const { names } = this.stage.renderer;
    if (typeof value === 'object' && value && !names.has(value)) names.set(value, name);
    return value;
  }

  /** @param {Recipe} recipe @param {string} name @returns {unknown} */
  make(recipe, name) {
    const { v, items = [] } = recipe;
    const all = () => items.map((item, i) => this.build(item, `${name}[${i}]`));
    switch (recipe.t) {
      case 'null':
        return null;
      case 'boolean':
        return v;
      case 'string':
        return v.startsWith(FOLDER) ? files.folder + v.slice(FOLDER.length) : v;
      case 'number':
        return Number(v);
      case 'bigint':
        return BigInt(v);
      case 'symbol':
        return Symbol.for(v);
      case 'regexp':
        return runInThisContext(v);
      case 'date':
        return new Date(v ?? NaN);
      case 'buffer':
        return Buffer.from(v, 'latin1');
      case 'bytes':
        return new Uint8Array(Buffer.from(v, 'latin1'));
      case 'url':
        return new URL(v);
      case 'query':
        return new URLSearchParams(v);
      case 'error':
        return this.fill(new Error(v), recipe, name);
      case 'object':
        return this.fill(recipe.mode === 'bare' ? Object.create(null) : {}, recipe, name);
      case 'array':
        return this.fill([], { ...recipe, keys: items.map((_, i) => String(i)) }, name);
      case 'set':
        return new Set(all());
      case 'map':
        return new Map(items.map(({ items: pair = [] }) => [this.make(pair[0], name), this.build(pair[1], `a value of ${name}`)]));
      case 'iterator':
      case 'stream':
        return this.iterator(all(), name, recipe.t === 'stream');
      case 'promise':
        return this.promise(all()[0], recipe.mode);
      case 'function':
        return this.callback(recipe, name);
      case 'instance':
        return this.stage.instance(recipe, (part) => this.build(part, `a part of ${name}`));
      case 'cycle':
        return this.above.at(-v);
      default:
        return undefined;
    }
  }

  /** @param {object} target @param {Recipe} recipe @param {string} name */
  fill(target, recipe, name) {
    this.above.push(target);
    for (const [key, item] of entriesOf(recipe)) {
      const value = this.build(item, Array.isArray(target) ? `${name}[${key}]` : `${name}.${key}`);
      if (key in target) Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
      else Reflect.set(target, key, value);
    }
    this.above.pop();
    return target;
  }

  /** @param {unknown[]} values @param {string} name @param {boolean} isAsync */
  iterator(values, name, isAsync) {
    const iterator = (function* pull() {
      for (const value of values) {
        world.note('call', `takes an item from ${name}`);
        yield value;
      }
    })();
    const made = isAsync
      ? (async function* wait() {
          yield* iterator;
        })()
      : iterator;
    this.stage.renderer.supplied.set(made, name);
    return made;
  }

  /** @param {unknown} value @param {Recipe['mode']} mode */
  promise(value, mode) {
    if (mode !== 'slow' && mode !== 'rejects') return Promise.resolve(value);
    return new Promise((resolve, reject) => void clock.after(() => (mode === 'slow' ? resolve(value) : reject(new Error('failed'))), SLOW));
  }

  /** @param {Recipe} recipe @param {string} name */
  callback({ v, items, mode }, name) {
    const code = v ? this.revive(v) : undefined;
    if (code && /^(class\b|[A-Z]\w+$)/.test(v)) return code;
    const answer = (/** @type {unknown} */ receiver, /** @type {unknown[]} */ args) => {
      if (items) return this.make(items[0], `the result of ${name}`);
      try {
        const result = code?.apply(receiver, args);
        return result instanceof Promise ? result.catch(forgive) : result;
      } catch (error) {
        return forgive(error);
      }
    };
    const { stage } = this;
    const later = this.promise.bind(this);
    /** @this {unknown} @param {unknown[]} args */
    function callback(...args) {
      stage.called(name, args, mode === 'method' || this === stage.self ? this : undefined);
      if (mode === 'throws') throw new Error('failed');
      const result = answer(this, args);
      if (!(result instanceof Promise)) stage.lend(`the result of ${name}`, result);
      if (mode !== 'slow' && mode !== 'rejects') return result;
      // A rejection that the probe holds back is not one that the code left unhandled.
      if (result instanceof Promise) result.catch(() => {});
      return later(result, mode);
    }
    stage.renderer.supplied.set(callback, name);
    return Object.defineProperty(callback, 'length', { value: code?.length ?? 0 });
  }

  /** @param {string} source @returns {Function | undefined} */
  revive(source) {
    const hooks = () => ({ call() {}, made() {} });
    /** @type {Record<string | symbol, unknown>} */
    const variables = { __pawl: hooks, __name: (/** @type {unknown} */ code) => code, [Symbol.unscopables]: undefined };
    const scope = new Proxy(variables, {
      has: (_, name) => !(name in globalThis),
      get: (_, name) => (name in variables ? variables[name] : (variables[name] = this.standIn(String(name)))),
    });
    try {
      return compile(source)?.(scope);
    } catch {
      return undefined;
    }
  }

  /**
   * Stands for a variable that a test's function closed over. Anything can be done with it.
   * @param {string} name
   * @returns {unknown}
   */
  standIn(name) {
    /** @type {Map<string | symbol, unknown>} */
    const members = new Map([
      ['then', undefined],
      ['toJSON', undefined],
    ]);
    members.set(Symbol.toPrimitive, (/** @type {string} */ hint) => (hint === 'string' ? name : 1));
    const standIn = new Proxy(() => {}, {
      get: (_, key) => {
        if (!members.has(key) && typeof key === 'string') members.set(key, this.standIn(`${name}.${key}`));
        return members.get(key);
      },
      set: (_, key, value) => {
        world.note('call', `sets ${name}.${String(key)} to ${this.stage.renderer.render(value)}`);
        return Boolean(members.set(key, value));
      },
      apply: (_target, _receiver, args) => void this.stage.called(name, args),
    });
    this.stage.renderer.supplied.set(standIn, name);
    return standIn;
  }
}

/** A test's function that trips over a stand-in returns nothing. What it throws on purpose goes on. @param {unknown} error */
function forgive(error) {
  if (!trace.isAccident(error)) throw error;
}

module.exports = { Builder, SLOW };
