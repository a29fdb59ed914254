// Time and chance that are the same in every run. Timers fire when the probe says, without any waiting.
'use strict';
const crypto = require('node:crypto');
const timers = require('node:timers');
const promises = require('node:timers/promises');
const { promisify } = require('node:util');
const { Chance } = require('./chance.cjs');
const { EPOCH } = require('./recipes.cjs');

const { setImmediate: reallySoon } = timers;

/** @typedef {{at: number, id: number, fire: () => void, every?: number}} Timer */

const clock = {
  /** Milliseconds since the input began. */
  elapsed: 0,
  /** @type {Timer[]} */
  queue: [],
  lastID: 0,
  /** Whether the time was read or a timer set. */
  used: false,
  chance: new Chance(''),

  /** @param {string} seed */
  restart(seed) {
    Object.assign(clock, { elapsed: 0, queue: [], lastID: 0, used: false, chance: new Chance(seed) });
  },

  /** @param {() => void} fire @param {number} [delay] @param {number} [every] */
  after(fire, delay = 0, every) {
    const id = ++clock.lastID;
    clock.used ||= delay > 0;
    clock.queue.push({ at: clock.elapsed + delay, id, fire, every });
    const timer = { ref: () => timer, unref: () => timer, hasRef: () => true, [Symbol.toPrimitive]: () => id };
    return timer;
  },

  /** Lets all run that needs no timer. @returns {Promise<void>} */
  flush: () => new Promise((resolve) => void reallySoon(resolve)),

  /** Fires the next timer, unless there is none by some time. @param {number} until */
  advance(until) {
    const [timer] = clock.queue.sort((a, b) => a.at - b.at || a.id - b.id);
    if (!timer || timer.at > until) return false;
    clock.elapsed = Math.max(clock.elapsed, timer.at);
    if (timer.every) timer.at += timer.every;
    else clock.queue.shift();
    timer.fire();
    return true;
  },
};

function replaceTimers() {
  const least = (/** @type {unknown} */ delay) => (Number(delay) >= 1 && Number(delay) < 2 ** 31 ? Math.trunc(Number(delay)) : 1);
  const clear = (/** @type {unknown} */ timer) => void (clock.queue = clock.queue.filter(({ id }) => id !== Number(timer)));
  /** @type {Record<string, (...args: any[]) => unknown>} */
  const waiting = {
    setTimeout: (delay, value) => new Promise((resolve) => void clock.after(() => resolve(value), least(delay))),
    setImmediate: (value) => new Promise((resolve) => void clock.after(() => resolve(value))),
  };
  /** @type {Record<string, (...args: any[]) => unknown>} */
  const calling = {
    setTimeout: (fire, delay, ...args) => clock.after(() => fire(...args), least(delay)),
    setInterval: (fire, delay, ...args) => clock.after(() => fire(...args), least(delay), least(delay)),
    setImmediate: (fire, ...args) => clock.after(() => fire(...args)),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
  for (const name of Object.keys(waiting)) Object.assign(calling[name], { [promisify.custom]: waiting[name] });
  Object.assign(promises, waiting);
  Object.assign(timers, calling);
  Object.assign(globalThis, calling);
}

function replaceTime() {
  const elapsed = () => {
    clock.used = true;
    return clock.elapsed;
  };
  const now = () => EPOCH + elapsed();
  Date.now = now;
  globalThis.Date = new Proxy(Date, {
    construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [now()], target),
    apply: (Real) => String(new Real(now())),
  });
  Date.prototype.constructor = Date;
  performance.now = elapsed;
  process.uptime = () => clock.elapsed / 1000;
  /** @param {[number, number]} [since] @returns {[number, number]} */
  const hrtime = (since = [0, 0]) => [Math.floor(clock.elapsed / 1000) - since[0], (clock.elapsed % 1000) * 1e6 - since[1]];
  process.hrtime = Object.assign(hrtime, { bigint: () => BigInt(Math.round(clock.elapsed * 1e6)) });
}

function replaceChance() {
  /** @param {any} view */
  const fill = (view) => {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    bytes.forEach((_, i) => (bytes[i] = clock.chance.below(256)));
    return view;
  };
  const randomUUID = () => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => clock.chance.below(16).toString(16));
  Math.random = () => clock.chance.fraction();
  Object.assign(crypto.webcrypto, { randomUUID, getRandomValues: fill });
  Object.assign(crypto, {
    randomUUID,
    randomFillSync: fill,
    randomInt: (/** @type {number} */ a, /** @type {number} */ b) =>
      b === undefined ? clock.chance.below(a) : a + clock.chance.below(b - a),
    randomBytes: (/** @type {number} */ size, /** @type {Function} */ done) =>
      done ? void clock.after(() => done(null, fill(Buffer.alloc(size)))) : fill(Buffer.alloc(size)),
  });
}

function installClock() {
  replaceTimers();
  replaceTime();
  replaceChance();
}

module.exports = { clock, installClock };
