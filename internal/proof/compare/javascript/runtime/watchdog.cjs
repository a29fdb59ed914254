// A thread that ends the process if one input takes too long or too much. It works even if the input never yields.
'use strict';
const { Worker, isMainThread, workerData } = require('node:worker_threads');

const MAX_CPU_SECONDS = 6;
const MAX_SECONDS = 60;
const MAX_BYTES = 2 * 2 ** 30;
const LOOKS_A_SECOND = 4;

/** @returns {() => void} what to call as each input begins */
function startWatchdog() {
  const beats = new Int32Array(new SharedArrayBuffer(4));
  new Worker(__filename, { workerData: beats }).unref();
  return () => void Atomics.add(beats, 0, 1);
}

/** @param {Int32Array} beats */
function watch(beats) {
  let last = { beat: -1, cpu: process.cpuUsage(), looks: 0 };
  setInterval(() => {
    const beat = Atomics.load(beats, 0);
    if (beat !== last.beat) last = { beat, cpu: process.cpuUsage(), looks: 0 };
    const { user, system } = process.cpuUsage(last.cpu);
    const isStuck = user + system > MAX_CPU_SECONDS * 1e6 || ++last.looks > MAX_SECONDS * LOOKS_A_SECOND;
    if (isStuck || process.memoryUsage.rss() > MAX_BYTES) process.kill(process.pid, 'SIGKILL');
  }, 1000 / LOOKS_A_SECOND);
}

if (!isMainThread) watch(workerData);

module.exports = { startWatchdog };
