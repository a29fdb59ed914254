// Runs the subjects whose numbers it is given, and logs what they do. Other lanes run others at the same time.
'use strict';
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { join } = require('node:path');
const { installClock } = require('./clock.cjs');
const { Corpus } = require('./corpus.cjs');
const { Execution } = require('./execute.cjs');
const { installFiles } = require('./files.cjs');
const { Modules } = require('./modules.cjs');
const { Search } = require('./search.cjs');
const { showInput } = require('./show.cjs');
const { WILD } = require('./values.cjs');
const { beat, startWatchdog } = require('./watchdog.cjs');
const { installWorld } = require('./world.cjs');

/** An input that takes the old code more turns than this is left out. The new code gets far more before it is said not to end. */
const OLD_TURNS = 30_000;
const NEW_TURNS = 3_000_000;
const MAX_ENDLESS = 3;
/** Results that show that a value was not what the code is meant for. */
const GARBAGE = /\bNaN\b|\[object Object\]|Invalid Date|^[^"]*("[^"]*"[^"]*)*"[^"]*undefined/;

const folder = join(__dirname, '..');
const readJSON = (/** @type {string} */ name) =>
  existsSync(join(folder, name)) ? JSON.parse(readFileSync(join(folder, name), 'utf8')) : undefined;
/** @type {Order} */
const order = readJSON('order.json');
/** @type {{function: number, key: string}[] | undefined} */
const only = readJSON('only.json');
const modules = new Modules(order);
const { exit } = process;
const lane = process.env.PAWL_LANE;

/** The log of one subject. It counts for each function that the subject answers for. */
class Log {
  /** @type {string[]} */
  lines = [];
  /** How many sure inputs, and how many doubtful ones, did not end. */
  endless = [0, 0];

  /** @param {Subject} subject */
  constructor(subject) {
    this.subject = subject;
    this.callable = order.callables[subject.callable];
    this.needs = new Set(subject.needs);
  }

  /** @param {object} record */
  add(record) {
    for (const index of this.subject.functions) this.lines.push(`${JSON.stringify({ function: index, ...record })}\n`);
  }

  flush() {
    appendFileSync(join(folder, `probe${lane}.log`), `\n${this.lines.splice(0).join('')}`);
  }

  /**
   * Runs an input, and logs it unless it has no key.
   * @param {Input} input
   * @param {string} key
   */
  async run(input, key) {
    beat();
    modules.forget(only ? undefined : this.callable.module);
    const outcome = await new Execution(order, modules, this.subject, input).run(order.budget ? OLD_TURNS : NEW_TURNS);
    const { seen, faint, outside, blind } = outcome;
    if (blind && !(outside && order.budget)) this.add({ blind });
    if (outcome.endless) this.endless[input.doubt ? 1 : 0]++;
    const isGarbage = input.distance > 0 && !this.subject.nan && seen.some(({ text }) => GARBAGE.test(text));
    // To fail on a value of another type is no change, nor is it to give other nonsense for nonsense.
    if (!key || (outside && order.budget) || (outcome.broke && input.doubt === WILD) || (isGarbage && input.doubt)) return outcome;
    this.add({
      key: `${this.subject.callable}:${key} ${outcome.premise}`,
      seen,
      faint,
      distance: input.distance,
      entered: outcome.entered,
      input: order.budget ? showInput(input, this.callable, order.callables).slice(0, 700) : '',
      doubtful: Boolean(input.doubt) || isGarbage || (outcome.quirk && input.distance > 0),
      sites: [...outcome.sites.keys()].filter((site) => this.needs.has(site)),
    });
    return outcome;
  }
}

/** @param {Log} log @param {string} file @param {Corpus} corpus */
async function derive(log, file, corpus) {
  /** @type {[string, Input][]} */
  const inputs = [];
  const isExhaustive = await new Search(order, log.subject, corpus, async (input, key) => {
    const outcome = await log.run(input, key);
    if (key && !outcome.outside) inputs.push([key, input]);
    return outcome;
  }).explore();
  writeFileSync(join(folder, file), JSON.stringify({ inputs, isExhaustive }));
  return isExhaustive;
}

/** @param {Log} log @param {string} file */
async function repeat(log, file) {
  /** @type {{inputs: [string, Input][], isExhaustive: boolean}} */
  const { inputs, isExhaustive } = readJSON(file) ?? { inputs: [], isExhaustive: false };
  const wanted = only && new Set(only.map(({ key }) => key.split(' ')[0]));
  for (const [key, input] of inputs) {
    if (wanted ? wanted.has(`${log.subject.callable}:${key}`) : log.endless[input.doubt ? 1 : 0] < MAX_ENDLESS) await log.run(input, key);
    if (log.lines.length > 100) log.flush();
  }
  if (log.endless.includes(MAX_ENDLESS)) log.add({ blind: 'it does not end on some inputs' });
  return isExhaustive;
}

/** @param {number[]} numbers */
async function main(numbers) {
  const corpus = order.budget ? new Corpus(folder, order.callables) : undefined;
  await startWatchdog();
  installClock();
  installFiles();
  installWorld();
  syncBuiltinESMExports();
  for (const i of numbers) {
    const subject = order.subjects[i];
    appendFileSync(join(folder, `begun${lane}`), '.');
    const log = new Log(subject);
    log.add({ began: true });
    log.flush();
    try {
      modules.forget();
      log.add({ exhaustive: corpus ? await derive(log, `${i}.inputs`, corpus) : await repeat(log, `${i}.inputs`) });
    } catch (error) {
      log.add({ blind: `${log.callable.module} does not run in plain Node.js: ${String(error).split('\n')[0]}` });
    }
    log.add({ ended: true });
    log.flush();
  }
}

void main(process.argv.slice(2).map(Number)).finally(() => exit(0));
