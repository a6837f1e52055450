/**
 * Starts the runner of Pulumi's SDK for Node, with these changes:
 *
 * - What serializes functions is loaded on first use. It brings TypeScript, npm and a debugger, which take half of a run.
 * - The pattern for a stack frame also matches anonymous functions, such as those of `apply`.
 * - An error is not formatted in colour, which in Node 20.20 may never end.
 * - The program fails if it ends while an `apply` is waiting, or by `process.exit(0)`.
 */
export const NODE_LAUNCHER = String.raw`{
const { existsSync, writeSync } = require('fs'), { inspect } = require('util');
const runner = process.argv[1], inSdk = (path) => require('path').join(runner, '../../..', path);

function defer(path, ...names) {
  const load = () => (require.cache[path] === standIn && delete require.cache[path], require(path));
  const functions = names.map((name) => [name, (...args) => load()[name](...args)]);
  const standIn = { id: path, filename: path, loaded: true, children: [], exports: Object.fromEntries(functions) };
  require.cache[path] = standIn;
}
defer(inSdk('runtime/closure/serializeClosure.js'), 'serializeFunction', 'serializeFunctionAsync');
defer(inSdk('runtime/closure/codePaths.js'), 'computeCodePaths');
require(inSdk('runtime/closure/v8Hooks.js')).isInitializedAsync = async () => {};

require(runner);
if (existsSync(inSdk('cmd/run/error.js'))) require(inSdk('cmd/run/error.js')).defaultErrorMessage = (thrown) => inspect(thrown);
require(inSdk('resource.js')).Resource.framePositionRegExp =
  /^\s*at (?:async )?(?:.*? \()?(?:file:\/\/)?(?<file>.*):(?<line>\d+):(?<column>\d+)\)?$/;

const { prototype } = require(inSdk('output.js')).Output, { apply } = prototype, waiting = new Set();
prototype.apply = function (...args) {
  const result = apply.apply(this, args), place = new Error('it ended before this apply() had finished');
  const done = () => waiting.delete(place);
  waiting.add(place);
  result.isKnown.then(done, done);
  return result;
};
let isIdle = false;
process.on('beforeExit', () => (isIdle = true));
process.on('exit', (code) => {
  const [problem = isIdle ? undefined : new Error('it called process.exit(0)')] = waiting;
  if (code !== 0 || process.exitCode || !problem) return;
  writeSync(2, problem.stack + '\n');
  process.exitCode = 1;
});
}`;
