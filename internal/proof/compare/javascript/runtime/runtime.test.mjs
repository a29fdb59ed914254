// Tests of the runtime's parts that run none of a project's code.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { Builder } from './build.cjs';
import { Chance } from './chance.cjs';
import { Describer } from './describe.cjs';
import { EPOCH, FOLDER } from './recipes.cjs';
import { Renderer } from './render.cjs';
import { nearMatches } from './scalars.cjs';
import { Shapes } from './shapes.cjs';
import { keepPath, snapshot } from './snapshot.cjs';

const render = (/** @type {unknown} */ value) => new Renderer({}).render(value);

const SOURCES = [
  'undefined',
  'null',
  'NaN',
  '0',
  '0n',
  '"0"',
  'false',
  '""',
  '[]',
  '[undefined]',
  '[[]]',
  '({})',
  '({ a: undefined })',
  '({ a: null })',
  'Object.create(null)',
  'new Set([1, 2])',
  'new Set([2, 1])',
  'new Map([[1, 2]])',
  'new Date(0)',
  'new Date(NaN)',
  '/a/g',
  '/a/',
  'new Uint8Array([0, 255])',
  'new Error("a")',
  'Object.assign(new Error("a"), { code: 1 })',
  'JSON.parse(\'{"__proto__": 1}\')',
  '((a) => (a.b = [a], a))({})',
  '((a) => (a.b = [], a.b.push(a.b), a))({})',
];

test('a value of another realm is made again as it was, and no two read alike', () => {
  const builder = new Builder({ renderer: new Renderer({}), self: {}, called() {}, instance() {}, lend() {} });
  const texts = SOURCES.map((source) => {
    const recipe = new Describer(() => undefined, String).describe(runInNewContext(source));
    const text = render(builder.build(JSON.parse(JSON.stringify(recipe)), 'value'));
    assert.equal(text, render((0, eval)(source)), source);
    return text;
  });
  assert.equal(new Set(texts).size, texts.length);
});

test('a time near the present is kept alike in every run, and another as it is', () => {
  /** @type {((time: Date) => number | string | Date)[]} */
  const forms = [
    Number,
    String,
    (time) => time,
    (time) => Math.floor(Number(time) / 1000),
    (time) => `id-${Number(time)}`,
    (time) => `at=${time.toISOString()}`,
    (time) => encodeURIComponent(time.toISOString()),
    (time) => `Expires=${time.toUTCString()}; Secure`,
  ];
  const keep = (/** @type {unknown} */ value) => new Describer(() => undefined, String).describe(value).v;
  const present = Date.now();
  for (const form of forms) {
    const [now, soon, tomorrow] = [0, 62_002, 86_400_000].map((later) => keep(form(new Date(present + later))));
    assert.equal(now, soon);
    assert.notEqual(now, tomorrow);
    for (const spelt of [1_257_894_001_000, present + 86_400_000 + 120_000].map((time) => form(new Date(time)))) {
      assert.equal(keep(spelt), spelt.valueOf());
    }
  }
  assert.equal(keep('ISBN 0306406152'), 'ISBN 0306406152');
});

test('a file with the time in its path is kept with its content', (t) => {
  const folder = mkdtempSync(join(tmpdir(), `case-${Date.now()}-`));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, `${Date.now()}.json`);
  writeFileSync(file, '{}');
  const places = new Map();
  const kept = new Describer(() => undefined, (text) => keepPath(text, '/project', places)).describe(file).v;
  assert.equal(kept, `${FOLDER}/work/${EPOCH}.json`);
  assert.equal(snapshot(places)?.[`work/${EPOCH}.json`], '{}');
});

test('what is made from a type fits it, and not its neighbour', () => {
  /** @type {(name: string, ...of: Shape[]) => Shape} */
  const named = (name, ...of) => ({ kind: 'name', name, of });
  const members = [
    { name: 'size', shape: named('number') },
    { name: 'next', shape: named('Tree'), optional: true },
  ];
  const order = /** @type {any} */ ({ types: { Tree: { kind: 'object', members } }, classes: {}, usages: {} });
  const shapes = new Shapes(order, new Chance('seed'), { strings: [], numbers: [] });
  /** @type {Shape[]} */
  const types = [
    named('Tree'),
    named('Map', named('string'), named('Tree')),
    { kind: 'tuple', of: [named('Date'), named('boolean')] },
    { kind: 'union', of: [{ kind: 'literal', value: 'a' }, named('null')] },
  ];
  for (let i = 0; i < 400; i++) {
    const made = shapes.make(types[i % types.length], '');
    assert.ok(shapes.fits(made, types[i % types.length], ''), JSON.stringify(made));
    assert.ok(!shapes.fits(made, types[(i + 1) % types.length], ''), JSON.stringify(made));
  }
});

test('a regular expression gives a text that it matches', () => {
  for (const pattern of [/^\d{4}-\d{2}$/, /^(?:get|set)[A-Z]\w+/, /\[[^\]]*\]/, /^#[0-9a-f]{6}$/i]) {
    assert.ok(
      nearMatches(String(pattern)).some((text) => pattern.test(text)),
      String(pattern),
    );
  }
});
