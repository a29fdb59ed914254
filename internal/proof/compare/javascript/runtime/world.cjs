// Watches what code does to its process, and refuses what the probe could not see.
'use strict';
const { createHook } = require('node:async_hooks');
const { EventEmitter } = require('node:events');
const { Stream } = require('node:stream');
const { clock } = require('./clock.cjs');

/** Thrown to unwind code that ends the process. */
class Exit extends Error {}

const MAX_ARRAY = 2_000_000;
const environment = { ...process.env };
const SHARED = { Object: Object.prototype, Array: Array.prototype, String: String.prototype, globalThis };

const world = {
  /** Whether the project's code is what runs. */
  watching: false,
  /** @type {Observation[]} what happened, in order */
  events: [],
  /** @type {unknown[]} errors that nothing caught */
  uncaught: [],
  blind: '',
  /** @type {Set<string>} the environment variables that were read */
  variables: new Set(),

  /** @type {(value: unknown) => string} */
  render: String,

  /** @param {Record<string, string>} env @param {(value: unknown) => string} render */
  restart(env, render) {
    Object.assign(world, { render, events: [], uncaught: [], blind: '', variables: new Set() });
    process.env = watchedEnvironment(env);
  },

  /** @param {string} aspect @param {string} text */
  note(aspect, text) {
    if (world.watching) world.events.push({ aspect, text: clock.elapsed ? `${text} after ${clock.elapsed} ms` : text });
  },

  /** @param {string} why */
  cannotSee(why) {
    if (world.watching) world.blind ||= why;
  },

  /**
   * Does something that is none of the input's doing, as loading a package is.
   * @template T
   * @param {() => T} work
   */
  aside(work) {
    const [watching, state, queue, lastID] = [world.watching, clock.chance.state, [...clock.queue], clock.lastID];
    world.watching = false;
    try {
      return work();
    } finally {
      [world.watching, clock.chance.state, clock.queue, clock.lastID] = [watching, state, queue, lastID];
    }
  },

  /** Takes away what was added to the globals and the built-in prototypes, and returns it. */
  takeAdditions() {
    /** @type {[string, unknown][]} */
    const additions = [];
    for (const [name, holder] of Object.entries(SHARED)) {
      for (const key of Object.keys(holder).filter((one) => !known.has(`${name}.${one}`))) {
        additions.push([`${name}.${key}`, Reflect.get(holder, key)]);
        Reflect.deleteProperty(holder, key);
      }
    }
    return additions;
  },

  /** Accepts the globals as they are, as a package that has just loaded may need its own. */
  acceptAdditions() {
    for (const [name, holder] of Object.entries(SHARED)) Object.keys(holder).forEach((key) => known.add(`${name}.${key}`));
  },
};

const known = new Set();

/** @param {Record<string, string>} more */
function watchedEnvironment(more) {
  const copy = Object.setPrototypeOf({ ...more }, environment);
  return new Proxy(copy, {
    get(target, name) {
      if (world.watching && typeof name === 'string') world.variables.add(name);
      return target[name];
    },
    set(target, name, value) {
      world.note('change to the process', `sets process.env.${String(name)} to ${JSON.stringify(String(value))}`);
      return Reflect.set(target, name, String(value));
    },
    deleteProperty(target, name) {
      world.note('change to the process', `deletes process.env.${String(name)}`);
      return Reflect.set(target, name, undefined);
    },
  });
}

/** @type {[why: string, holder: object, names: string][]} */
const REFUSED = [
  ['it starts a process', require('node:child_process'), 'spawn spawnSync exec execSync execFile execFileSync fork'],
  ['it starts a thread', require('node:worker_threads'), 'Worker'],
  ['it uses the network', require('node:net').Socket.prototype, 'connect'],
  ['it uses the network', require('node:net').Server.prototype, 'listen'],
  ['it uses the network', require('node:dgram'), 'createSocket'],
  ['it uses the network', require('node:dns'), 'lookup resolve'],
  ['it uses the network', globalThis, 'fetch'],
  ['it acts on the process', process, 'kill abort chdir on once addListener umask'],
  ['it watches files', require('node:fs'), 'watch watchFile'],
];

function refuseTheUnseen() {
  for (const [why, holder, names] of REFUSED) {
    for (const name of names.split(' ')) {
      const real = Reflect.get(holder, name);
      Reflect.set(holder, name, function refused(/** @type {unknown[]} */ ...args) {
        if (holder === process && !world.watching) return real.apply(process, args);
        world.cannotSee(`${why} (${name})`);
        throw new Error(`pawl does not let it ${name}`);
      });
    }
  }
  // Whatever else waits for the world outside would end at a time of its own.
  const harmless = ['PROMISE', 'TickObject', 'Microtask', 'Immediate'];
  createHook({ init: (_id, type) => harmless.includes(type) || world.cannotSee(`it starts work outside JavaScript (${type})`) }).enable();
}

/** An invented size would take all memory in one step, which no count of turns could stop. */
function refuseHugeArrays() {
  const { from } = Array;
  const { fill } = Array.prototype;
  const check = (/** @type {any} */ list) => {
    if (list?.length > MAX_ARRAY) throw new RangeError('Invalid array length');
    return list;
  };
  /** @type {ThisType<any>} */
  const guarded = {
    from(/** @type {unknown} */ list, /** @type {unknown[]} */ ...rest) {
      return Reflect.apply(from, this, [check(list), ...rest]);
    },
    fill(/** @type {unknown[]} */ ...args) {
      return Reflect.apply(fill, check(this), args);
    },
  };
  Reflect.set(Array, 'from', Reflect.get(guarded, 'from'));
  Reflect.set(Array.prototype, 'fill', Reflect.get(guarded, 'fill'));
}

/** An event matters even if the input has no listener for it. */
function watchEvents() {
  const { emit } = EventEmitter.prototype;
  EventEmitter.prototype.emit = function watched(event, ...args) {
    const isPlumbing = this === process || this instanceof Stream || event === 'newListener' || event === 'removeListener';
    if (world.watching && !isPlumbing) world.note('call', `emits ${world.render([event, ...args])}`);
    return emit.call(this, event, ...args);
  };
}

function installWorld() {
  refuseHugeArrays();
  watchEvents();
  Error.stackTraceLimit = 0;
  for (const [stream, verb] of /** @type {const} */ ([
    [process.stdout, 'prints'],
    [process.stderr, 'prints to stderr'],
  ])) {
    stream.write = (/** @type {unknown} */ text, /** @type {unknown[]} */ ...rest) => {
      world.note('output', `${verb} ${JSON.stringify(String(text))}`);
      const done = rest.at(-1);
      if (typeof done === 'function') process.nextTick(done);
      return true;
    };
  }
  process.on('unhandledRejection', (error) => world.uncaught.push(error));
  // Without a listener Node.js would warn, with a number that counts the earlier inputs' rejections too.
  process.on('rejectionHandled', () => {});
  process.on('uncaughtException', (error) => world.uncaught.push(error));
  process.exit = (code) => {
    world.note('exit', `exits with code ${code ?? process.exitCode ?? 0}`);
    throw new Exit('process.exit');
  };
  process.emitWarning = (/** @type {unknown} */ warning, /** @type {unknown[]} */ ...rest) => {
    // Node.js gives each of its own only once.
    if (!/^DEP\d+$/.test(String(rest[1]))) world.note('output', `warns ${JSON.stringify(String(warning))}`);
  };
  process.argv = process.argv.slice(0, 1).concat('script');
  refuseTheUnseen();
  world.acceptAdditions();
}

module.exports = { Exit, installWorld, world };
