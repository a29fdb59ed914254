// Small recipes, and the places and times that are the same in every run.
'use strict';

/** Recipes and observations give this name to the folder that holds an input's files. */
const FOLDER = '/tmp/files';
/** When every input starts. */
const EPOCH = Date.UTC(2024, 1, 29, 12, 30, 45);

/** @param {string | number | boolean | null | undefined} value @returns {Recipe} */
function plain(value) {
  if (value === undefined) return { t: 'undefined' };
  if (value === null) return { t: 'null' };
  if (typeof value === 'number') return { t: 'number', v: Number.isFinite(value) ? value + 0 : String(value) };
  return { t: typeof value === 'string' ? 'string' : 'boolean', v: value };
}

/** @param {Recipe[]} items @returns {Recipe} */
const array = (items) => ({ t: 'array', items });

/** @param {[string, Recipe][]} entries @returns {Recipe} */
function object(entries) {
  const unique = new Map(entries);
  return { t: 'object', keys: [...unique.keys()], items: [...unique.values()] };
}

/** @param {Recipe} recipe @returns {[string, Recipe][]} */
const entriesOf = ({ keys = [], items = [] }) => keys.map((key, i) => [key, items[i]]);

/** @param {Recipe} recipe */
const isNullish = ({ t }) => t === 'undefined' || t === 'null';

/** @template T @param {T[]} list @param {number} at @param {number} drop @param {T[]} added */
const spliced = (list, at, drop, ...added) => [...list.slice(0, at), ...added, ...list.slice(at + drop)];

/**
 * Looks up a name that may be "constructor".
 * @template T
 * @param {Record<string, T> | undefined} table
 * @param {string} name
 */
const own = (table, name) => (table && Object.hasOwn(table, name) ? table[name] : undefined);

/**
 * The constructor of a class, or -1. Of two with one name, it is that of a module.
 * @param {Order} order
 * @param {string} name
 * @param {string} module
 */
function classNamed({ callables, classes }, name, module) {
  const near = callables.findIndex((one) => one.role === 'constructor' && one.module === module && one.name === name);
  return near >= 0 ? near : (own(classes, name) ?? -1);
}

/** What is left of an input's JSON without its texts and numbers. @param {string} json */
const outline = (json) => json.replace(/"v":("(?:[^"\\]|\\.)*"|[-+\d.e]+)/g, '');

module.exports = { outline, EPOCH, FOLDER, array, classNamed, entriesOf, isNullish, object, own, plain, spliced };
