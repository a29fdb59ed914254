// A reporter for `node --test` that tells pawl how each test ended, one JSON object a line.
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';

/**
 * @param {AsyncIterable<{type: string, data: any}>} events
 * @returns {AsyncGenerator<string>}
 */
export default async function* report(events) {
  /** @type {string[]} */
  const names = [];
  /** @type {Map<string, string>} */
  const printed = new Map();
  let topFile = '';
  for await (const { type, data } of events) {
    const file = data?.file?.startsWith('file:') ? fileURLToPath(data.file) : (data?.file ?? '');
    if (type === 'test:stderr' || type === 'test:stdout') {
      printed.set(file, ((printed.get(file) ?? '') + data.message).slice(-8000));
    } else if (type === 'test:start') {
      names.splice(data.nesting, Infinity, data.name);
      if (data.nesting === 0) topFile = file;
    } else if (type === 'test:pass' || type === 'test:fail') {
      const error = data.details?.error;
      const excused = [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false);
      // Node reports a file as a test if it has none, or fails outside them.
      const isFile = data.nesting === 0 && file.endsWith(data.name) && /\.[cm]?[jt]sx?$/.test(data.name);
      yield JSON.stringify({
        kind: 'result',
        name: isFile ? file : [topFile, ...names.slice(0, data.nesting), data.name].join(' > '),
        outcome: excused ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed',
        output: error ? (isFile && printed.get(file)) || inspect(error.cause ?? error) : '',
      }) + '\n';
    }
  }
}
