// The hooks that the project's functions call while its tests run. They only write calls down.
// An instance is kept as the calls that made it what it is, which work whatever its fields are on the other side.
'use strict';
const { openSync, readFileSync, writeSync } = require('node:fs');
const { randomUUID } = require('node:crypto');
const { join } = require('node:path');
const { Describer } = require('./describe.cjs');
const { classNamed, outline, own } = require('./recipes.cjs');
const { keepPath, snapshot } = require('./snapshot.cjs');

const MAX_CALLS = 8000;
/** After MAX_ALIKE calls of a function, only those with a new outline are kept. */
const MAX_ALIKE = 100;
const MAX_KEPT = 500;
const MAX_HISTORY = 8;

const folder = join(__dirname, '..');
/** @type {Order} */
const order = JSON.parse(readFileSync(join(folder, 'catalog.json'), 'utf8'));
const { callables, classes, root } = order;
const { stringify } = JSON;
const logName = join(folder, randomUUID());
const callLog = openSync(`${logName}.calls`, 'a');
const classLog = openSync(`${logName}.classes`, 'a');

/** @typedef {{args: Recipe[], places: Map<string, string>}} Given */
/** @type {WeakMap<object, Given & {steps: Step[]}>} */
const histories = new WeakMap();
const tallies = callables.map(() => ({ calls: 0, kept: new Set(), outlines: new Set() }));
const namedClasses = new Set();
let busy = false;

/** The nearest of the project's classes that a value is of. @param {object} value */
function classOf(value) {
  for (let prototype = Object.getPrototypeOf(value); prototype; prototype = Object.getPrototypeOf(prototype)) {
    const name = String(Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value?.name).replace(/^_/, '');
    if (own(classes, name) === undefined) continue;
    if (!namedClasses.has(name)) writeSync(classLog, `${name}\n`);
    namedClasses.add(name);
    return name;
  }
  return '';
}

/** @param {ArrayLike<unknown>} values @returns {Given} */
function describeAll(values) {
  /** @type {Map<string, string>} */
  const places = new Map();
  /** @param {object} value @returns {Recipe | undefined} */
  const instance = (value) => {
    const name = classOf(value);
    const history = histories.get(value);
    history?.places.forEach((real, kept) => places.set(kept, real));
    return name ? { t: 'instance', v: name, items: history?.args ?? [], steps: [...(history?.steps ?? [])] } : undefined;
  };
  const describer = new Describer(instance, (text) => keepPath(text, root, places));
  return { args: Array.from(values, (value) => describer.describe(value)), places };
}

/** Whether the function that called a hook was itself called from its own file. */
function isInnerCall() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {{stack?: NodeJS.CallSite[]}} */
  const holder = {};
  Object.assign(Error, { stackTraceLimit: 3, prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ frames) => frames });
  Error.captureStackTrace(holder, call);
  const [hooked, ...callers] = (holder.stack ?? []).map((frame) => frame.getFileName()).filter(Boolean);
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return hooked === callers[0];
}

/** @param {number} callable @param {Step[]} before @param {Given} given */
function keep(callable, before, { args, places }) {
  const steps = [...before, { id: 0, callable, args }].map((step, id) => ({ ...step, id }));
  const line = stringify({ steps, main: before.length, files: snapshot(places), distance: 0 });
  const { kept, outlines } = tallies[callable];
  const form = outline(line);
  const isWanted = kept.size < MAX_ALIKE ? !kept.has(line) : !outlines.has(form);
  if (!isWanted || kept.size >= MAX_KEPT) return;
  kept.add(line);
  outlines.add(form);
  writeSync(callLog, `${line}\n`);
}

/** @param {number} callable @param {object} receiver @param {Given} given */
function keepMethod(callable, receiver, given) {
  /** @type {Given & {steps: Step[]}} */
  const history = histories.get(receiver) ?? { args: [], places: new Map(), steps: [] };
  histories.set(receiver, history);
  given.places.forEach((real, kept) => history.places.set(kept, real));
  const named = classNamed(order, classOf(receiver), callables[callable].module);
  const making = { id: 0, callable: named >= 0 ? named : callables[callable].class, args: history.args };
  const isInner = isInnerCall();
  // The call that is under way may be the last of the history, and is not over.
  keep(callable, [making, ...history.steps.slice(0, isInner ? -1 : undefined)], { args: given.args, places: history.places });
  const leavesMark = callables[callable].role !== 'getter' && callables[callable].public && !isInner;
  if (leavesMark && history.steps.length < MAX_HISTORY) history.steps.push({ id: 0, callable, args: given.args });
}

/**
 * Called as a function starts.
 * @param {number} callable
 * @param {unknown} receiver
 * @param {ArrayLike<unknown>} values
 */
function call(callable, receiver, values) {
  if (busy || ++tallies[callable].calls > MAX_CALLS) return undefined;
  busy = true;
  try {
    const given = describeAll(values);
    if (typeof receiver === 'object' && receiver) keepMethod(callable, receiver, given);
    else if (callables[callable].class < 0) keep(callable, [], given);
    return given;
  } catch {
    return undefined; // A call that cannot be kept is one seed less, and must not disturb the test.
  } finally {
    busy = false;
  }
}

/**
 * Called as a constructor ends, so that of a subclass has the last word.
 * @param {unknown} instance
 * @param {Given} [given]
 */
function made(instance, given) {
  if (given && typeof instance === 'object' && instance) histories.set(instance, { ...given, steps: [] });
}

module.exports = { call, made };
