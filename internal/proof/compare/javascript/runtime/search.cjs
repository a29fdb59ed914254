// Derives the inputs of one subject on the old tree. An input that reaches something new is varied in its turn.
'use strict';
const { Chance, hash } = require('./chance.cjs');
const { nearMatches } = require('./scalars.cjs');
const { Shapes } = require('./shapes.cjs');
const { DOUBTFUL, Values, WILD } = require('./values.cjs');
const { Variants } = require('./vary.cjs');

/** More of the tests' calls than this are run only while a changed site has not been reached. */
const USUAL_SAMPLES = 80;
const MADE_UP = 40;
/** So many of the tests' calls are varied even if they reach nothing new. */
const PLAIN_SEEDS = 6;
/** While a changed site has not been reached, the search may take so many times its budget. */
const OVERTIME = 3;
/** After so many tries that give no new input, there are none. */
const MAX_IDLE = 150;
const MAX_BOUNDARIES = 16;
/** Sites are numbered in the order of the source, so those within this distance of a changed one stand near it. */
const NEAR = 12;
const MAX_INPUT = 12_000;
/** An input counts against the budget once more for every so many turns that it takes. */
const TURNS_AN_INPUT = 500;

/** @param {Input} input */
const contentOf = ({ steps, files, env, names }) => JSON.stringify([steps, files, env, names]);

/** Slips gather where a value is zero, negative or empty. @param {string | number} operand */
const classOf = (operand) => (typeof operand === 'number' ? Math.sign(operand) : `${operand === ''}`);

/** @typedef {{input: Input, outcome: Outcome, queue?: (Move | (() => Input)[])[]}} Seed */

class Search {
  /** @type {Set<string>} */
  tried = new Set();
  /** @type {Set<number | string>} each site, once and more, by sure inputs and doubtful ones; and the classes that met near a change */
  features = new Set();
  /** @type {Seed[]} */
  seeds = [];
  /** @type {Seed[]} those that reach changed code */
  close = [];
  /** @type {Input[]} those to try before any other */
  urgent = [];
  /** How much of the budget is used. */
  spent = 0;

  /**
   * @param {Order} order @param {Subject} subject @param {Corpus} corpus
   * @param {(input: Input, key: string) => Promise<Outcome>} run
   */
  constructor(order, subject, corpus, run) {
    this.order = order;
    this.subject = subject;
    this.corpus = corpus;
    this.run = run;
    this.callable = order.callables[subject.callable];
    this.chance = new Chance(`${this.callable.module} ${this.callable.name}`);
    const strings = [...new Set([...(subject.strings ?? []), ...(subject.regexps ?? []).flatMap(nearMatches)])];
    this.shapes = new Shapes(order, this.chance, { strings, numbers: subject.numbers ?? [] });
    this.variants = new Variants(order, new Values(subject, this.shapes, corpus, this.chance));
    this.unreached = new Set(subject.oldNeeds);
    this.needs = new Set(this.unreached);
  }

  /** @param {Input} input @param {boolean} [isSeed] whatever it reaches */
  async attempt(input, isSeed = false) {
    const content = contentOf(input);
    // What was tried in doubt may turn up again as a sure variant.
    const sure = hash(content);
    const key = input.doubt ? `${sure}?` : sure;
    if (this.tried.has(sure) || this.tried.has(key) || content.length > MAX_INPUT) return undefined;
    this.tried.add(key);
    const outcome = await this.run(input, key);
    this.spent += 1 + Math.floor(outcome.work / TURNS_AN_INPUT);
    const known = this.features.size;
    const kind = outcome.outside ? 2 : Math.min(input.doubt ?? 0, 1);
    for (const [site, count] of outcome.sites) {
      const feature = site * 6 + Math.min(count - 1, 1) * 3;
      if (!this.features.has(feature) && !(kind === 2 && this.features.has(feature + 1))) this.features.add(feature + kind);
      if (!outcome.outside) this.unreached.delete(site);
    }
    for (const [site, a, b] of kind === 0 ? outcome.operands : []) {
      const meeting = `${site} ${classOf(a)} ${classOf(b)}`;
      if (this.features.has(meeting) || ![...this.needs].some((need) => Math.abs(need - site) <= NEAR)) continue;
      this.features.add(meeting);
      this.urgent.push(...this.variants.boundaries(input, [[site, a, b]]).slice(0, MAX_BOUNDARIES));
    }
    // An input that the code is not meant for is worth varying only while there is no better.
    if (outcome.outside ? this.features.size > known && this.close.length === 0 : this.features.size > known || isSeed) {
      this.seeds.push({ input, outcome });
      const isClose = this.needs.size === 0 || [...outcome.sites.keys()].some((site) => this.needs.has(site));
      if (isClose && kind === 0) this.close.push(this.seeds[this.seeds.length - 1]);
    }
    return outcome;
  }

  /** A call with made-up arguments, on an instance that the tests made if there is one. @returns {Input} */
  madeUp() {
    const { callable, chance, shapes, order } = this;
    shapes.guessed = false;
    /** @type {Step[]} */
    let before = [];
    if (callable.class >= 0) {
      const others = [...order.callables.entries()].filter(([id, other]) => other.class === callable.class || id === callable.class);
      const sample = chance.pick(others.flatMap(([id, other]) => (other.public ? this.corpus.calls(id).slice(0, 10) : [])));
      before = sample?.steps ?? [{ id: 0, callable: callable.class, args: shapes.makeArguments(order.callables[callable.class]) }];
    }
    const main = { id: before.length, callable: this.subject.callable, args: shapes.makeArguments(callable) };
    // Where the tests show what a function takes, a guess from its code may be far from that.
    const isGuess = this.corpus.calls(main.callable).length > 0 && callable.parameters.some(({ declared }) => !declared);
    return { steps: [...before, main], main: main.id, distance: 2, doubt: isGuess ? WILD : Number(shapes.guessed) * DOUBTFUL };
  }

  /** @param {Input} input */
  isLikeASample({ steps, main }) {
    const samples = this.corpus.calls(this.subject.callable).slice(0, USUAL_SAMPLES).map((sample) => sample.steps[sample.main].args);
    return steps[main].args.every(({ t }, i) => samples.some((args) => args[i]?.t === t) || samples.every((args) => !args[i]));
  }

  /** The next single change of a seed, taking its moves in turn. @param {Seed} seed */
  nextOf(seed) {
    seed.queue ??= this.variants.moves(seed.input, seed.outcome);
    for (let move = seed.queue.shift(); move; move = seed.queue.shift()) {
      const left = typeof move === 'function' ? move().reverse() : move;
      const make = left.pop();
      if (left.length > 0) seed.queue.push(left);
      if (make) return make();
    }
    return undefined;
  }

  /** Some changes at once, each more likely to be one of the first of its kind. @param {Seed} seed */
  leapFrom({ input, outcome }) {
    for (let count = 2 + this.chance.below(4) / 3; count >= 1; count--) {
      const makers = this.chance.pick(this.variants.moves(input, outcome))();
      input = makers[Math.floor(this.chance.fraction() ** 2 * makers.length)]?.() ?? input;
    }
    return input;
  }

  /** @returns {Promise<boolean>} whether there are no more inputs than those that ran */
  async explore() {
    const { chance, callable } = this;
    if (callable.role === 'load') {
      const { names } = await this.run({ steps: [], main: 0, distance: 0 }, '');
      await this.attempt({ steps: [], main: 0, distance: 0, names }, true);
    } else {
      for (const [i, sample] of this.corpus.calls(this.subject.callable).entries()) {
        if (i < USUAL_SAMPLES || this.unreached.size > 0) await this.attempt(sample, i < PLAIN_SEEDS);
      }
      for (let i = 0; i < MADE_UP; i++) {
        const input = this.madeUp();
        if (input.doubt !== WILD || this.isLikeASample(input)) await this.attempt(input, this.close.length < PLAIN_SEEDS);
      }
    }
    const start = this.spent;
    const budget = () => start + this.order.budget * (this.unreached.size > 0 ? OVERTIME : 1);
    let idle = 0;
    for (let round = 0; this.seeds.length > 0 && this.spent < budget() && idle < MAX_IDLE; round++) {
      const among = this.close.length > 0 && chance.below(4) > (this.unreached.size > 0 ? 1 : 0) ? this.close : this.seeds;
      // The first are nearest to real calls, and are gone through most thoroughly.
      const seed = among[Math.floor(chance.fraction() ** 2 * among.length)];
      const isLeap = this.spent - start > this.order.budget / 5 && round % 5 < 2;
      const input = this.urgent.shift() || (!isLeap && this.nextOf(seed)) || this.leapFrom(seed);
      idle = (await this.attempt(input)) ? 0 : idle + 1;
    }
    return idle >= MAX_IDLE && callable.parameters.every(({ declared }) => declared);
  }
}

module.exports = { Search };
