import { OutOfTime } from '../core/interrupt-after.js';
import { messageOf } from '../core/diagnostic.js';
import { mapChildren, reveal, Secret, UNKNOWN, type Json, type Value } from '../core/value.js';
import { ADDED_FUNCTIONS } from './added-functions.js';
import { Arguments } from './arguments.js';
import { COLLECTION_FUNCTIONS, type CollectionFunction } from './collection-functions.js';
import { DataError, FunctionError } from './function-error.js';
import { callLibrary } from './library-functions.js';
import { Callable, waitFor, type Call, type Result, type Work } from './results.js';
import type { Run } from './run.js';
import { refuseCall, takeResult } from './take-result.js';
import type { HostFunction } from './types.js';
import { BUILT_IN_FUNCTIONS, REFUSED_FUNCTIONS } from './vocabulary.js';

function* callCollection(
  run: Run,
  name: string,
  definition: CollectionFunction,
  given: readonly Result[],
  call: Call,
): Work<Result> {
  const [least, most] = definition.takes;
  const args =
    definition.usesItem && given.length === least - 1 && call.item !== undefined
      ? new Arguments(run, name, [call.item, ...given], { ...call, args: [undefined, ...call.args] })
      : new Arguments(run, name, given, call);
  if (args.given.length < least || args.given.length > most) {
    const wanted = `${least === most ? least : `${least} or ${most}`} argument${most === 1 ? '' : 's'}`;
    const hint = name === 'merge' ? 'Put the mappings in a list: $merge([first, second]).' : undefined;
    run.fail('expression-type', call.range, `$${name} takes ${wanted}, not ${given.length}`, hint);
  }
  return run.built(definition.work ? yield* definition.work(args) : definition.compute?.(args), call.range);
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

export function withoutSecrets(value: Value): Value {
  return value instanceof Secret ? UNKNOWN : mapChildren(value, withoutSecrets);
}

function readAhead(
  run: Run,
  name: string,
  host: HostFunction,
  given: readonly Result[],
  call: Call,
  unmark: (value: Value) => Value,
): void {
  if (!host.readAhead) return;
  const values = given.map((arg, index) => {
    const range = call.args[index] ?? call.range;
    return unmark(run.checkSize(run.value(arg, range), range));
  });
  try {
    run.clock.untimed(() => host.readAhead?.call(run, ...values));
  } catch (thrown) {
    if (!(thrown instanceof FunctionError)) throw thrown;
    refuseCall(run, name, call, { ...thrown.details, message: thrown.message });
  }
}

function* callPlain(run: Run, name: string, host: HostFunction, given: readonly Result[], call: Call): Work<Result> {
  // Before any secret is opened, so that a mistake in a path or a template can still be explained.
  readAhead(run, name, host, given, call, withoutSecrets);
  const args = given.map((arg, index) => run.plain(arg, call.args[index] ?? call.range));
  if (args.includes(UNKNOWN)) {
    readAhead(run, name, host, given, call, reveal);
    return UNKNOWN;
  }
  const isOurs = host === ADDED_FUNCTIONS.get(name);
  const invoke = (): unknown => host.call(run, ...(args as Json[]));
  let returned: unknown;
  try {
    if (host.isUntimed) returned = run.clock.untimed(invoke);
    else returned = isOurs ? invoke() : run.clock.interruptible(invoke);
    if (isThenable(returned)) returned = yield* waitFor(run.clock.within(returned));
  } catch (thrown) {
    if (thrown instanceof DataError) {
      const path = run.scope.functions?.get('file')?.pathOfText?.(args[0] as string);
      const place = path === undefined ? `line ${thrown.line} of the text` : `${path}:${thrown.line}`;
      refuseCall(run, name, call, { ...thrown.details, message: `$${name} cannot read ${place}: ${thrown.message}` });
    }
    if (thrown instanceof FunctionError) refuseCall(run, name, call, { ...thrown.details, message: thrown.message });
    if (thrown instanceof OutOfTime && host.source !== undefined) {
      const message = `$${name} has not finished after ${run.clock.limit / 1000} s`;
      const hint = `Look in ${host.source} for a loop that never ends, or a promise that never settles.`;
      run.fail('expression-limit', call.range, message, hint);
    }
    if (thrown instanceof OutOfTime || isOurs) throw thrown;
    const stack = thrown instanceof Error ? thrown.stack : undefined;
    refuseCall(run, name, call, { message: `$${name} failed: ${messageOf(thrown)}`, stack });
  }
  return returned === undefined ? run.missing(call.range, 'gives no value') : takeResult(run, name, returned, call);
}

/** The function that `$name` stands for, unless the expression has given that name a value of its own. */
export function findFunction(run: Run, name: string): Callable | undefined {
  if (REFUSED_FUNCTIONS.has(name)) return undefined;
  const host = run.scope.functions?.get(name) ?? ADDED_FUNCTIONS.get(name);
  if (host) return new Callable(1, (args, call) => callPlain(run, name, host, args, call));
  const collection = COLLECTION_FUNCTIONS.get(name);
  if (collection)
    return new Callable(collection.takes[0], (args, call) => callCollection(run, name, collection, args, call));
  if (!BUILT_IN_FUNCTIONS.has(name)) return undefined;
  return new Callable(name === 'power' ? 2 : 1, (args, call) => callLibrary(run, name, args, call));
}
