// The ways to change an input: another value at some place, other files, and calls before and after.
'use strict';
const { own, plain, spliced } = require('./recipes.cjs');
const { otherStrings } = require('./scalars.cjs');
const { DOUBTFUL } = require('./values.cjs');

const MAX_SLOTS = 120;
const MAX_STEPS = 14;
const MAX_HANDLES = 12;

/** @param {Input} input @param {Partial<Input>} change @param {number} [doubt] @returns {Input} */
const changed = (input, change, doubt = 0) => ({
  ...input,
  ...change,
  distance: input.distance + 1,
  doubt: Math.max(input.doubt ?? 0, doubt),
});

class Variants {
  /** @type {WeakMap<Input, Slot[]>} */
  knownSlots = new WeakMap();

  /** @param {Order} order @param {Values} values */
  constructor(order, values) {
    this.order = order;
    this.values = values;
    this.chance = values.chance;
    this.subject = order.callables[values.subject.callable];
    this.nearNeeds = new Set((values.subject.needs ?? []).flatMap((need) => [need - 2, need - 1, need, need + 1, need + 2]));
  }

  /** @param {Input} input @param {Outcome} outcome of it, or of one like it @returns {Move[]} */
  moves(input, outcome) {
    const isNeeded = (/** @type {number} */ site) => Number(this.nearNeeds.has(site));
    const operands = [...outcome.operands].sort((a, b) => isNeeded(b[0]) - isNeeded(a[0])).slice(0, 24);
    const slots = this.knownSlots.get(input) ?? this.slots(input);
    this.knownSlots.set(input, slots);
    /** @type {Move[]} */
    const moves = slots.map(
      (slot) => () =>
        this.values.for(slot, slots, operands).map(
          ([recipe, doubt]) =>
            () =>
              changed(input, { steps: slot.put(recipe).steps }, doubt),
        ),
    );
    // Only through them is a closure's code reached, so its calls weigh as much as all the values do.
    const handles = this.chance
      .shuffled(outcome.handles)
      .slice(0, MAX_HANDLES)
      .map((handle) => () => this.callsOf(input, handle));
    const others = [() => this.sequences(input, outcome), () => this.neighbours(input), () => this.surroundings(input, outcome)];
    return [...(input.steps.length < MAX_STEPS ? handles : []), ...others, ...moves];
  }

  /**
   * Moves each number that met a comparison to zero, and to both sides of what it met. It may stand within a text.
   * @param {Input} input
   * @param {Outcome['operands']} operands
   */
  boundaries(input, operands) {
    const met = operands.flatMap(([, a, b]) => (typeof a === 'number' && typeof b === 'number' ? [[a, b], [b, a]] : []));
    return this.slots(input).flatMap(({ recipe, put }) =>
      met.flatMap(([mine, other]) => {
        const values = [0, other - 1, other, other + 1];
        const words = recipe.t === 'string' ? String(recipe.v).split(/(-?\d+(?:\.\d+)?)/) : [];
        const at = words.indexOf(String(mine));
        const others = recipe.v === mine ? values : at < 0 ? [] : values.map((value) => spliced(words, at, 1, String(value)).join(''));
        return others.map((value) => changed(input, { steps: put(plain(value)).steps }));
      }),
    );
  }

  /** The places in an input, those of its last calls first. @param {Input} input */
  slots(input) {
    /** @type {Slot[]} */
    const slots = [];
    for (const [at, step] of [...input.steps.entries()].reverse()) {
      const put = (/** @type {Recipe[]} */ args) => ({ ...input, steps: spliced(input.steps, at, 1, { ...step, args }) });
      slots.push(...this.argumentSlots(step.args, this.order.callables[step.callable], put));
    }
    for (let i = 0; i < slots.length && slots.length < MAX_SLOTS; i++) slots.push(...this.parts(slots[i]));
    return slots;
  }

  /** @param {Recipe[]} args @param {Callable | undefined} callable @param {(args: Recipe[]) => Input} put @returns {Slot[]} */
  argumentSlots(args, callable, put) {
    const { parameters = [], module = '' } = callable ?? {};
    const all = Array.from({ length: Math.max(args.length, parameters.length) }, (_, i) => args[i] ?? plain(undefined));
    return all.map((recipe, i) => {
      const parameter = parameters[i] ?? (parameters.at(-1)?.rest ? parameters.at(-1) : undefined);
      const shape = parameter?.rest ? this.values.shapes.part({ t: 'array' }, 0, parameter.shape, module)?.shape : parameter?.shape;
      const optional = Boolean(parameter?.optional) || (i >= args.length && !parameter?.rest);
      return {
        recipe,
        module,
        shape,
        optional,
        whole: true,
        name: parameter?.name ?? '',
        declared: Boolean(parameter?.declared),
        put: (other) => put(withoutAbsent(spliced(all, i, 1, other))),
      };
    });
  }

  /** @param {Slot} slot @returns {Slot[]} */
  parts(slot) {
    const { recipe, module } = slot;
    const { items = [], keys } = recipe;
    const put = (/** @type {Recipe[]} */ others) => slot.put({ ...recipe, items: others });
    if (recipe.t === 'instance') return this.argumentSlots(items, this.order.callables[own(this.order.classes, recipe.v) ?? -1], put);
    const chosen = [...items.entries()].filter(([i]) => keys || i < 4 || i === items.length - 1);
    if (recipe.t === 'map') {
      const pairs = chosen.map(([i, pair]) => this.part(slot, i, pair, put));
      return pairs.flatMap((pair) => this.parts(pair)).map((part) => ({ ...part, module }));
    }
    return chosen.map(([i, item]) => this.part(slot, i, item, put));
  }

  /** @param {Slot} whole @param {number} at @param {Recipe} recipe @param {(items: Recipe[]) => Input} put @returns {Slot} */
  part(whole, at, recipe, put) {
    const known = this.values.shapes.part(whole.recipe, at, whole.shape, whole.module);
    return {
      recipe,
      module: whole.module,
      name: whole.recipe.keys?.[at] ?? `${whole.name}[]`,
      shape: known?.shape,
      declared: whole.declared && Boolean(known),
      optional: Boolean(known?.optional),
      put: (other) => put(spliced(whole.recipe.items ?? [], at, 1, other)),
    };
  }

  /** @param {number} callable @returns {{args: Recipe[], doubt: number}} those of a test's call, or else made up */
  argumentsFor(callable) {
    const { shapes, corpus } = this.values;
    const sample = this.chance.pick(corpus.calls(callable));
    if (sample) return { args: sample.steps[sample.main].args, doubt: 0 };
    shapes.guessed = false;
    const args = shapes.makeArguments(this.order.callables[callable]);
    return { args, doubt: shapes.guessed ? DOUBTFUL : 0 };
  }

  /** @param {Input} input @param {number} at @param {Omit<Step, 'id'>} step @param {number} [doubt] */
  inserted(input, at, step, doubt) {
    const id = Math.max(...input.steps.map((other) => other.id)) + 1;
    return changed(input, { steps: spliced(input.steps, at, 0, { ...step, id }) }, doubt);
  }

  /** @param {Input} input @param {Handle} handle */
  callsOf(input, { from, callable }) {
    return Array.from({ length: 12 }, (_, i) => () => {
      const { args, doubt } = this.argumentsFor(callable);
      const bound = (from.length === 1 && i % 4 === 1) || undefined;
      return this.inserted(input, input.steps.length, { from, callable, args, bound }, doubt);
    });
  }

  /**
   * The same calls again, fewer of them, or at other times.
   * @param {Input} input
   * @param {Outcome} outcome
   */
  sequences(input, { usesTime, yielded, operands }) {
    const { steps } = input;
    const last = steps.at(-1);
    if (!last || (!last.from && ['constructor', 'value'].includes(this.order.callables[last.callable].role))) return [];
    const again = (/** @type {Partial<Step>} */ change) => () => this.inserted(input, steps.length, { ...last, ...change });
    const hurried = { ...input, steps: spliced(steps, steps.length - 1, 1, { ...last, hurry: true }) };
    const isSpare = (/** @type {Step} */ step) => step.id !== input.main && this.order.callables[step.callable]?.role !== 'constructor';
    const gaps = operands.map(([, a, b]) => Math.abs(Number(a) - Number(b)));
    const spans = [...new Set([...gaps, ...this.values.shapes.constants.numbers])].filter((span) => span > 1 && span < 2 ** 40);
    const waits = usesTime ? [...spans.slice(0, 6), 1, 1000, 86_400_000] : [];
    const twice = last.args.flatMap((arg, i) =>
      i > 0 && arg.items && arg.t === last.args[0].t ? [spliced(last.args, i, 1, { t: 'same', v: 0 })] : [],
    );
    return [
      again({}),
      ...(yielded ? [() => changed(input, { steps: spliced(steps, steps.length - 1, 1, { ...last, take: 1 }) })] : []),
      ...Array.from({ length: 4 }, () => () => again({ args: this.argumentsFor(last.callable).args })()),
      ...(this.values.subject.waits ? [() => this.inserted(hurried, steps.length, last)] : []),
      ...twice.map((args) => () => changed(input, { steps: spliced(steps, steps.length - 1, 1, { ...last, args }) }, DOUBTFUL)),
      ...steps.filter(isSpare).map((spare) => () => changed(input, { steps: steps.filter((step) => step !== spare) })),
      ...waits
        .flatMap((later) => [later, later + 1])
        .map((later) => () => changed(input, { steps: spliced(steps, steps.length - 1, 1, { ...last, later }) })),
    ].slice(0, steps.length < MAX_STEPS ? undefined : 0);
  }

  /** Calls of the same class or module, which may leave state for the subject or show what it left. @param {Input} input */
  neighbours(input) {
    const { subject } = this;
    const home = subject.role === 'constructor' ? this.values.subject.callable : subject.class;
    const related = [...this.order.callables.entries()].filter(([, other]) => {
      if (!other.public || other.module !== subject.module) return false;
      return home >= 0 ? other.class === home : other.role === 'function' && other.state?.some((name) => subject.state?.includes(name));
    });
    const main = input.steps.findIndex((step) => step.id === input.main);
    if (main < 0 || input.steps.length >= MAX_STEPS) return [];
    // What another changed function does afterwards would be laid at the subject's door.
    const isOther = (/** @type {number} */ id) =>
      id !== this.values.subject.callable && this.order.subjects.some((one) => one.callable === id);
    const places = (/** @type {number} */ id) => [
      ...(isOther(id) ? [] : [input.steps.length]),
      ...(subject.role === 'constructor' ? [] : [main]),
    ];
    return this.chance.shuffled(
      [...related, ...related].flatMap(([callable]) =>
        places(callable).map((at) => () => {
          const { args, doubt } = this.argumentsFor(callable);
          return this.inserted(input, at, { callable, args }, doubt);
        }),
      ),
    );
  }

  /**
   * Other files, and values for the environment variables that were read.
   * @param {Input} input
   * @param {Outcome} outcome
   */
  surroundings(input, { missingFiles, variables }) {
    const { strings } = this.values.shapes.constants;
    const files = input.files ?? {};
    const set = (/** @type {Record<string, Entry>} */ more) => () => changed(input, { files: { ...files, ...more } });
    const variants = missingFiles.slice(0, 4).flatMap((name) => ['', 'a=1\nb\n', '{"a":1}', null].map((entry) => set({ [name]: entry })));
    for (const [name, entry] of this.chance.shuffled(Object.entries(files)).slice(0, 4)) {
      variants.push(() =>
        changed(input, { files: Object.fromEntries(Object.entries(files).filter(([other]) => !other.startsWith(name))) }),
      );
      if (entry === null) {
        const endings = ['.txt', ...strings.filter((text) => /^\.\w+$/.test(text))];
        variants.push(
          set({ [`${name}/.hidden`]: '' }),
          set({ [`${name}/sub/a.txt`]: 'a' }),
          set({ [`${name}/link`]: { link: 'nowhere' } }),
        );
        variants.push(...endings.map((ending) => set({ [`${name}/B${ending}`]: 'b', [`${name}/a${ending}`]: 'a' })));
      } else if (typeof entry === 'string') {
        variants.push(set({ [name]: null }), set({ [name]: { link: `${name.split('/').at(-1)}.real` }, [`${name}.real`]: entry }));
        variants.push(
          ...otherStrings(entry, strings, this.chance)
            .slice(0, 60)
            .map((content) => set({ [name]: content })),
        );
      }
    }
    for (const name of variables.filter((one) => /^[A-Z][A-Z\d_]*$/.test(one) && one !== 'TMPDIR').slice(0, 6)) {
      const texts = ['', '0', '1', 'true', 'production', ...this.chance.shuffled(strings).slice(0, 6)];
      variants.push(...texts.map((text) => () => changed(input, { env: { ...input.env, [name]: text } })));
    }
    return this.chance.shuffled(variants);
  }
}

/** @param {Recipe[]} args */
const withoutAbsent = (args) => args.slice(0, args.findLastIndex(({ t }) => t !== 'undefined') + 1);

module.exports = { Variants };
