// The top-level variables of the loaded modules, as text.
'use strict';
const { Renderer } = require('./render.cjs');
const { trace } = require('./trace.cjs');

const MAX_STATE = 1000;

/** @type {Set<string>} the modules that have been loaded, and their variables as they then were */
const startingState = new Set();

/** @param {string[]} modules @returns {string[]} a line for each top-level variable */
function moduleState(modules) {
  return modules.flatMap((module) => {
    const { names = {}, state = [] } = trace.scopes.get(module) ?? {};
    return state.map((name) => {
      const renderer = new Renderer({});
      return `${module} ${name} ${renderer.render(names[name](), { limit: MAX_STATE })} ${renderer.faint.join()}`;
    });
  });
}

function noteStartingState() {
  const unknown = [...trace.scopes.keys()].filter((module) => !startingState.has(module));
  for (const line of [...unknown, ...moduleState(unknown)]) startingState.add(line);
}

const allState = () => moduleState([...trace.scopes.keys()].sort());

const changedState = () => allState().filter((line) => !startingState.has(line));

module.exports = { allState, changedState, noteStartingState };
