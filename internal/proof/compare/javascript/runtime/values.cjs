// Other values to try at one place in an input, each with how doubtful it is that a caller would give it.
'use strict';
const { array, entriesOf, isNullish, object, plain, spliced } = require('./recipes.cjs');
const { MAX_LENGTH, guidedStrings, interleaved, otherNumbers, otherStrings, turning } = require('./scalars.cjs');

const DOUBTFUL = 1;
const WILD = 2;
const DAY = 86_400_000;
const MAX_EDITED = 6;
const SCALARS = [0, 7, '', '1', 'text', true, false].map(plain);
const COLLECTIONS = [array([]), array([plain(1)]), object([])];
const FALSY = [plain(0), plain(''), plain(false)];

/** @param {Recipe[]} recipes @param {number} [doubt] @returns {Option[]} */
const options = (recipes, doubt = 0) => recipes.map((recipe) => [recipe, doubt]);

/** @param {Recipe} recipe */
const isScalar = ({ t }) => ['string', 'number', 'boolean'].includes(t);

class Values {
  /**
   * @param {Subject} subject @param {Shapes} shapes @param {Corpus} corpus
   * @param {Chance} chance
   */
  constructor(subject, shapes, corpus, chance) {
    this.subject = subject;
    this.shapes = shapes;
    this.corpus = corpus;
    this.chance = chance;
  }

  /**
   * The most promising come first.
   * @param {Slot} slot
   * @param {Slot[]} all of the input
   * @param {Outcome['operands']} operands
   */
  for(slot, all, operands) {
    const { shapes, chance } = this;
    const { recipe, shape, module, declared } = slot;
    const neighbours = all.map((other) => other.recipe).filter((other) => other.t === recipe.t && other !== recipe);
    const keys = recipe.t === 'string' ? all.flatMap((other) => other.recipe.keys ?? []).map(plain) : [];
    const nearby = options(chance.shuffled([...neighbours, ...keys]).slice(0, 8));
    const isTyped = declared && shapes.options(shape, module).length > 0;
    const alike = this.alike(slot, operands);
    const list = interleaved([
      alike.filter((_, i) => i % 2 === 0),
      this.absent(slot),
      alike.filter((_, i) => i % 2),
      nearby,
      this.elsewhere(slot),
    ]);
    if (!isTyped) {
      const others = options(chance.shuffled([...SCALARS, ...COLLECTIONS]), declared ? 0 : WILD);
      // Numbers, texts and truths are often taken for each other. A list is not taken for a text, unless the code asks which it has.
      const kinds = shapes.kindsAskedFor(slot.name, module);
      const isThinkable = (/** @type {Option} */ [other, doubt]) =>
        doubt < WILD || isNullish(recipe) || (isScalar(recipe) && isScalar(other)) || [recipe.t, ...kinds].includes(other.t);
      return [...list.slice(0, 12), ...interleaved([list.slice(12), others])].filter(isThinkable);
    }
    // A test may have cast its value to the type. What is like it is then no worse.
    const isStrict = shapes.fits(recipe, shape, module);
    const isAllowed = (/** @type {Recipe} */ other) =>
      (slot.optional && other.t === 'undefined') || shapes.fits(other, shape, module) || (!isStrict && other.t === recipe.t);
    return list.filter(([other]) => isAllowed(other));
  }

  /** @param {Slot} slot */
  absenceDoubt({ name, module, declared, optional, whole }) {
    return declared || optional || (this.subject.nullish && !whole) || this.shapes.isTested(name, module) ? 0 : DOUBTFUL;
  }

  /** @param {Slot} slot @returns {Option[]} */
  absent(slot) {
    const doubt = this.absenceDoubt(slot);
    const onlyDefaults = slot.optional && !slot.declared && !this.subject.nullish;
    const falsy = isNullish(slot.recipe) ? options(FALSY, WILD) : [];
    return [[plain(undefined), doubt], [plain(null), onlyDefaults ? DOUBTFUL : doubt], ...falsy];
  }

  /**
   * Values that the tests gave under the same name, and ones made from the type.
   * @param {Slot} slot
   * @returns {Option[]}
   */
  elsewhere({ name, shape, module, declared, recipe }) {
    const { shapes, chance } = this;
    const seen = this.corpus.named(name).filter((other) => !isNullish(other));
    const isKnown = (/** @type {Recipe} */ other) => other.t === recipe.t || seen.some(({ t }) => t === other.t);
    /** @type {Option[]} */
    const made = Array.from({ length: 6 }, () => {
      shapes.guessed = false;
      const other = shapes.make(shape ?? { kind: 'usage', name }, module, 1);
      const isSure = declared || isKnown(other) || (seen.length === 0 && isNullish(recipe));
      return [other, isSure && !shapes.guessed ? 0 : WILD];
    });
    /** @type {Option[]} */
    const taken = chance
      .shuffled(seen)
      .slice(0, 10)
      .map((other) => [other, other.t === recipe.t || isNullish(recipe) || declared ? 0 : WILD]);
    return interleaved([taken, made]);
  }

  /**
   * Values of the same kind.
   * @param {Slot} slot
   * @param {Outcome['operands']} operands
   * @returns {Option[]}
   */
  alike(slot, operands) {
    const { recipe } = slot;
    const { strings, numbers } = this.shapes.constants;
    const valued = (/** @type {unknown[]} */ values) => options(values.map((v) => ({ ...recipe, v })));
    switch (recipe.t) {
      case 'boolean':
        return valued([!recipe.v]);
      case 'string':
      case 'buffer':
      case 'bytes':
      case 'query':
      case 'error':
        return valued(interleaved([guidedStrings(recipe.v, operands), otherStrings(recipe.v, strings, this.chance)]));
      case 'number': {
        const value = Number.isFinite(recipe.v) ? recipe.v : 0;
        const finite = options(interleaved([turning(value, operands), otherNumbers(value, numbers, this.chance)]).map(plain));
        return spliced(finite, 8, 0, ...options([NaN, Infinity, -Infinity].map(plain), this.subject.nan ? 0 : DOUBTFUL));
      }
      case 'bigint':
        return valued(['0', '1', '-1', '9007199254740993']);
      case 'date':
        return valued([1, -1, 1000, DAY, -DAY, DAY / 2, 31 * DAY, 306 * DAY, -366 * DAY].map((span) => recipe.v + span).concat(0));
      case 'regexp':
        return valued(['/a/', '/,/g', '/^$/']);
      case 'url':
        return valued(['https://example.com', 'http://user@example.com:8080/a%20b/?x=1&x=2#top']);
      case 'promise':
        return options([
          { ...recipe, mode: 'slow' },
          { ...recipe, mode: 'rejects' },
        ]);
      case 'function':
        return this.callbacks(slot);
      case 'object':
        return this.objects(slot);
      case 'array':
      case 'set':
      case 'map':
      case 'iterator':
      case 'stream':
        return this.lists(slot, operands);
      default:
        return [];
    }
  }

  /** @param {Slot} slot @returns {Option[]} */
  callbacks({ recipe, shape, module, declared }) {
    const { shapes } = this;
    const result = declared ? shapes.options(shape, module).find(({ kind }) => kind === 'function')?.of?.[0] : undefined;
    const mayWait = this.subject.waits && shapes.fits({ t: 'promise' }, result, module);
    /** @type {Recipe['mode'][]} */
    const modes = mayWait ? ['slow', 'throws', 'rejects', 'method'] : ['throws', 'method'];
    const answers = [plain(undefined), plain(true), plain(false), plain('a'), plain(0), plain(1), plain(null), object([['a', plain(1)]])];
    const fitting = [...answers, shapes.makeResult(result ?? { kind: 'name' }, module, 1)].filter((answer) =>
      shapes.fits(answer, result, module),
    );
    const echo = shapes.options(result, module).length > 0 ? [] : [{ ...recipe, v: '(value) => value', items: undefined }];
    return options([
      ...modes.map((mode) => ({ ...recipe, mode })),
      ...echo,
      ...fitting.map((answer) => ({ ...recipe, v: undefined, items: [answer] })),
    ]);
  }

  /** @param {Slot} slot @param {Outcome['operands']} operands @returns {Option[]} */
  lists({ recipe, name, shape, module, declared }, operands) {
    const { t, items = [] } = recipe;
    const seen = this.corpus.named(`${name}[]`);
    const part = this.shapes.part(recipe, 0, shape, module)?.shape;
    const another = () =>
      this.chance.pick([...items, ...seen]) ??
      (t === 'map' ? array([plain('a'), plain(1)]) : this.shapes.makeResult(part ?? { kind: 'name' }, module, 1));
    const sized = (/** @type {number} */ length) => Array.from({ length }, (_, i) => items[i] ?? distinct(another(), i));
    const lengths = turning(items.length, operands).filter((length) => Number.isInteger(length) && length >= 0 && length <= MAX_LENGTH / 2);
    const shorter = items.slice(0, MAX_EDITED).map((_, i) => spliced(items, i, 1));
    const edited = [
      [],
      items.slice(0, 1),
      [...items, another()],
      [...items].reverse(),
      [...items, ...items],
      sized(items.length + 2),
      [another(), ...items],
    ];
    const lists = interleaved([
      edited,
      lengths.slice(0, 6).map(sized),
      shorter,
      [this.chance.shuffled(sized(12)), this.chance.shuffled(items)],
    ]);
    /** @type {Recipe[]} */
    const recast =
      t === 'array'
        ? [
            { t: 'iterator', items },
            { t: 'set', items },
          ]
        : [];
    return [...options(lists.map((list) => ({ ...recipe, items: list }))), ...options(recast, declared ? 0 : WILD)];
  }

  /** @param {Slot} slot @returns {Option[]} */
  objects(slot) {
    const { chance, shapes, corpus } = this;
    const { recipe, module, name } = slot;
    const entries = entriesOf(recipe);
    const rebuilt = (/** @type {[string, Recipe][]} */ list) => ({ ...recipe, ...object(list) });
    const isAbsent = (/** @type {string} */ key) => key && !recipe.keys?.includes(key);
    const members = shapes.options(slot.shape ?? { kind: 'usage', name }, module).flatMap((option) => option.members ?? []);
    const siblings = corpus.named(name).flatMap((other) => other.keys ?? []);
    const read = this.subject.keys ?? [];
    const likely = [...members.map((member) => member.name), ...siblings].filter((key) => read.includes(key));
    const added = [...new Set([...chance.shuffled(likely), ...chance.shuffled([...read, ...siblings])])]
      .filter(isAbsent)
      .slice(0, 24)
      .flatMap((key) => {
        shapes.guessed = false;
        const member = members.find((one) => one.name === key && one.declared);
        const value = (!member && chance.pick(corpus.named(key))) || shapes.make(member?.shape ?? { kind: 'usage', name: key }, module, 2);
        const values = value.t === 'boolean' ? [plain(true), plain(false)] : [value];
        return options(
          values.map((one) => rebuilt([...entries, [key, one]])),
          shapes.guessed ? WILD : 0,
        );
      });
    /** @type {Option[]} */
    const dropped = chance
      .shuffled(entries)
      .slice(0, MAX_EDITED)
      .map(([key]) => [
        rebuilt(entries.filter(([other]) => other !== key)),
        this.absenceDoubt({ ...slot, name: key, optional: false, whole: false }),
      ]);
    const copy = chance.pick(entries)?.[1] ?? plain('a');
    const odd = ['z', '', '0', 'a b', 'constructor', chance.pick(shapes.constants.strings) ?? 'A'].filter((key) => !read.includes(key));
    const reshaped = [rebuilt([...entries].reverse()), ...odd.map((key) => rebuilt([...entries, [key, copy]]))];
    /** @type {Option[]} */
    const emptied = [
      [rebuilt([]), Math.max(0, ...dropped.map(([, doubt]) => doubt))],
      [{ ...recipe, mode: 'bare' }, DOUBTFUL],
    ];
    return interleaved([added, dropped, options(reshaped), emptied]);
  }
}

/**
 * Makes an added element differ from the one that it copies.
 * @param {Recipe} recipe
 * @param {number} i
 * @returns {Recipe}
 */
function distinct(recipe, i) {
  if (recipe.t === 'number' && typeof recipe.v === 'number') return plain(recipe.v + i);
  return recipe.t === 'string' ? plain(`${recipe.v}${i}`) : recipe;
}

module.exports = { DOUBTFUL, Values, WILD };
