// The account of what one input did.
'use strict';
const { hash } = require('./chance.cjs');
const { files } = require('./files.cjs');
const { FOLDER } = require('./recipes.cjs');
const { Renderer } = require('./render.cjs');
const { trace } = require('./trace.cjs');
const { Exit, world } = require('./world.cjs');

const MAX_TEXT = process.env.PAWL_PROBE_WHOLE ? 100_000 : 400;
const MAX_LENT = 40;

class Account {
  /** @type {Observation[]} */
  seen = [];
  /** @type {Map<string, unknown>} what later steps can start from */
  values = new Map();
  /** @type {{name: string, value: unknown, before: string}[]} */
  given = [];
  /** @type {any} */
  receiver;
  broke = false;
  yielded = false;

  /** @param {Order} order @param {string} receiverName */
  constructor(order, receiverName) {
    this.root = order.root;
    this.receiverName = receiverName;
    this.renderer = new Renderer(order.private);
  }

  /** Takes out the places that differ between the sides. @param {string} text */
  local(text) {
    return text.replaceAll(files.folder, FOLDER).replaceAll(this.root, '.');
  }

  /** @param {string} aspect @param {string} text */
  observe(aspect, text) {
    const local = this.local(text);
    // A function that is taken for a text shows its source, which differs whatever the change.
    this.broke ||= text.includes('__pawl.');
    this.seen.push({ aspect, text: local.length > MAX_TEXT ? `${local.slice(0, MAX_TEXT)}… (${hash(local)})` : local });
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

  /** @param {string} name @param {unknown} value */
  lend(name, value) {
    const isNew = typeof value === 'object' && value && this.given.every((other) => other.value !== value);
    if (isNew && this.given.length < MAX_LENT) this.given.push({ name, value, before: this.renderer.render(value) });
  }

  /** @param {any} exports @param {string[]} names */
  observeExports(exports, names) {
    for (const name of names) this.observe(`export ${name}`, `exports ${name} as ${this.renderer.render(exports?.[name])}`);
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

  /** @param {string[]} state of the modules @returns {Observation[]} */
  faint(state) {
    const { renderer } = this;
    const [hidden, keyOrders] = [renderer.faint.join('\n'), renderer.keyOrders.join('\n')];
    const aspects = {
      'private state or the names of functions': hidden,
      'the order of keys': keyOrders,
      'the state of a module': state.join('\n'),
      'the order of their effects and imports': world.events.map(({ text }) => text).join('\n'),
    };
    return Object.entries(aspects)
      .filter(([, text]) => text && text !== 'returns')
      .map(([aspect, text]) => ({ aspect, text: hash(this.local(text)) }));
  }
}

/** Output is the same in however many pieces it is written. @param {string[]} texts */
const joinEvents = (texts) => texts.join(', then ').replaceAll('", then prints "', '');

module.exports = { Account };
