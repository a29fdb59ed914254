// Makes recipes from types, and tells whether a recipe is of a type.
'use strict';
const { EPOCH, array, entriesOf, object, own, plain } = require('./recipes.cjs');

const MAX_DEPTH = 4;
/** @type {Shape} */
const ANY = { kind: 'name', name: '' };
/** Types that stand for their first argument, as far as values go. */
const TRANSPARENT = ['Readonly', 'Partial', 'Required', 'NonNullable', 'Pick', 'Omit', 'Awaited', 'DeepReadonly'];

/** @type {Record<string, Recipe['t'][]>} the kinds of recipe that each built-in type takes */
const KINDS = {
  string: ['string'],
  number: ['number'],
  boolean: ['boolean'],
  true: ['boolean'],
  false: ['boolean'],
  bigint: ['bigint'],
  symbol: ['symbol'],
  null: ['null'],
  undefined: ['undefined'],
  void: ['undefined'],
  Array: ['array'],
  ReadonlyArray: ['array'],
  ArrayLike: ['array'],
  Set: ['set'],
  ReadonlySet: ['set'],
  Map: ['map'],
  ReadonlyMap: ['map'],
  Record: ['object'],
  Object: ['object'],
  object: ['object', 'array'],
  Iterable: ['array', 'set', 'iterator'],
  IterableIterator: ['iterator'],
  Iterator: ['iterator'],
  Generator: ['iterator'],
  AsyncIterable: ['stream'],
  Promise: ['promise'],
  PromiseLike: ['promise'],
  Function: ['function'],
  function: ['function'],
  Date: ['date'],
  RegExp: ['regexp'],
  Error: ['error'],
  Buffer: ['buffer'],
  Uint8Array: ['bytes', 'buffer'],
  URL: ['url'],
  URLSearchParams: ['query'],
};

class Shapes {
  /** @type {Map<string, Shape[]>} what each name is used as, by module */
  usages = new Map();

  /** @param {Order} order @param {Chance} chance @param {{strings: string[], numbers: number[]}} constants */
  constructor(order, chance, constants) {
    this.order = order;
    this.chance = chance;
    this.constants = constants;
    /** Whether a value was made since this was reset for which nothing told the type. */
    this.guessed = false;
  }

  /**
   * Lists the alternatives that a type stands for, without names of other types. An empty list is any type.
   * @param {Shape | undefined} shape @param {string} module @param {string[]} [open] the names being looked up @returns {Shape[]}
   */
  options(shape, module, open = []) {
    if (!shape || open.length > 8) return [];
    const { kind, name = '', of = [] } = shape;
    if (kind === 'union') {
      const all = of.map((option) => this.options(option, module, open));
      return all.some((options) => options.length === 0) ? [] : all.flat();
    }
    if (kind === 'both') return merged(of.flatMap((part) => this.options(part, module, open)));
    if (kind === 'usage' && open.length === 0) {
      const key = `${module} ${name}`;
      return this.usages.get(key) ?? this.usages.set(key, this.usedAs(name, module, [name])).get(key) ?? [];
    }
    if (kind === 'usage') return open.includes(name) ? [] : this.usedAs(name, module, [...open, name]);
    if (kind !== 'name') return [shape];
    if (TRANSPARENT.includes(name))
      return this.options(of[0], module, open).map((option) => (name === 'Partial' ? partial(option) : option));
    if (own(KINDS, name) || own(this.order.classes, name) !== undefined) return [shape];
    return open.includes(name) ? [] : this.options(own(this.order.types, name), module, [...open, name]);
  }

  /** @param {string} name @param {string} module @param {string[]} open */
  usedAs(name, module, open) {
    const usages = own(own(this.order.usages, module), name) ?? [];
    const telling = usages.filter(({ kind }) => !['either', 'checked', 'tested', 'printed'].includes(kind));
    let all = telling.flatMap((usage) => this.options(usage, module, open));
    if (all.length === 0) all = usages.flatMap(({ kind, of = [] }) => (kind === 'either' ? of : []));
    if (all.some((shape) => shape.name === 'Array' && shape.of)) all = all.filter((shape) => shape.name !== 'Array' || shape.of);
    if (all.length === 0 && usages.some(({ kind }) => kind === 'printed')) return [{ kind: /** @type {const} */ ('name'), name: 'string' }];
    if (all.length === 0 && usages.some(({ kind }) => kind === 'tested')) return [{ kind: /** @type {const} */ ('name'), name: 'boolean' }];
    return merged(all);
  }

  /**
   * The kinds of value that the code plainly expects under a name.
   * @param {string} name
   * @param {string} module
   */
  kindsAskedFor(name, module) {
    const usages = own(own(this.order.usages, module), name) ?? [];
    return usages.flatMap((usage) =>
      usage.kind === 'object' ? ['object'] : (usage.kind === 'name' && own(KINDS, usage.name ?? '')) || [],
    );
  }

  /**
   * Whether the code asks if there is a value of a name.
   * @param {string} name
   * @param {string} module
   */
  isTested(name, module) {
    return (own(own(this.order.usages, module), name) ?? []).some(({ kind }) => kind === 'tested' || kind === 'checked');
  }

  /** @param {Recipe} recipe @param {Shape | undefined} shape @param {string} module @param {number} [depth] @returns {boolean} */
  fits(recipe, shape, module, depth = 0) {
    const options = this.options(shape, module);
    return options.length === 0 || depth > MAX_DEPTH || options.some((option) => this.fitsOption(recipe, option, module, depth + 1));
  }

  /** @param {Recipe} recipe @param {Shape} option @param {string} module @param {number} depth */
  fitsOption(recipe, option, module, depth) {
    const { kind, name = '', of = [], members = [] } = option;
    const { t, items = [] } = recipe;
    if (t === 'same' || t === 'cycle') return true;
    if (kind === 'literal') return recipe.v === option.value;
    if (kind === 'function') return t === 'function';
    if (kind === 'tuple')
      return t === 'array' && items.length === of.length && items.every((item, i) => this.fits(item, of[i], module, depth));
    if (kind === 'object') {
      const fields = new Map(entriesOf(recipe));
      return (
        t === 'instance' ||
        (t === 'object' &&
          members.every((member) => {
            const field = fields.get(member.name);
            if (!member.name) return items.every((item) => this.fits(item, member.shape, module, depth));
            return ((!field || field.t === 'undefined') && member.optional) || (field && this.fits(field, member.shape, module, depth));
          }))
      );
    }
    if (name === 'true' || name === 'false') return String(recipe.v) === name;
    if (!own(KINDS, name)) return t === 'instance' || t === 'object';
    return KINDS[name].includes(t) && items.every((item, i) => this.fits(item, partOf(option, recipe, i)?.shape, module, depth));
  }

  /**
   * What is known of one part of a value.
   * @param {Recipe} recipe
   * @param {number} at
   * @param {Shape | undefined} shape
   * @param {string} module
   */
  part(recipe, at, shape, module) {
    const options = this.options(shape, module);
    const fitting = options.length > 1 ? options.filter((option) => this.fitsOption(recipe, option, module, 1)) : options;
    return fitting.map((option) => partOf(option, recipe, at)).find(Boolean);
  }

  /** @param {Shape | undefined} shape @param {string} module @param {number} [depth] @returns {Recipe} */
  make(shape, module, depth = 0) {
    const options = this.options(shape, module);
    const isAmbiguous = shape?.kind === 'usage' && new Set(options.map((option) => option.name ?? typeof option.value)).size > 1;
    this.guessed ||= isAmbiguous;
    if (options.length > 0) return this.makeOption(this.chance.pick(options), module, depth);
    // What is declared to be anything may be; of what is not declared, nothing is known.
    this.guessed ||= shape?.kind !== 'name' || !/^(any|unknown|[A-Z])$/.test(shape.name ?? '');
    const names = depth > 1 ? ['string', 'number'] : ['string', 'string', 'number', 'number', 'Record', 'Array', 'boolean'];
    return this.makeOption({ kind: 'name', name: this.chance.pick(names) }, module, depth + 1);
  }

  /** @param {Shape} option @param {string} module @param {number} depth @returns {Recipe} */
  makeOption(option, module, depth) {
    const { kind, name = '', of = [], members = [] } = option;
    const make = (/** @type {Shape | undefined} */ shape) => this.make(shape ?? { kind: 'name', name: 'any' }, module, depth + 1);
    const keys = ['a', 'b', 'c'].slice(0, depth >= MAX_DEPTH ? 0 : this.chance.pick([0, 1, 2, 2, 3]));
    if (kind === 'literal') return plain(option.value);
    if (kind === 'tuple') return array(of.map(make));
    if (kind === 'function') return { t: 'function', items: [of[0] ? this.makeResult(of[0], module, depth) : make(undefined)] };
    if (kind === 'object') {
      const present = members.filter((member) => depth <= MAX_DEPTH && (!member.optional || this.chance.below(depth + 2) === 0));
      return object(present.flatMap((member) => (member.name ? [member.name] : keys).map((key) => entry(key, make(member.shape)))));
    }
    const constructor = own(this.order.classes, name);
    if (!own(KINDS, name) && constructor !== undefined) {
      return { t: 'instance', v: name, items: depth > MAX_DEPTH ? [] : this.makeArguments(this.order.callables[constructor], depth + 1) };
    }
    const t = this.chance.pick(KINDS[name]);
    if (t === 'map') return { t, items: keys.map((key) => array([of[0] ? make(of[0]) : plain(key), make(of[1])])) };
    if (t === 'object') return object(keys.map((key) => entry(key, make(of[1]))));
    if (t === 'promise' || t === 'function') return { t, items: [make(of[0])] };
    if (['array', 'set', 'iterator', 'stream'].includes(t)) return { t, items: keys.map(() => make(of[0])) };
    return this.makeLeaf(t, name);
  }

  /**
   * The result of a callback is no reason to doubt an input.
   * @param {Shape} shape
   * @param {string} module
   * @param {number} depth
   */
  makeResult(shape, module, depth) {
    const { guessed } = this;
    const result = this.make(shape, module, depth + 1);
    this.guessed = guessed;
    return result;
  }

  /** @param {Recipe['t']} t @param {string} name @returns {Recipe} */
  makeLeaf(t, name) {
    const { chance, constants } = this;
    const either = (/** @type {any[]} */ usual, /** @type {any[]} */ found) =>
      chance.pick(found.length > 0 && chance.below(3) === 0 ? found : usual);
    switch (t) {
      case 'string':
      case 'buffer':
      case 'bytes':
      case 'error':
      case 'symbol':
        return { t, v: either(['a', 'b', 'abc', 'Hello world', 'x-1', '42'], constants.strings) };
      case 'number':
        return plain(either([0, 1, 2, 3, 5, 10, 100], constants.numbers));
      case 'boolean':
        return plain(name === 'boolean' ? chance.below(2) === 0 : name === 'true');
      case 'bigint':
        return { t, v: String(chance.below(10)) };
      case 'date':
        return { t, v: EPOCH + (chance.below(800) - 400) * 86_400_000 };
      case 'regexp':
        return { t, v: chance.pick(['/a/', '/\\d+/g', '/[,;]/']) };
      case 'url':
        return { t, v: 'https://example.com/a/b?x=1#top' };
      case 'query':
        return { t, v: 'a=1&b=2' };
      default:
        return { t };
    }
  }

  /** @param {Callable | undefined} callable @param {number} [depth] @returns {Recipe[]} */
  makeArguments(callable, depth = 0) {
    if (!callable) return [this.make(ANY, '', depth)];
    const args = [];
    for (const { shape, optional, rest } of callable.parameters) {
      if (optional && this.chance.below(2) === 0) break;
      const made = this.make(shape, callable.module, depth);
      args.push(...(rest && made.t === 'array' ? (made.items ?? []) : [made]));
    }
    return args;
  }
}

/** @param {string} key @param {Recipe} recipe @returns {[string, Recipe]} */
const entry = (key, recipe) => [key, recipe];

/** @param {Shape} shape @returns {Shape} */
const partial = (shape) => ({ ...shape, members: shape.members?.map((member) => ({ ...member, optional: true })) });

/**
 * Joins the object types of a list into one.
 * @param {Shape[]} shapes
 * @returns {Shape[]}
 */
function merged(shapes) {
  const members = shapes.flatMap((shape) => shape.members ?? []);
  const others = shapes.filter(({ kind }) => kind !== 'object');
  return members.length > 0 ? [{ kind: 'object', members }, ...others] : others;
}

/** @param {Shape} option @param {Recipe} recipe @param {number} at @returns {Omit<Parameter, 'name'> | undefined} */
function partOf({ kind, name, of = [], members = [] }, { t, keys = [] }, at) {
  if (kind === 'object') return members.find((member) => member.name === keys[at]) ?? members.find((member) => !member.name);
  if (t === 'map') return { shape: { kind: 'tuple', of: [of[0] ?? ANY, of[1] ?? ANY] } };
  const shape = kind === 'tuple' ? of[at] : of[name === 'Record' || name === 'Object' ? 1 : 0];
  return shape && { shape };
}

module.exports = { Shapes };
