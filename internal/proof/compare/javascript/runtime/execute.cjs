// Runs one input on freshly loaded modules.
'use strict';
const { Account } = require('./account.cjs');
const { Builder } = require('./build.cjs');
const { hash } = require('./chance.cjs');
const { clock } = require('./clock.cjs');
const { files } = require('./files.cjs');
const { classNamed } = require('./recipes.cjs');
const { Renderer, sourceOf } = require('./render.cjs');
const { unfold, wait, watch } = require('./settle.cjs');
const { receiverName, showCallee } = require('./show.cjs');
const { allState, changedState, noteStartingState } = require('./state.cjs');
const { ENDLESS, trace } = require('./trace.cjs');
const { world } = require('./world.cjs');

const MAX_DEFERRED = 20;
/** During so many callbacks, the receiver is looked at too. */
const MAX_GLIMPSES = 3;
const LOADING_TURNS = 5_000_000;

class Execution {
  /** @type {(() => Promise<void>)[]} steps that have yet to be waited for */
  hurried = [];
  premise = '';
  /** What a bound step is called on. */
  self = {};
  stepID = 0;
  callbacks = 0;
  glimpses = 0;

  /** @param {Order} order @param {Modules} modules @param {Subject} subject @param {Input} input */
  constructor(order, modules, subject, input) {
    this.order = order;
    this.modules = modules;
    this.subject = order.callables[subject.callable];
    this.functions = subject.functions;
    this.early = subject.early ?? [];
    this.input = input;
    this.account = new Account(order, receiverName(input, order.callables));
    this.renderer = this.account.renderer;
    this.lend = this.account.lend.bind(this.account);
    this.builder = new Builder(this);
    this.renderer.names.set(this.self, 'self');
  }

  /** @param {string} name @param {unknown[]} args @param {unknown} [receiver] */
  called(name, args, receiver) {
    if (--trace.turns < 0) throw ENDLESS;
    const from = `passed${this.stepID}_${this.callbacks++}`;
    this.account.values.set(from, args);
    const on = receiver === undefined ? '' : ` on ${this.renderer.names.get(/** @type {object} */ (receiver)) ?? 'another object'}`;
    world.note('call', `calls ${name}(${this.renderer.render(args, { from }).slice(1, -1)})${on}`);
    if (this.account.receiver && this.stepID === this.input.main && this.glimpses++ < MAX_GLIMPSES) {
      world.note(
        'state during a callback',
        `${this.account.receiverName} is ${this.renderer.render(this.account.receiver)} as it calls ${name}`,
      );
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
  invoke({ from, bound, callable: id }, args, receiver) {
    const callable = this.order.callables[id];
    const isMember = !from && callable.class >= 0;
    const path = from ? from.slice(1) : isMember ? callable.path.slice(-1) : callable.path;
    let holder = bound ? this.self : undefined;
    let target = from ? this.account.values.get(from[0]) : isMember ? receiver : this.modules.root(callable);
    if (isMember && callable.role === 'setter') return void (target[path[0]] = args[0]);
    for (const key of path) [holder, target] = [target, target[key]];
    if (from) return /^class\b/.test(sourceOf(target)) ? Reflect.construct(target, args) : Reflect.apply(target, holder, args);
    if (callable.role === 'value' || callable.role === 'getter') return target;
    return callable.role === 'constructor' ? Reflect.construct(target, args) : Reflect.apply(target, holder, args);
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
    this.account.values.set(`arguments${step.id}`, args);
    return args;
  }

  /** @param {Step} step @param {string} label */
  async perform(step, label) {
    if (step.later) {
      const until = clock.elapsed + step.later;
      await wait(() => false, until);
      clock.elapsed = until;
    }
    [this.stepID, this.callbacks] = [step.id, 0];
    const [aspect, name] = [`result ${step.id}`, `result${step.id}`];
    try {
      const args = this.buildArguments(step);
      const result = this.invoke(step, args, this.account.receiver);
      world.note('timing', 'returns');
      if (!step.from && this.order.callables[step.callable].role === 'constructor' && !this.account.receiver) {
        this.account.receiver = result;
        this.renderer.names.set(result, this.account.receiverName);
        this.account.values.set(name, result);
        this.account.observe(aspect, `${label}gives ${this.renderer.render(result, { from: name })}`);
        return;
      }
      const tell = result instanceof Promise ? watch(this.account, result, name) : () => unfold(this.account, result, name, step.take);
      const finish = async () => {
        this.account.observe(aspect, `${label}returns ${await tell()}`);
        this.renderer.render(args, { from: `arguments${step.id}` });
      };
      if (step.hurry) this.hurried.push(finish);
      await (step.hurry ? clock.flush() : finish());
    } catch (error) {
      this.account.observe(aspect, `${label}throws ${this.account.failure(error)}`);
    }
  }

  /** An earlier step that runs another changed function only sets the scene. If it differs, the input is another one. */
  notePremise() {
    const renderer = new Renderer(this.order.private);
    const scene = [this.account.seen.at(-1), renderer.render(this.account.receiver), renderer.faint, world.events, changedState()];
    this.premise = hash(this.premise + this.account.local(JSON.stringify(scene)));
    trace.entered.clear();
  }

  async performAll() {
    const { steps } = this.input;
    const main = steps.findIndex(({ id }) => id === this.input.main);
    const callees = steps.map((step) => showCallee(step, this.account.receiverName, this.order.callables));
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
        this.account.observe(`deferred ${count}`, `the result holds ${await unfold(this.account, value, `deferred${count}`)}`);
      }
    }
    await wait(() => false);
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
        this.account.observeExports(exports, input.names ?? []);
      } else {
        const reached = this.early.filter((site) => trace.sites.has(site));
        noteStartingState();
        trace.restart(turns);
        reached.forEach((site) => trace.hit(site));
        world.events = [];
      }
      await this.performAll();
      const [isEndless, work] = [trace.turns < 0, Math.min(turns - trace.turns, turns)];
      const [sites, entered, operands, quirk] = [trace.sites, [...trace.entered], trace.operands, trace.quirk];
      trace.restart(turns);
      this.account.observeEffects();
      const faint = isEndless ? [] : this.account.faint(subject.role === 'load' ? allState() : changedState());
      return {
        seen: isEndless ? [{ aspect: 'result 0', text: 'does not end' }] : this.account.seen,
        faint,
        sites,
        entered,
        operands,
        quirk,
        work: Math.max(work, 0),
        premise: this.premise,
        broke: this.account.broke,
        endless: isEndless,
        outside: this.account.broke || isEndless || files.strayed || this.renderer.isCut,
        yielded: this.account.yielded,
        usesTime: clock.used,
        blind: world.blind || (this.renderer.isCut ? 'it works on values too large to compare' : ''),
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

module.exports = { Execution };
