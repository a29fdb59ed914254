// A thread that ends the process if one input takes too long or too much. It works even if the input never yields.
'use strict';
const { once } = require('node:events');
const { Worker, isMainThread, workerData } = require('node:worker_threads');

const MAX_CPU_SECONDS = 6;
const MAX_SECONDS = 60;
const MAX_BYTES = 2 * 2 ** 30;
const LOOKS_A_SECOND = 4;

const heart = new Int32Array(new SharedArrayBuffer(4));

/** Called as each input begins. */
const beat = () => void Atomics.add(heart, 0, 1);

/** It waits for the thread, whose start would else be taken for some input's doing. */
async function startWatchdog() {
  const worker = new Worker(__filename, { workerData: heart, execArgv: [] });
  await once(worker, 'online');
  worker.unref();
}

/** @param {Int32Array} beats */
function watch(beats) {
  let last = { count: -1, cpu: process.cpuUsage(), looks: 0 };
  setInterval(() => {
    const count = Atomics.load(beats, 0);
    if (count !== last.count) last = { count, cpu: process.cpuUsage(), looks: 0 };
    const { user, system } = process.cpuUsage(last.cpu);
    const isStuck = user + system > MAX_CPU_SECONDS * 1e6 || ++last.looks > MAX_SECONDS * LOOKS_A_SECOND;
    if (isStuck || process.memoryUsage.rss() > MAX_BYTES) process.kill(process.pid, 'SIGKILL');
  }, 1000 / LOOKS_A_SECOND);
}

if (!isMainThread) watch(workerData);

module.exports = { beat, startWatchdog };
