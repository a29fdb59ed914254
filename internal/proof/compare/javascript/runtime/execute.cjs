// Runs one input on freshly loaded modules, and tells what happened.
'use strict';
const { Builder } = require('./build.cjs');
const { hash } = require('./chance.cjs');
const { clock } = require('./clock.cjs');
const { files } = require('./files.cjs');
const { FOLDER, classNamed } = require('./recipes.cjs');
const { Renderer, isIterator, sourceOf } = require('./render.cjs');
const { receiverName, showCallee } = require('./show.cjs');
const { ENDLESS, trace } = require('./trace.cjs');
const { Exit, world } = require('./world.cjs');

const MAX_TEXT = 400;
const MAX_TIMERS = 100;
const MAX_YIELDS = 60;
const MAX_DEFERRED = 20;
const MAX_LENT = 40;
const MAX_STATE = 1000;
/** During so many callbacks, the receiver is looked at too. */
const MAX_GLIMPSES = 3;
const LOADING_TURNS = 5_000_000;

/** @type {Set<string>} the modules that have been loaded, and their variables as they then were */
const startingState = new Set();

class Execution {
  /** @type {Observation[]} */
  seen = [];
  /** @type {Map<string, unknown>} what later steps can start from */
  values = new Map();
  /** @type {{name: string, value: unknown, before: string}[]} */
  given = [];
  /** @type {(() => Promise<void>)[]} steps that have yet to be waited for */
  hurried = [];
  /** @type {any} */
  receiver;
  broke = false;
  premise = '';
  stepID = 0;
  callbacks = 0;
  glimpses = 0;

  /** @param {Order} order @param {Modules} modules @param {Subject} subject @param {Input} input */
  constructor(order, modules, subject, input) {
    this.order = order;
    this.modules = modules;
    this.subject = order.callables[subject.callable];
    this.functions = subject.functions;
    this.input = input;
    this.receiverName = receiverName(input, order.callables);
    this.renderer = new Renderer(order.private);
    this.builder = new Builder(this);
  }

  /** Takes out the places that differ between the sides. @param {string} text */
  local(text) {
    return text.replaceAll(files.folder, FOLDER).replaceAll(this.order.root, '.');
  }

  /** @param {string} aspect @param {string} text */
  observe(aspect, text) {
    const local = this.local(text);
    this.seen.push({ aspect, text: local.length > MAX_TEXT ? `${local.slice(0, MAX_TEXT)}… (${hash(local)})` : local });
  }

  /** @param {string} name @param {unknown[]} args @param {unknown} [receiver] */
  called(name, args, receiver) {
    if (--trace.turns < 0) throw ENDLESS;
    const from = `passed${this.stepID}_${this.callbacks++}`;
    this.values.set(from, args);
    const on = receiver === undefined ? '' : ` on ${this.renderer.names.get(/** @type {object} */ (receiver)) ?? 'another object'}`;
    world.note('call', `calls ${name}(${this.renderer.render(args, { from }).slice(1, -1)})${on}`);
    if (this.receiver && this.stepID === this.input.main && this.glimpses++ < MAX_GLIMPSES) {
      world.note('state during a callback', `${this.receiverName} is ${this.renderer.render(this.receiver)} as it calls ${name}`);
    }
  }

  /** @param {Recipe} recipe @param {(recipe: Recipe) => unknown} build */
  instance({ v, items = [], steps = [] }, build) {
    const made = this.invoke({ id: 0, callable: classNamed(this.order, v, this.subject.module), args: [] }, items.map(build), undefined);
    for (const step of steps) {
      try {
        Promise.resolve(this.invoke(step, step.args.map(build), made)).catch(() => {});
      } catch {
        // The test may have expected that.
      }
    }
    return made;
  }

  /** @param {Step} step @param {unknown[]} args @param {any} receiver @returns {any} */
  invoke({ from, callable: id }, args, receiver) {
    const callable = this.order.callables[id];
    const isMember = !from && callable.class >= 0;
    const path = from ? from.slice(1) : isMember ? callable.path.slice(-1) : callable.path;
    let holder;
    let target = from ? this.values.get(from[0]) : isMember ? receiver : this.modules.root(callable);
    if (isMember && callable.role === 'setter') return void (target[path[0]] = args[0]);
    for (const key of path) [holder, target] = [target, target[key]];
    if (from) return /^class\b/.test(sourceOf(target)) ? Reflect.construct(target, args) : Reflect.apply(target, holder, args);
    if (callable.role === 'value' || callable.role === 'getter') return target;
    return callable.role === 'constructor' ? Reflect.construct(target, args) : Reflect.apply(target, holder, args);
  }

  /**
   * Fires timers until something is done, or none is left.
   * @param {() => boolean} isDone
   * @param {number} [until]
   */
  async wait(isDone, until = Infinity) {
    for (let fired = 0; fired < MAX_TIMERS; fired++) {
      await clock.flush();
      try {
        if (isDone() || !clock.advance(until)) return;
      } catch (error) {
        world.uncaught.push(error);
      }
    }
  }

  /** @param {unknown} error */
  failure(error) {
    if (error instanceof Exit) return 'the end of the process';
    this.broke ||= trace.isAccident(error);
    return this.renderer.render(error);
  }

  /**
   * Renders a result, and lets later steps use it.
   * @param {unknown} value
   * @param {string} name
   */
  keep(value, name) {
    this.values.set(name, value);
    const text = this.renderer.render(value, { from: name, aliases: true });
    for (const part of this.renderer.met) if (!this.renderer.names.has(part)) this.renderer.names.set(part, 'in an earlier result');
    return text;
  }

  /**
   * Starts to watch a promise. The function that it returns waits for it.
   * @param {any} promise
   * @param {string} name
   */
  watch(promise, name) {
    const began = clock.elapsed;
    /** @type {(() => Promise<string>) | undefined} */
    let tell;
    const after = () => (clock.elapsed > began ? ` after ${clock.elapsed - began} ms` : '');
    Promise.resolve(promise).then(
      (value, when = after()) => (tell = async () => `resolves to ${await this.unfold(value, name)}${when}`),
      (error, when = after()) => (tell = async () => `rejects with ${this.failure(error)}${when}`),
    );
    return async () => {
      await clock.flush();
      if (!tell && this.receiver)
        world.note('state while pending', `${this.receiverName} is ${this.renderer.render(this.receiver)} while it is pending`);
      await this.wait(() => tell !== undefined);
      return `a promise that ${tell ? await tell() : 'never settles'}`;
    };
  }

  /**
   * Tells all of a value, waiting for a promise and using up an iterator.
   * @param {any} value
   * @param {string} name
   * @returns {Promise<string>}
   */
  async unfold(value, name) {
    if (value instanceof Promise) return this.watch(value, name)();
    if (!isIterator(value) || this.renderer.supplied.has(value)) return this.keep(value, name);
    const yielded = [];
    let ending = 'and so on';
    try {
      while (yielded.length < MAX_YIELDS) {
        world.note('laziness', 'is asked for an item');
        const next = Symbol.asyncIterator in value ? await this.settled(value.next()) : value.next();
        if (next.done) {
          ending = next.value === undefined ? '' : `and returns ${this.renderer.render(next.value)}`;
          break;
        }
        yielded.push(this.keep(next.value, `${name}_${yielded.length}`));
      }
    } catch (error) {
      ending = `and throws ${this.failure(error)}`;
    }
    return `an ${Symbol.asyncIterator in value ? 'async ' : ''}iterator that yields [${yielded.join(', ')}] ${ending}`.trim();
  }

  /** @param {Promise<IteratorResult<unknown>>} promise */
  async settled(promise) {
    let isDone = false;
    const finish = () => (isDone = true);
    Promise.resolve(promise).then(finish, finish);
    await this.wait(() => isDone);
    return isDone ? promise : { done: true, value: 'never' };
  }

  /** @param {string} name @param {unknown} value */
  lend(name, value) {
    const isNew = typeof value === 'object' && value && this.given.every((other) => other.value !== value);
    if (isNew && this.given.length < MAX_LENT) this.given.push({ name, value, before: this.renderer.render(value) });
  }

  /** @param {Step} step */
  buildArguments(step) {
    const parameters = this.order.callables[step.callable]?.parameters ?? [];
    /** @type {unknown[]} */
    const args = [];
    for (const [i, recipe] of step.args.entries()) {
      const name = parameters[i]?.name || `argument ${i + 1}`;
      const value = recipe.t === 'same' ? args[recipe.v] : this.builder.build(recipe, name);
      this.lend(name, value);
      args.push(value);
    }
    this.values.set(`arguments${step.id}`, args);
    return args;
  }

  /** @param {Step} step @param {string} label */
  async perform(step, label) {
    if (step.later) {
      const until = clock.elapsed + step.later;
      await this.wait(() => false, until);
      clock.elapsed = until;
    }
    [this.stepID, this.callbacks] = [step.id, 0];
    const [aspect, name] = [`result ${step.id}`, `result${step.id}`];
    try {
      const args = this.buildArguments(step);
      const result = this.invoke(step, args, this.receiver);
      world.note('timing', 'returns');
      if (!step.from && this.order.callables[step.callable].role === 'constructor' && !this.receiver) {
        this.receiver = result;
        this.renderer.names.set(result, this.receiverName);
        this.values.set(name, result);
        this.observe(aspect, `${label}gives ${this.renderer.render(result, { from: name })}`);
        return;
      }
      const tell = result instanceof Promise ? this.watch(result, name) : () => this.unfold(result, name);
      const finish = async () => {
        this.observe(aspect, `${label}returns ${await tell()}`);
        this.renderer.render(args, { from: `arguments${step.id}` });
      };
      if (step.hurry) this.hurried.push(finish);
      await (step.hurry ? clock.flush() : finish());
    } catch (error) {
      this.observe(aspect, `${label}throws ${this.failure(error)}`);
    }
  }

  /** An earlier step that runs another changed function only sets the scene. If it differs, the input is another one. */
  notePremise() {
    const renderer = new Renderer(this.order.private);
    const scene = [this.seen.at(-1), renderer.render(this.receiver), renderer.faint, world.events, this.changedState()];
    this.premise = hash(this.premise + this.local(JSON.stringify(scene)));
    trace.entered.clear();
  }

  async performAll() {
    const { steps } = this.input;
    const main = steps.findIndex(({ id }) => id === this.input.main);
    const callees = steps.map((step) => showCallee(step, this.receiverName, this.order.callables));
    for (const [i, step] of steps.entries()) {
      const count = callees.slice(0, i + 1).filter((callee) => callee === callees[i]).length;
      const label = count > 1 ? `call ${count} of ${callees[i]} ` : `${callees[i]} `;
      const entered = [...trace.entered];
      trace.entered.clear();
      await this.perform(step, steps.length > 1 ? label : '');
      if (i < main && trace.entered.size > 0 && !this.functions.some((index) => trace.entered.has(index))) this.notePremise();
      for (const index of entered) trace.entered.add(index);
    }
    for (const finish of this.hurried) await finish();
    let count = 0;
    for (const value of this.renderer.deferred) {
      if (++count > MAX_DEFERRED) break;
      if (!this.renderer.names.has(value) || this.renderer.names.get(value) === 'in an earlier result') {
        this.observe(`deferred ${count}`, `the result holds ${await this.unfold(value, `deferred${count}`)}`);
      }
    }
    await this.wait(() => false);
  }

  /** @param {any} exports */
  observeExports(exports) {
    for (const name of this.input.names ?? [])
      this.observe(`export ${name}`, `exports ${name} as ${this.renderer.render(exports?.[name])}`);
    this.renderer.faint.push(this.renderer.render(exports));
  }

  observeEffects() {
    for (const { name, value, before } of this.given) {
      const after = this.renderer.render(value);
      if (after !== before) this.observe(`change to ${name}`, `leaves ${name} as ${after}`);
    }
    if (this.receiver) this.observe('receiver', `leaves ${this.receiverName} as ${this.renderer.render(this.receiver)}`);
    const isUsed = world.events.some(({ aspect }) => aspect === 'call' || aspect === 'output');
    /** @type {Map<string, string[]>} */
    const byAspect = new Map();
    for (const { aspect, text } of world.events) {
      const shownAs = aspect === 'laziness' && isUsed ? 'call' : aspect;
      if (!['timing', 'laziness', 'import'].includes(shownAs)) byAspect.get(shownAs)?.push(text) ?? byAspect.set(shownAs, [text]);
    }
    for (const aspect of [...byAspect.keys()].sort()) this.observe(aspect, joinEvents(byAspect.get(aspect) ?? []));
    if (world.uncaught.length > 0)
      this.observe('uncaught error', `leaves uncaught ${world.uncaught.map((error) => this.failure(error)).join(', ')}`);
    if (process.exitCode !== undefined) this.observe('exit code', `sets the exit code to ${process.exitCode}`);
    for (const [name, value] of world.takeAdditions()) this.observe(`change to ${name}`, `sets ${name} to ${this.renderer.render(value)}`);
    const left = world.aside(() => files.list());
    if (left.length > 0) this.observe('files', `leaves the files ${left.join(', ')}`);
  }

  /** @param {string[]} modules @returns {string[]} a line for each top-level variable */
  moduleState(modules) {
    return modules.flatMap((module) => {
      const { names = {}, state = [] } = trace.scopes.get(module) ?? {};
      return state.map((name) => {
        const renderer = new Renderer(this.order.private);
        return `${module} ${name} ${renderer.render(names[name](), { limit: MAX_STATE })} ${renderer.faint.join()}`;
      });
    });
  }

  changedState() {
    return this.moduleState([...trace.scopes.keys()].sort()).filter((line) => this.subject.role === 'load' || !startingState.has(line));
  }

  noteStartingState() {
    const unknown = [...trace.scopes.keys()].filter((module) => !startingState.has(module));
    for (const line of [...unknown, ...this.moduleState(unknown)]) startingState.add(line);
  }

  /** @returns {Observation[]} */
  faint() {
    const { renderer } = this;
    const [hidden, keyOrders] = [renderer.faint.join('\n'), renderer.keyOrders.join('\n')];
    const aspects = {
      'private state or the names of functions': hidden,
      'the order of keys': keyOrders,
      'the state of a module': this.changedState().join('\n'),
      'the order of their effects and imports': world.events.map(({ text }) => text).join('\n'),
    };
    return Object.entries(aspects)
      .filter(([, text]) => text && text !== 'returns')
      .map(([aspect, text]) => ({ aspect, text: hash(this.local(text)) }));
  }

  /** @param {number} turns @returns {Promise<Outcome>} */
  async run(turns) {
    const { input, subject } = this;
    files.restart(input.files ?? {});
    world.restart({ TMPDIR: files.folder, ...input.env }, (value) => this.renderer.render(value));
    clock.restart(JSON.stringify(input.steps));
    trace.restart(LOADING_TURNS);
    process.exitCode = undefined;
    files.enter(this.order.root);
    world.watching = true;
    try {
      const exports = this.modules.load(subject.module);
      files.enter();
      if (subject.role === 'load') {
        this.observeExports(exports);
      } else {
        this.noteStartingState();
        trace.restart(turns);
        world.events = [];
      }
      await this.performAll();
      const isEndless = trace.turns < 0;
      const [sites, entered, operands] = [trace.sites, [...trace.entered], trace.operands];
      trace.restart(turns);
      this.observeEffects();
      const faint = isEndless ? [] : this.faint();
      return {
        seen: isEndless ? [{ aspect: 'result 0', text: 'does not end' }] : this.seen,
        faint,
        sites,
        entered,
        operands,
        premise: this.premise,
        broke: this.broke,
        endless: isEndless,
        outside: this.broke || isEndless || files.strayed,
        usesTime: clock.used,
        blind: world.blind,
        handles: [...this.renderer.handles].map(([code, from]) => ({
          from,
          callable: Number(/__pawl\.enter\((-?\d+)/.exec(sourceOf(code))?.[1] ?? -1),
        })),
        missingFiles: [...files.missing],
        variables: [...world.variables],
        names: Object.keys(exports ?? {}).sort(),
      };
    } finally {
      world.watching = false;
    }
  }
}

/** Output is the same in however many pieces it is written. @param {string[]} texts */
const joinEvents = (texts) => texts.join(', then ').replaceAll('", then prints "', '');

module.exports = { Execution };
