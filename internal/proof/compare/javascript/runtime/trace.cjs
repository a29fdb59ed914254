// What instrumented code calls, under the name __pawl.
'use strict';

const MAX_OPERANDS = 6;

/** @type {Record<string, (a: any, b: any) => boolean>} */
const comparisons = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a == b, // eslint-disable-line eqeqeq -- it stands in for the project's own
  '!=': (a, b) => a != b, // eslint-disable-line eqeqeq -- likewise
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
};

/** @param {unknown} value @returns {value is string | number} */
const isOperand = (value) => (typeof value === 'string' && value.length < 200) || Number.isFinite(value);

/** @param {unknown} value */
const isOrdered = (value) => typeof value !== 'object' || value instanceof Date;

/**
 * Whether == takes a text for a number that nobody writes so, as it does " 7", "7e0" or "".
 * @param {unknown} number
 * @param {unknown} text
 */
const isMisspelt = (number, text) => typeof number === 'number' && typeof text === 'string' && text !== String(number);

/** Thrown into code that has had all its turns. */
const ENDLESS = Object.freeze(new RangeError('it does not end'));

class Trace {
  /** @type {Map<number, number>} how often each site was reached */
  sites = new Map();
  /** @type {Set<number>} */
  entered = new Set();
  /** @type {Outcome['operands']} */
  operands = [];
  /** @type {Map<string, {names: Record<string, () => any>, state: string[]}>} */
  scopes = new Map();
  /** @type {WeakSet<object>} the errors that the project made on purpose */
  deliberate = new WeakSet();
  /** How many more calls and rounds of a loop there may be. */
  turns = 0;
  /** Whether a result hung on a quirk of the language that callers hardly count on. */
  quirk = false;
  /** @type {unknown} */
  chosen;

  /** @param {number} turns */
  restart(turns) {
    this.sites = new Map();
    this.entered = new Set();
    this.operands = [];
    this.quirk = false;
    this.turns = turns;
  }

  /** @param {string} module @param {Record<string, () => any>} names @param {string[]} state */
  expose(module, names, state) {
    this.scopes.set(module, { names, state });
  }

  /** @param {number} site @param {unknown} [value] */
  hit(site, value) {
    this.sites.set(site, (this.sites.get(site) ?? 0) + 1);
    return value;
  }

  /** @param {number} site */
  turn(site) {
    if (--this.turns < 0) throw ENDLESS;
    this.hit(site);
  }

  /**
   * The first argument is there to be read in the function's source.
   * @param {number} _callable
   * @param {number} index
   * @param {number} site
   */
  enter(_callable, index, site) {
    if (index >= 0) this.entered.add(index);
    this.turn(site);
  }

  /** @param {number} site @param {unknown} value */
  test(site, value) {
    return this.hit(value ? site : site + 1, value);
  }

  /** @param {number} site @param {unknown} value */
  given(site, value) {
    return this.hit(value === null || value === undefined ? site + 1 : site, value);
  }

  /**
   * Notes an error that is made (site -1) or thrown. One that is only thrown on stays what it was.
   * @param {number} site
   * @param {any} error
   */
  meant(site, error) {
    if (site < 0 && error instanceof Error) this.deliberate.add(error);
    return this.hit(site, error);
  }

  /** @param {number} site @param {any} left @param {string} operator @param {any} right */
  compare(site, left, operator, right) {
    const result = comparisons[operator](left, right);
    let reached = -1;
    if (operator[0] === '=' || operator[0] === '!') reached = result === (operator[0] === '=') ? site + 1 : site;
    else if (isOrdered(left) && isOrdered(right) && (left <= right || left > right))
      reached = site + Number(left >= right) + Number(left > right);
    if (['==', '!='].includes(operator) && reached > site) this.quirk ||= isMisspelt(left, right) || isMisspelt(right, left);
    this.note(reached, left, right);
    this.hit(reached);
    return result;
  }

  /** @param {number} site @param {unknown} left @param {unknown} right */
  note(site, left, right) {
    const isWorthIt = (this.sites.get(site) ?? 0) < MAX_OPERANDS && typeof left === typeof right;
    if (isWorthIt && isOperand(left) && isOperand(right) && this.operands.length < 200) this.operands.push([site, left, right]);
  }

  /**
   * The subject of a switch.
   * @param {number} _site
   * @param {unknown} value
   */
  choose(_site, value) {
    return (this.chosen = value);
  }

  /** @param {number} site @param {unknown} value of a case */
  match(site, value) {
    this.note(site, this.chosen, value);
    return value === this.chosen ? this.hit(site, value) : value;
  }

  /** Whether the runtime raised an error because the code met a value that it is not meant for. @param {any} error */
  isAccident(error) {
    if (error instanceof RangeError) return /call stack|Invalid (string|array) length/.test(error.message);
    return (
      error instanceof Error && (error.constructor === TypeError || error.constructor === ReferenceError) && !this.deliberate.has(error)
    );
  }
}

module.exports = { ENDLESS, trace: new Trace() };
