// A time that a test takes from the clock would differ in every run, so it is kept as a fixed one.
'use strict';
const { performance } = require('node:perf_hooks');
const { EPOCH } = require('./recipes.cjs');

const HOUR = 3_600_000;
/** A count of seconds is rounded, either way. */
const SLACK = 1000;
const started = performance.timeOrigin - SLACK;

/**
 * A time, in milliseconds or seconds, is the clock's if it is within the hour, or whole hours from a moment of this process.
 * @param {number} time
 */
function steady(time) {
  for (const unit of [1, 1000]) {
    const away = time * unit - started;
    const hours = Math.round(away / HOUR);
    const since = away - hours * HOUR;
    const isOfClock = Math.abs(away) < HOUR || (since >= 0 && since <= performance.now() + 2 * SLACK);
    if (isOfClock && Math.abs(hours) < 24 * 400) return (EPOCH + hours * HOUR) / unit;
  }
  return time;
}

/** Times as Date writes them, and as counts since 1970. The colons may be escaped as in an address. */
const FORMS = [
  /\d{4}-\d\d-\d\dT\d\d(:|%3A)\d\d\1\d\d(\.\d+)?Z/,
  /\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT/,
  /\w{3} \w{3} \d\d \d{4} [\d:]{8} GMT[-+]\d{4}/,
  /(?<!\d)\d{10}(\d{3})?(?!\d)/,
];
const TIMES = new RegExp(FORMS.map((form) => form.source).join('|'), 'g');

/** @param {string} text */
const steadyText = (text) =>
  text.replace(TIMES, (written, colon = ':') => {
    const isCount = /^\d+$/.test(written);
    const time = isCount ? Number(written) : Date.parse(written.replaceAll(colon, ':'));
    const kept = new Date(steady(time));
    if (Object.is(kept.getTime(), time)) return written;
    if (isCount) return String(kept.getTime());
    return written.endsWith('Z') ? kept.toISOString().replaceAll(':', colon) : kept.toUTCString();
  });

module.exports = { steady, steadyText };
