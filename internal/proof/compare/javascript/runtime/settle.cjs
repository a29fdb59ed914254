// Follows promises and iterators to their end.
'use strict';
const { clock } = require('./clock.cjs');
const { isIterator } = require('./render.cjs');
const { world } = require('./world.cjs');

const MAX_TIMERS = 100;
const MAX_YIELDS = 60;

/**
 * Fires timers until something is done, or none is left.
 * @param {() => boolean} isDone
 * @param {number} [until]
 */
async function wait(isDone, until = Infinity) {
  for (let fired = 0; fired < MAX_TIMERS; fired++) {
    await clock.flush();
    try {
      if (isDone() || !clock.advance(until)) return;
    } catch (error) {
      world.uncaught.push(error);
    }
  }
}

/**
 * Starts to watch a promise. The function that it returns waits for it.
 * @param {Account} account
 * @param {any} promise
 * @param {string} name
 */
function watch(account, promise, name) {
  const began = clock.elapsed;
  /** @type {(() => Promise<string>) | undefined} */
  let tell;
  const after = () => (clock.elapsed > began ? ` after ${clock.elapsed - began} ms` : '');
  Promise.resolve(promise).then(
    (value, when = after()) => (tell = async () => `resolves to ${await unfold(account, value, name)}${when}`),
    (error, when = after()) => (tell = async () => `rejects with ${account.failure(error)}${when}`),
  );
  return async () => {
    await clock.flush();
    if (!tell && account.receiver)
      world.note('state while pending', `${account.receiverName} is ${account.renderer.render(account.receiver)} while it is pending`);
    await wait(() => tell !== undefined);
    return `a promise that ${tell ? await tell() : 'never settles'}`;
  };
}

/**
 * Tells all of a value, waiting for a promise and using up an iterator.
 * @param {Account} account
 * @param {any} value
 * @param {string} name
 * @param {number} [take] how many items to take before the iterator is closed
 * @returns {Promise<string>}
 */
async function unfold(account, value, name, take = MAX_YIELDS) {
  if (value instanceof Promise) return watch(account, value, name)();
  if (!isIterator(value) || account.renderer.supplied.has(value)) return account.keep(value, name);
  const yielded = [];
  let ending = 'and so on';
  account.yielded = true;
  try {
    while (yielded.length < take) {
      world.note('laziness', 'is asked for an item');
      const next = Symbol.asyncIterator in value ? await settled(value.next()) : value.next();
      if (next.done) {
        ending = next.value === undefined ? '' : `and returns ${account.renderer.render(next.value)}`;
        break;
      }
      yielded.push(account.keep(next.value, `${name}_${yielded.length}`));
    }
    if (yielded.length === take) await settled(value.return?.());
  } catch (error) {
    ending = `and throws ${account.failure(error)}`;
  }
  return `an ${Symbol.asyncIterator in value ? 'async ' : ''}iterator that yields [${yielded.join(', ')}] ${ending}`.trim();
}

/** @param {Promise<IteratorResult<unknown>>} promise */
async function settled(promise) {
  let isDone = false;
  const finish = () => (isDone = true);
  Promise.resolve(promise).then(finish, finish);
  await wait(() => isDone);
  return isDone ? promise : { done: true, value: 'never' };
}

module.exports = { unfold, wait, watch };
