import type jsonata from 'jsonata';
import { isList, isMapping, Unknown, UNKNOWN, type Json } from '../core/value.js';
import { CORRECTED_FUNCTIONS } from './corrected-functions.js';
import { FunctionError } from './function-error.js';
import { toJson } from './json-text.js';
import { isJsonataFault, loadJsonata, type JsonataFault, type Original } from './load-jsonata.js';
import { Callable, Sequence, waitFor, type Call, type Result, type Work } from './results.js';
import { describe, type Run } from './run.js';
import { refuseCall, takeResult } from './take-result.js';

/** A built-in function as JSONata holds it. */
interface Definition {
  readonly implementation: (...args: unknown[]) => unknown;
  readonly signature: { readonly definition: string; validate(args: unknown[], item: unknown): unknown[] };
}

/** What JSONata's text functions ask of a regular expression. */
interface Match {
  readonly match: string;
  readonly start: number;
  readonly end: number;
  /** The start in characters, as `$substring` counts them. In `start` and `end`, an emoji counts twice. */
  readonly index: number;
  readonly groups: readonly (string | undefined)[];
  readonly next: () => Match | undefined;
}

const TAKE_LISTS = new Set(['sum', 'max', 'min', 'average', 'join', 'zip']);
/** The running time of these functions depends on their picture string and not on the size of their input. */
const USES_PICTURE = /^(?:format|parse|toMillis|fromMillis)/;
const LONG_TEXT = 10_000;

let library: jsonata.Focus | undefined;

/** JSONata exposes its built-in functions only during an evaluation, so one is started to get them. */
async function borrowLibrary(): Promise<jsonata.Focus> {
  const expression = loadJsonata()('$borrow()');
  expression.registerFunction('borrow', function (this: jsonata.Focus) {
    return this;
  });
  library = (await expression.evaluate(null)) as jsonata.Focus;
  return library;
}

/** JSONata adds the message to an error only when the error leaves an evaluation. */
async function wordsOf(fault: JsonataFault, name: string): Promise<string> {
  const raise = (): Promise<never> => Promise.reject(Object.assign(fault, { token: name }));
  await loadJsonata()('$raise()')
    .evaluate(null, { raise })
    .catch(() => undefined);
  return fault.message ?? fault.code;
}

function countCharacters(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0);
}

/** Finds the first match alone, and the others in one go if they are asked for, since each timed search has a cost. */
function matcherOf(run: Run, pattern: RegExp, call: Call): (text: string) => Match | undefined {
  return (text) => {
    let all: RegExpExecArray[] | undefined;
    const findAll = (): RegExpExecArray[] => {
      const found: RegExpExecArray[] = [];
      for (const match of text.matchAll(pattern)) run.checkItems(found.push(match), call.range);
      return found;
    };
    const describeMatch = (
      found: RegExpExecArray | null | undefined,
      position: number,
      last?: Match,
    ): Match | undefined => {
      if (!found) return undefined;
      if (position > 0 && found[0] === '') {
        run.fail('function-failed', call.range, 'the regular expression matches empty text', 'Use + in place of *.');
      }
      const end = found.index + found[0].length;
      const next = (): Match | undefined =>
        end >= text.length
          ? undefined
          : describeMatch((all ??= run.clock.interruptible(findAll))[position + 1], position + 1, match);
      const index = (last?.index ?? 0) + countCharacters(text.slice(last?.start, found.index));
      const match: Match = { match: found[0], start: found.index, end, index, groups: found.slice(1), next };
      return match;
    };
    return describeMatch(
      run.clock.interruptible(() => new RegExp(pattern).exec(text)),
      0,
    );
  };
}

function matchData({ match, index, groups }: Match): Json {
  return {
    match,
    start: index,
    end: index + countCharacters(match),
    index,
    groups: groups.map((group) => group ?? null),
  };
}

/** `$match` hands `start` on to the user, while the other functions cut the text there. */
function inCharacters(match: Match | undefined): Match | undefined {
  return match && { ...match, start: match.index, next: () => inCharacters(match.next()) };
}

/** A regular expression can be called too: `name ~> /^a/`. */
export function regexFunction(run: Run, pattern: RegExp): Callable {
  // oxlint-disable-next-line require-yield -- a call is a computation, and this one never waits
  function* test([subject]: readonly Result[], call: Call): Work<Result> {
    const text = run.asText(subject, call.args[0] ?? call.range);
    if (text instanceof Unknown) return text;
    const match = matcherOf(run, pattern, call)(text);
    return new Sequence(match ? [matchData(match)] : [], 'matches');
  }
  return new Callable(1, test, pattern);
}

/** Carries an unknown out of a function that JSONata has called back. */
class UnknownInside extends Error {}

function toLibrary(run: Run, name: string, arg: Result, index: number, call: Call): unknown {
  const range = call.args[index] ?? call.range;
  if (arg instanceof Callable) {
    const matcher = arg.pattern && matcherOf(run, arg.pattern, call);
    if (matcher) return name === 'match' ? (text: string): Match | undefined => inCharacters(matcher(text)) : matcher;
    if (name !== 'replace' || index === 0) return run.value(arg, range);
    return async (match: Match): Promise<string> => {
      const text = run.asText(await run.finish(arg.call([matchData(match)], { ...call, args: [] })), range);
      if (text instanceof Unknown) throw new UnknownInside();
      return text;
    };
  }
  const wantsList = TAKE_LISTS.has(name) && (index === 0 || name === 'zip');
  return run.plain(wantsList ? run.list(arg, range) : arg, range);
}

function needsItem({ signature }: Definition, args: unknown[]): boolean {
  return signature.validate(args, undefined)[0] === undefined && signature.definition.includes('-');
}

const KINDS: Readonly<Record<string, string>> = {
  s: 'text',
  n: 'a number',
  b: 'true or false',
  a: 'a list',
  o: 'a mapping',
  f: 'a pattern',
};

/** Says a signature such as `<s-nn?:s>` in words. */
function describeSignature(signature: string): string {
  const parameters = signature
    .slice(1, -1)
    .replace(/<[^<>]*>/g, '')
    .replace(/:.*/, '');
  const words = [...parameters.matchAll(/(\(\w+\)|\w)([-?+]?)/g)].map(([, kinds = '', mark]) => {
    const choices = (kinds.match(/\w/g) ?? []).map((kind) => KINDS[kind] ?? 'any value').join(' or ');
    return mark === '?' ? `perhaps ${choices}` : choices;
  });
  return words.join(', then ');
}

function* explain(
  run: Run,
  name: string,
  definition: Definition,
  args: readonly unknown[],
  fault: JsonataFault,
  call: Call,
): Work<never> {
  const index = (fault.index ?? 1) - 1;
  const range = call.args[index] ?? call.range;
  if (fault.code === 'T0412') {
    const hint =
      fault.type === 'strings'
        ? 'Turn each item into text with $map(list, $string).'
        : 'Turn each item into a number with $map(list, $number).';
    return run.fail(
      'expression-type',
      range,
      `$${name} needs a list that holds only ${fault.type === 'strings' ? 'text' : 'numbers'}`,
      hint,
    );
  }
  if (fault.code === 'T0410' || fault.code === 'T0411') {
    const given = args[index] as Result;
    if (given === null) return run.missing(range, `is null, which $${name} cannot take`);
    const counts = name === 'length' && Array.isArray(given) ? ' To count the items of a list, write $count(...).' : '';
    const takes = `It takes ${describeSignature(definition.signature.definition)}.${counts}`;
    if (given === undefined || fault.code === 'T0411')
      return run.fail('expression-type', call.range, `$${name} lacks an argument`, takes);
    return run.fail(
      'expression-type',
      range,
      `$${name} cannot take ${typeof given === 'function' ? 'a pattern' : describe(given)} here`,
      takes,
    );
  }
  if (fault.code === 'D2016') return run.tooLarge(call.range, 'more than 10,000,000 characters of padding');
  if (fault.code === 'D3030')
    return refuseCall(run, name, call, { message: `${JSON.stringify(fault.value).slice(0, 60)} is not a number` });
  const words = yield* waitFor(wordsOf(fault, name));
  return refuseCall(run, name, call, {
    message: name === 'error' || name === 'assert' ? words : `$${name} failed: ${words}`,
  });
}

/** Calls one of JSONata's own functions. It sees plain data only, and is not called while any of that is unknown. */
export function* callLibrary(run: Run, name: string, given: readonly Result[], call: Call): Work<Result> {
  const focus = library ?? (yield* waitFor(borrowLibrary()));
  const definition = focus.environment.lookup(name) as Definition;
  let args = given.map((arg, index) => toLibrary(run, name, arg, index, call));
  if (args.includes(UNKNOWN)) return run.skip();
  try {
    // The item is read only if the function turns out to need it, since it may be secret or unknown.
    const item = call.item !== undefined && needsItem(definition, args) ? run.plain(call.item, call.range) : undefined;
    if (item instanceof Unknown) return item;
    args = definition.signature.validate(args, item);
    if (args[0] === undefined && name !== 'error')
      return yield* explain(run, name, definition, args, { code: 'T0411' }, call);
    const [first, indented] = args as Json[];
    if (name === 'string' && (isList(first) || isMapping(first)))
      return run.built(toJson(first, { indented: indented === true }), call.range);
    const original: Original = (other, ...values) =>
      (focus.environment.lookup(other) as Definition).implementation.apply(focus, values);
    const corrected = CORRECTED_FUNCTIONS.get(name);
    const invoke = (): unknown => (corrected ? corrected(original, ...(args as never[])) : original(name, ...args));
    const isLong = args.some((arg) => typeof arg === 'string' && arg.length > LONG_TEXT);
    const isHeavy = USES_PICTURE.test(name) || isLong;
    const pending = isHeavy ? run.clock.interruptible(invoke) : invoke();
    const returned = pending instanceof Promise ? yield* waitFor(pending) : pending;
    if (name === 'assert') return undefined;
    if (returned === undefined) return run.missing(call.range, 'gives no value');
    const result = takeResult(run, name, returned, call);
    return name === 'match' && isList(result) ? new Sequence(result, 'matches') : result;
  } catch (thrown) {
    if (thrown instanceof UnknownInside) return run.skip();
    if (thrown instanceof FunctionError) refuseCall(run, name, call, { ...thrown.details, message: thrown.message });
    if (isJsonataFault(thrown)) return yield* explain(run, name, definition, args, thrown, call);
    if (thrown instanceof TypeError || thrown instanceof SyntaxError || thrown instanceof URIError) {
      return refuseCall(run, name, call, { message: `$${name} cannot use what it was given` });
    }
    throw thrown;
  }
}
