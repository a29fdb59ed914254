// Writes an input as the code that a programmer would.
'use strict';
const { SLOW } = require('./build.cjs');
const { entriesOf } = require('./recipes.cjs');
const { renderKey } = require('./render.cjs');

const MAX_SOURCE = 70;

/** @param {Recipe} recipe @param {Callable[]} callables @returns {string} */
function showValue(recipe, callables) {
  const { t, v, mode, items = [] } = recipe;
  const all = () => items.map((item) => showValue(item, callables)).join(', ');
  const fields = () =>
    entriesOf(recipe)
      .map(([key, item]) => `${renderKey(key)}: ${showValue(item, callables)}`)
      .join(', ');
  const braces = () => (items.length > 0 ? `{ ${fields()} }` : '{}');
  const text = JSON.stringify(v);
  switch (t) {
    case 'undefined':
    case 'null':
      return t;
    case 'string':
      return text;
    case 'bigint':
      return `${v}n`;
    case 'symbol':
      return `Symbol.for(${text})`;
    case 'date':
      return `new Date(${v === null ? 'NaN' : JSON.stringify(new Date(v))})`;
    case 'buffer':
      return `Buffer.from(${text}, "latin1")`;
    case 'bytes':
      return `new Uint8Array(Buffer.from(${text}, "latin1"))`;
    case 'url':
      return `new URL(${text})`;
    case 'query':
      return `new URLSearchParams(${text})`;
    case 'error':
      return items.length > 0 ? `Object.assign(new Error(${text}), ${braces()})` : `new Error(${text})`;
    case 'object':
      return mode === 'bare' ? `Object.assign(Object.create(null), ${braces()})` : braces();
    case 'array':
      return `[${all()}]`;
    case 'set':
      return `new Set([${all()}])`;
    case 'map':
      return `new Map([${all()}])`;
    case 'iterator':
      return `[${all()}].values()`;
    case 'stream':
      return `Readable.from([${all()}])`;
    case 'promise':
      return showPromise(all(), mode);
    case 'function':
      return showFunction(recipe, all());
    case 'instance':
      return `new ${v}(${all()})${(recipe.steps ?? []).map((step) => ` /* then ${showCall(step, '', callables)} */`).join('')}`;
    case 'cycle':
      return '/* circular */';
    case 'same':
      return `arguments[${v}]`;
    default:
      return String(v);
  }
}

/** @param {string} value @param {Recipe['mode']} mode */
function showPromise(value, mode) {
  if (mode === 'rejects') return `sleep(${SLOW}).then(() => { throw new Error("failed"); })`;
  return mode === 'slow' ? `sleep(${SLOW}).then(() => ${value})` : `Promise.resolve(${value})`;
}

/** @param {Recipe} recipe @param {string} result */
function showFunction({ v, mode }, result) {
  const source = String(v ?? '() => {}')
    .replace(/;?__pawl\(\)\.call\(.*?(\]|arguments)\)[;,]/gs, '')
    .replace(/\s+/g, ' ')
    .replace(/^(async )?(?!function|async\b)(\w+\()/, '$1function $2');
  const own = result
    ? `() => ${result.startsWith('{') ? `(${result})` : result}`
    : source.length > MAX_SOURCE
      ? `${source.slice(0, MAX_SOURCE)}…`
      : source;
  if (mode === 'throws') return '() => { throw new Error("failed"); }';
  if (mode === 'slow' || mode === 'rejects') return `(...args) => ${showPromise(result || `(${own})(...args)`, mode)}`;
  return own;
}

/** @param {string} key */
const showKey = (key) => (renderKey(key) === key ? `.${key}` : `[${/^\d+$/.test(key) ? key : renderKey(key)}]`);

/**
 * What a step calls.
 * @param {Step} step
 * @param {string} receiver
 * @param {Callable[]} callables
 */
function showCallee({ from, callable }, receiver, callables) {
  if (from) return from[0] + from.slice(1).map(showKey).join('');
  const { role, name, path } = callables[callable];
  if (role === 'constructor') return `new ${name}`;
  return role === 'function' || role === 'value' ? name : receiver + showKey(path.at(-1) ?? '');
}

/** @param {Step} step @param {string} receiver @param {Callable[]} callables */
function showCall(step, receiver, callables) {
  const role = step.from ? 'closure' : callables[step.callable].role;
  const [callee, args] = [showCallee(step, receiver, callables), step.args.map((arg) => showValue(arg, callables)).join(', ')];
  if (role === 'getter' || role === 'value') return callee;
  if (step.bound) return `${callee}.call(self${args && ', '}${args})`;
  return role === 'setter' ? `${callee} = ${args}` : `${callee}(${args})`;
}

/**
 * The variable that holds an input's instance.
 * @param {Input} input
 * @param {Callable[]} callables
 */
function receiverName({ steps }, callables) {
  const made = steps.map((step) => callables[step.callable]).find((callable) => callable?.role === 'constructor');
  return (made?.name.split('.').at(-1) ?? 'it').replace(/^./, (letter) => letter.toLowerCase()).replace(/^(default|exports)$/, 'it');
}

/** @param {Input} input @param {Callable} subject @param {Callable[]} callables */
function showInput(input, subject, callables) {
  const receiver = receiverName(input, callables);
  const lines = Object.entries(input.env ?? {}).map(([name, value]) => `process.env.${name} = ${JSON.stringify(value)}`);
  for (const step of input.steps) {
    if (step.later) lines.push(`await sleep(${step.later})`);
    const isUsed = input.steps.some(({ from }) => from?.[0] === `result${step.id}`);
    const isMade = !step.from && callables[step.callable].role === 'constructor' && input.steps.length > 1;
    const call =
      showCall(step, receiver, callables) + (step.hurry ? ' /* not awaited */' : '') + (step.take ? ' /* left after one item */' : '');
    lines.push(`${isMade ? `const ${receiver} = ` : ''}${isUsed ? `${isMade ? '' : 'const '}result${step.id} = ` : ''}${call}`);
  }
  if (subject.role === 'load') lines.push(`import(${JSON.stringify(`./${subject.module}`)})`);
  const held = Object.entries(input.files ?? {}).filter(([, entry]) => entry !== null);
  return lines.join('; ') + (held.length > 0 ? ` // with the files ${JSON.stringify(Object.fromEntries(held))}` : '');
}

module.exports = { receiverName, showCallee, showInput };
