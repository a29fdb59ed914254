// Other strings and numbers to try in place of one.
'use strict';
const { FOLDER } = require('./recipes.cjs');

const MAX_LENGTH = 2100;
const MAX_WORDS = 12;
const STRINGS = [
  '',
  ' ',
  'a',
  'A',
  '0',
  '1',
  '-1',
  '1.5',
  '007',
  '1e3',
  '0x1f',
  '12px',
  'true',
  'false',
  'null',
  'a b',
  ' a ',
  'a,b',
  'a.b.c',
  'a/b',
  'a-b_c',
  'a\nb',
  'a\r\nb\r\n',
  '\t',
  'é',
  'İß',
  '日本',
  '😀',
  '%',
  '%20',
  '$&',
  '\\',
  '"',
  "'",
  '<b>&',
  '.*',
  'constructor',
  '__proto__',
  'toString',
];
/** One input with many characters finds a changed class of them sooner than many inputs with one. */
const ALPHABETS = ['a!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~z', 'AZ_az_09', 'a \t\r\n\u00a0b  c', 'aÉéßİı日😀z'];
const WORDS = ['', '0', '-1', '1.5', '10', 'A', 'é', '😀', ' ', 'constructor'];
const NUMBERS = [0, 1, -1, 2, 3, -3, 0.5, 1.5, -0.5, -2.5, 0.1, 1.005, 7, 9, 10, 11, 100, 255, 1000, 2 ** 31, 2 ** 32 + 1, 1e13];

/** @param {string} text @param {number} length */
const resized = (text, length) =>
  length >= 0 && length <= MAX_LENGTH ? (text || 'a').repeat(Math.ceil(length / (text.length || 1))).slice(0, length) : text;

/**
 * The amounts by which a number or a length might turn a comparison.
 * @param {number} value
 * @param {Outcome['operands']} operands
 */
function turning(value, operands) {
  const direct = [];
  const derived = [];
  for (const [, a, b] of operands) {
    if (typeof a !== 'number' || typeof b !== 'number') continue;
    if (a === value || b === value) direct.push(a + b - value);
    else derived.push(value + b - a, value + a - b, ...(a ? [(value * b) / a] : []));
  }
  return [...new Set([...direct, ...derived.slice(0, 6)].flatMap((near) => [near, near + 1, near - 1]))].filter(Number.isFinite);
}

/** @param {string} text @param {Outcome['operands']} operands @returns {string[]} */
function guidedStrings(text, operands) {
  const swapped = operands.flatMap(([, a, b]) => {
    if (typeof a !== 'string' || typeof b !== 'string' || a === b) return [];
    return [
      [a, b],
      [b, a],
    ]
      .filter(([from]) => (from ? text.includes(from) : !text))
      .map(([from, to]) => text.replace(from, () => to));
  });
  return [
    ...new Set(swapped),
    ...turning(text.length, operands)
      .filter(Number.isInteger)
      .slice(0, 9)
      .map((length) => resized(text, length)),
  ];
}

/** @param {string} text @param {string[]} constants @param {Chance} chance @returns {string[]} */
function otherStrings(text, constants, chance) {
  if (text.startsWith(FOLDER)) return [`${text}/`, `${text}/missing`, `${text}.missing`, `${text}/../${text.split('/').at(-1)}`];
  const [reworded, repeated] = /** @type {string[][]} */ ([[], []]);
  const marks = chance.shuffled([...new Set(text.match(/[^\p{L}\d]/gu))]).slice(0, 3);
  const words = [...text.matchAll(/[\p{L}\d]+|\s+|[^]/gu)];
  for (const { 0: word, index } of chance.shuffled(words).slice(0, MAX_WORDS)) {
    const [before, after] = [text.slice(0, index), text.slice(index + word.length)];
    const others = [
      '',
      word + word,
      chance.pick(words)[0],
      chance.pick(WORDS),
      chance.pick(WORDS),
      chance.pick(STRINGS),
      chance.pick(constants) ?? '',
    ];
    // A part that is said again, first with less in it.
    if (/^[\p{L}\d]/u.test(word)) repeated.push(...marks.map((mark) => before + mark + text));
    reworded.push(...others.map((other) => before + other + after), before, after, before + word + (chance.pick(constants) ?? ' ') + after);
  }
  const cased = [
    text.toUpperCase(),
    text.toLowerCase(),
    ` ${text}`,
    `${text} `,
    `${text}\n`,
    `\ufeff${text}`,
    text.replaceAll('\n', '\r\n'),
  ];
  const joined = [`${text}x`, text.slice(1), text.slice(0, -1), resized(text, 300)];
  const around = chance
    .shuffled(constants)
    .slice(0, 12)
    .flatMap((constant) => [text + constant, constant + text, text + constant + text]);
  const parts = [reworded, repeated, STRINGS, constants, [...cased, ...joined], around].map((part) => chance.shuffled(part));
  // Every object has a constructor, which tells its own keys from the rest.
  return ['', 'constructor', text + text, ...ALPHABETS.map((alphabet) => text + alphabet), ...interleaved([...parts, ALPHABETS])];
}

/** @param {number} value @param {number[]} constants @param {Chance} chance */
function otherNumbers(value, constants, chance) {
  const near = [value + 1, value - 1, -value, value * 2, value + 0.5];
  const around = constants.flatMap((constant) => [constant, constant + 1, constant - 1, -constant]);
  return [0, -1, ...interleaved([near, around, NUMBERS].map((part) => chance.shuffled(part)))];
}

/** Some texts that a regular expression may match, or nearly. @param {string} literal */
function nearMatches(literal) {
  const source = literal.slice(1, literal.lastIndexOf('/'));
  const classes = [...source.matchAll(/\[\^?((?:\\.|[^\]\\])+)\]/g)].flatMap((match) => [...match[1].replace(/\\./g, '')]);
  const sample = source
    .replace(/\[\^(?:\\.|[^\]\\])*\]/g, 'q')
    .replace(/\[(\\.|[^\]\\])(?:\\.|[^\]\\])*\]/g, '$1')
    .replace(/\\d/g, '7')
    .replace(/\\[wSD]/g, 'w')
    .replace(/\\[sW]/g, ' ')
    .replace(/\\n/g, '\n')
    .replace(/\\[bB]/g, '')
    .replace(/(\\?.)\{(\d{1,2})(?:,\d*)?\}/g, (_, one, count) => one.repeat(Number(count)))
    .replace(/\\(.)|\(\?<\w+>|\(\?<?[:=!]|[()^$*+?]/g, '$1');
  return [...sample.split('|'), ...classes.slice(0, 12)];
}

/**
 * Takes from each list in turn.
 * @template T
 * @param {T[][]} lists
 */
function interleaved(lists) {
  const longest = Math.max(0, ...lists.map((list) => list.length));
  const all = [];
  for (let i = 0; i < longest; i++) for (const list of lists) if (i < list.length) all.push(list[i]);
  return all;
}

module.exports = { MAX_LENGTH, guidedStrings, interleaved, nearMatches, otherNumbers, otherStrings, turning };
