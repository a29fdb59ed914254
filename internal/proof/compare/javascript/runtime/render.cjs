// Writes values as text, so that two sides can be compared and a person can read them.
'use strict';
const { types } = require('node:util');
const { trace } = require('./trace.cjs');
const { world } = require('./world.cjs');

const MAX_PARTS = 20_000;
const MAX_DEPTH = 200;
const PRIVATE = Symbol.for('pawl.private');

/** @param {string | symbol} key */
const renderKey = (key) => (typeof key === 'symbol' ? `[${String(key)}]` : /^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key));

/** @param {Function} code */
const sourceOf = (code) => Function.prototype.toString.call(code);

/** @param {any} value */
const isIterator = (value) =>
  typeof value === 'object' && typeof value?.next === 'function' && (Symbol.iterator in value || Symbol.asyncIterator in value);

/** Renders the values of one input, and remembers which it has met. */
class Renderer {
  /** @type {Map<object, string>} objects whose identity matters: the arguments, and earlier results */
  names = new Map();
  /** @type {Map<object, string>} the functions and iterators that the input supplied */
  supplied = new Map();
  /** @type {string[]} what callers may never notice */
  faint = [];
  /** @type {string[]} */
  keyOrders = [];
  /** @type {Set<any>} promises and iterators within values, to be looked into later */
  deferred = new Set();
  /** @type {Map<Function, string[]>} functions that the code handed out, with the path to each */
  handles = new Map();
  /** @type {object[]} */
  above = [];
  /** @type {object[]} the objects in the last value */
  met = [];
  left = 0;
  isStrict = true;
  /** Whether a value was too large to be told whole. */
  isCut = false;

  /** @param {Record<string, boolean>} hidden the names of private properties */
  constructor(hidden) {
    this.hidden = hidden;
  }

  /**
   * @param {unknown} value
   * @param {{from?: string, aliases?: boolean, limit?: number}} [options] from names the value, if its functions may be called;
   *   aliases marks the objects that are known by a name; within a limit, to be cut short is no fault
   */
  render(value, { from, aliases = false, limit } = {}) {
    // A getter may call back, and so render something itself.
    const outer = { left: this.left, above: this.above, isStrict: this.isStrict };
    Object.assign(this, { left: limit ?? MAX_PARTS, above: [], met: [], isStrict: !limit });
    const text = this.part(value, from ? [from] : undefined, aliases);
    this.isCut ||= this.left < 0 && !limit;
    trace.turns -= text.length >> 6;
    Object.assign(this, outer);
    return text;
  }

  /** @param {any} value @param {string[] | undefined} path @param {boolean} aliases @returns {string} */
  part(value, path, aliases) {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'bigint') return `${value}n`;
    if (value === null || (typeof value !== 'object' && typeof value !== 'function')) return String(value);
    const supplied = this.supplied.get(value);
    if (supplied) return supplied;
    if (this.above.includes(value)) return `[circular ${this.above.length - this.above.indexOf(value)}]`;
    if (this.above.length > MAX_DEPTH) this.left = 0;
    if (--this.left < 0) return '…';
    const name = aliases && !Object.isFrozen(value) ? this.names.get(value) : undefined;
    this.above.push(value);
    if (typeof value === 'object') this.met.push(value);
    const text = this.content(value, path, aliases && !name);
    this.above.pop();
    return name ? `${text} (the same object as ${name})` : text;
  }

  /** @param {any} value @param {string[] | undefined} path @param {boolean} aliases */
  content(value, path, aliases) {
    const child = (/** @type {unknown} */ item, /** @type {unknown} */ key) =>
      this.part(item, path && typeof key === 'string' && path.length < 5 ? [...path, key] : undefined, aliases);
    if (value === globalThis || value === process) return 'globalThis';
    if (typeof value === 'function') return this.code(value, path) + this.fields(value, child, ' ');
    if (Array.isArray(value)) return this.list(value, child);
    if (types.isNativeError(value)) return this.error(value, child);
    if (types.isDate(value)) return `new Date(${JSON.stringify(value)})`;
    if (types.isRegExp(value)) return String(value);
    if (types.isBoxedPrimitive(value)) return `Object(${child(value.valueOf(), 0)})`;
    const prototype = Object.getPrototypeOf(value);
    const kind = prototype === Object.prototype ? '' : `${prototype?.constructor?.name ?? '[no prototype]'} `;
    if (types.isAnyArrayBuffer(value)) return `${kind}${JSON.stringify(Buffer.from(value).toString('latin1'))}`;
    if (ArrayBuffer.isView(value))
      return kind + JSON.stringify(Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1'));
    if (value instanceof URL || value instanceof URLSearchParams) return kind + JSON.stringify(String(value));
    if (types.isMap(value) || types.isSet(value)) return `${kind}[${[...value].map(child).join(', ')}]${this.fields(value, child, ' ')}`;
    if (types.isPromise(value) || isIterator(value)) {
      this.deferred.add(value);
      return types.isPromise(value) ? 'a promise' : 'an iterator';
    }
    const fields = this.fields(value, child, '');
    if (typeof value[PRIVATE] === 'function') this.faint.push(this.part(value[PRIVATE](), undefined, aliases));
    // An instance of a class from elsewhere may keep all that matters where nothing can read it.
    if (kind && !fields && this.isStrict && isSealedOff(value, prototype))
      world.cannotSee(`it works on a ${kind.trim()}, which pawl cannot look into`);
    return kind + (fields || '{}');
  }

  /** @param {Function} code @param {string[] | undefined} path */
  code(code, path) {
    const isOwn = sourceOf(code).includes('__pawl.');
    if (path && isOwn && !this.handles.has(code)) this.handles.set(code, path);
    // A closure is known by what it does when it is called, and any other function by its name.
    const isTopLevel = [...trace.scopes.values()].some(({ names }) => Object.hasOwn(names, code.name) && read(names, code.name)() === code);
    if (isTopLevel || !isOwn) this.faint.push(code.name);
    return '[function]';
  }

  /** @param {any[]} list @param {(item: unknown, key: unknown) => string} child */
  list(list, child) {
    const keys = Object.keys(list);
    const isDense = keys.length === list.length && (keys.length === 0 || keys.at(-1) === String(list.length - 1));
    if (!isDense) return `Array(${list.length})${this.fields(list, child, ' ')}`;
    if (Object.isFrozen(list)) this.faint.push('frozen');
    return `[${keys.map((key) => child(list[Number(key)], key)).join(', ')}]`;
  }

  /** @param {Error} error @param {(item: unknown, key: unknown) => string} child */
  error(error, child) {
    if (trace.isAccident(error)) return `a ${error.name}`;
    const more = ['cause', 'errors'].filter((key) => Object.hasOwn(error, key));
    return `${error.constructor?.name}(${JSON.stringify(error.message)})${this.fields(error, child, ' ', more)}`;
  }

  /**
   * Renders properties in order of their names, with the getters of the project's classes.
   * @param {any} value @param {(item: unknown, key: unknown) => string} child @param {string} lead @param {string[]} [more]
   */
  fields(value, child, lead, more = []) {
    const keys = Object.keys(value);
    const prototype = Object.getPrototypeOf(value);
    const isInstance = prototype !== null && prototype !== Object.prototype;
    if (keys.length > 1 && !isInstance && !value.__esModule) this.keyOrders.push(keys.join());
    if (Object.isFrozen(value)) this.faint.push('frozen');
    const symbols = Object.getOwnPropertySymbols(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
    const shown = [];
    for (const key of [...(isInstance ? [...new Set([...keys, ...more, ...gettersOf(prototype)])] : keys).sort(), ...symbols]) {
      const isHidden = isInstance && (typeof key === 'symbol' || key.startsWith('_') || Object.hasOwn(this.hidden, key));
      if (isHidden) this.faint.push(child(read(value, key), 0));
      else shown.push(`${renderKey(key)}: ${child(read(value, key), key)}`);
    }
    return shown.length > 0 ? `${lead}{ ${shown.join(', ')} }` : '';
  }
}

/** @param {any} value @param {string | symbol} key */
function read(value, key) {
  try {
    return value[key];
  } catch (error) {
    return error;
  }
}

/** @param {object} value @param {any} prototype */
function isSealedOff(value, prototype) {
  const maker = prototype?.constructor;
  if (typeof maker !== 'function' || maker === Object || Reflect.ownKeys(value).length > 0) return false;
  return (
    !types.isWeakMap(value) && !types.isWeakSet(value) && !sourceOf(maker).includes('__pawl.') && /#|native code/.test(sourceOf(maker))
  );
}

/** @param {object | null} prototype @returns {string[]} */
function gettersOf(prototype) {
  if (prototype === null || prototype === Object.prototype || prototype === Function.prototype || prototype === Array.prototype) return [];
  const getters = Object.getOwnPropertyNames(prototype).filter((key) => {
    const get = Object.getOwnPropertyDescriptor(prototype, key)?.get;
    return get && sourceOf(get).includes('__pawl.');
  });
  return [...getters, ...gettersOf(Object.getPrototypeOf(prototype))];
}

module.exports = { Renderer, isIterator, renderKey, sourceOf };
