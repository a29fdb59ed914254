// The hook that a changed file of tests calls with each value that it computes.
'use strict';
const { createHash, randomUUID } = require('node:crypto');
const { openSync, writeSync } = require('node:fs');
const { join } = require('node:path');
const { inspect } = require('node:util');

const MAX_VALUES = 300;
/** None of the value's own code may run, or the test would not be the same. */
const LOOKING = { depth: 5, customInspect: false, showProxy: true, maxArrayLength: 1000, maxStringLength: null, breakLength: Infinity };

const log = openSync(join(__dirname, '..', `${randomUUID()}.values`), 'a');
/** @type {number[]} */
const counts = [];

/** @param {unknown} value */
function describe(value) {
  try {
    // The hooks move code along its line, and so change a stack.
    return inspect(value, LOOKING).replace(/\n\s+(at |\.\.\. \d+ lines matching).*/g, '');
  } catch {
    return randomUUID();
  }
}

/** @param {number} site @param {unknown} value */
function see(site, value) {
  counts[site] = (counts[site] ?? 0) + 1;
  if (counts[site] <= MAX_VALUES) writeSync(log, `${site} ${createHash('sha256').update(describe(value)).digest('base64')}\n`);
}

module.exports = see;
