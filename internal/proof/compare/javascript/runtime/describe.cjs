// Writes down a test's value as a recipe. It runs no getter or callback, and the value may be of another realm.
'use strict';
const { types } = require('node:util');
const { array, object, plain } = require('./recipes.cjs');
const { steady, steadyText } = require('./steady.cjs');

const MAX_PARTS = 400;
const MAX_DEPTH = 8;
const MAX_TEXT = 4000;
const MAX_SOURCE = 1200;
const MAX_METHODS = 20;

class Describer {
  /**
   * @param {(value: object) => Recipe | undefined} instance gives the recipe of an instance of the project's classes
   * @param {(text: string) => string} path gives the name to keep for a text that may name a file
   */
  constructor(instance, path) {
    this.instance = instance;
    this.path = path;
    this.left = MAX_PARTS;
    /** @type {object[]} */
    this.above = [];
  }

  /** @param {any} value @returns {Recipe} */
  describe(value) {
    if (--this.left < 0) throw new RangeError('too large to keep');
    switch (typeof value) {
      case 'string':
        return plain(steadyText(this.path(value.slice(0, MAX_TEXT))));
      case 'number':
        return plain(steady(value));
      case 'bigint':
        return { t: 'bigint', v: String(value) };
      case 'symbol':
        return { t: 'symbol', v: value.description ?? '' };
      case 'function':
        return describeFunction(value);
      case 'object':
        break;
      default:
        return plain(value);
    }
    if (value === null) return plain(null);
    if (this.above.includes(value)) return { t: 'cycle', v: this.above.length - this.above.indexOf(value) };
    if (this.above.length > MAX_DEPTH || types.isProxy(value)) return object([]);
    this.above.push(value);
    const recipe = this.instance(value) ?? describeLeaf(value) ?? this.describeParts(value);
    this.above.pop();
    return recipe;
  }

  /** @param {any} value @returns {Recipe} */
  describeParts(value) {
    const all = (/** @type {Iterable<unknown>} */ items) => Array.from(items, (item) => this.describe(item));
    if (Array.isArray(value)) return array(all(Array.prototype.values.call(value)));
    if (types.isSet(value)) return { t: 'set', items: all(Set.prototype.values.call(value)) };
    if (types.isMap(value)) return { t: 'map', items: Array.from(Map.prototype.entries.call(value), (pair) => array(all(pair))) };
    const prototype = Object.getPrototypeOf(value);
    const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([, field]) => field.enumerable && 'value' in field);
    // Of a class that is not the project's, the methods come along as functions.
    const isInstance = prototype && Object.getPrototypeOf(prototype);
    const methods = Object.entries(isInstance ? Object.getOwnPropertyDescriptors(prototype) : {}).filter(
      ([name, field]) => name !== 'constructor' && typeof field.value === 'function',
    );
    const recipe = object([...methods.slice(0, MAX_METHODS), ...fields].map(([name, field]) => [name, this.describe(field.value)]));
    return prototype ? recipe : { ...recipe, mode: 'bare' };
  }
}

/** @param {any} value @returns {Recipe} */
function describeFunction(value) {
  const mocked = typeof value.getMockImplementation === 'function' ? value.getMockImplementation() : value;
  const source = typeof mocked === 'function' ? Function.prototype.toString.call(mocked) : '';
  if (source.includes('[native code]')) return /^[A-Z]\w+$|^parse/.test(value.name) ? { t: 'function', v: value.name } : { t: 'function' };
  return source && source.length < MAX_SOURCE ? { t: 'function', v: source } : { t: 'function' };
}

/**
 * What cannot be read without using it up gets content of its own.
 * @param {any} value
 * @returns {Recipe | undefined}
 */
function describeLeaf(value) {
  const letters = [plain('a'), plain('b')];
  if (types.isRegExp(value)) return { t: 'regexp', v: `/${value.source}/${value.flags}` };
  if (types.isDate(value)) return { t: 'date', v: steady(Date.prototype.getTime.call(value)) };
  if (types.isUint8Array(value)) {
    return { t: Buffer.isBuffer(value) ? 'buffer' : 'bytes', v: Buffer.from(value.subarray(0, MAX_TEXT)).toString('latin1') };
  }
  if (types.isNativeError(value)) {
    const fields = Object.entries(value).filter(([, field]) => typeof field === 'string' || typeof field === 'number');
    return { ...object(fields.map(([name, field]) => [name, plain(field)])), t: 'error', v: String(value.message) };
  }
  if (types.isPromise(value)) return { t: 'promise', items: [plain('a')] };
  if (Symbol.asyncIterator in value) return { t: 'stream', items: letters };
  if (types.isGeneratorObject(value) || types.isMapIterator(value) || types.isSetIterator(value)) return { t: 'iterator', items: letters };
  const tag = value[Symbol.toStringTag];
  if (tag === 'URL' || tag === 'URLSearchParams') return { t: tag === 'URL' ? 'url' : 'query', v: String(value) };
  return undefined;
}

module.exports = { Describer };
