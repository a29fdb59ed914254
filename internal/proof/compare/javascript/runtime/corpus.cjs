// The calls that the tests made, in an order that depends only on their content.
'use strict';
const { readFileSync, readdirSync } = require('node:fs');
const { join } = require('node:path');
const { hash } = require('./chance.cjs');
const { entriesOf } = require('./recipes.cjs');

const MAX_SAMPLES = 600;
const MAX_VALUES = 12;
const MAX_NOTED = 3000;
const SHORTEST = 30;

class Corpus {
  /** @type {Map<number, Input[]>} by callable */
  samples = new Map();
  /** @type {Map<string, Map<string, Recipe>>} the values of each parameter and property name */
  values = new Map();

  /** @param {string} folder @param {Callable[]} callables */
  constructor(folder, callables) {
    const logs = readdirSync(folder).filter((name) => name.endsWith('.calls'));
    const lines = [...new Set(logs.flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').slice(0, -1)))];
    /** @type {Map<number, {input: Input, rank: string}[]>} */
    const all = new Map();
    for (const line of lines.sort((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
      /** @type {Input} */
      const input = JSON.parse(line);
      const { callable, args } = input.steps[input.main];
      all.get(callable)?.push({ input, rank: hash(line) }) ?? all.set(callable, [{ input, rank: '' }]);
      if (line.length < MAX_NOTED) args.forEach((arg, i) => this.note(callables[callable].parameters[i]?.name ?? '', arg));
    }
    for (const [callable, calls] of all) {
      const others = calls.slice(SHORTEST).sort((a, b) => (a.rank < b.rank ? -1 : 1));
      this.samples.set(
        callable,
        [...calls.slice(0, SHORTEST), ...others].slice(0, MAX_SAMPLES).map(({ input }) => input),
      );
    }
  }

  /** @param {string} name @param {Recipe} recipe */
  note(name, recipe) {
    const known = this.values.get(name) ?? new Map();
    const ofItsKind = [...known.values()].filter(({ t }) => t === recipe.t).length;
    if (name && ofItsKind < MAX_VALUES && recipe.t !== 'cycle' && recipe.t !== 'same')
      this.values.set(name, known.set(JSON.stringify(recipe), recipe));
    if (recipe.t === 'object') entriesOf(recipe).forEach(([key, item]) => this.note(key, item));
    else recipe.items?.forEach((item) => this.note(`${name}[]`, item));
  }

  /** @param {number} callable */
  calls(callable) {
    return this.samples.get(callable) ?? [];
  }

  /** @param {string} name */
  named(name) {
    return [...(this.values.get(name)?.values() ?? [])];
  }
}

module.exports = { Corpus };
