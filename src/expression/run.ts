import { LockedSecret } from '../core/locked-secret.js';
import {
  entriesOf,
  isList,
  isMapping,
  mappingOf,
  Secret,
  Unknown,
  UNKNOWN,
  type Json,
  type Value,
} from '../core/value.js';
import type { Analysis } from './check-template.js';
import { excerpt, notText, problem } from './hints.js';
import { type Clock, MAX_BYTES, MAX_CHARACTERS, MAX_ITEMS, MAX_PARTS, MAX_TREE_DEPTH } from './limits.js';
import { matchesIn } from './matches.js';
import { measure } from './measure.js';
import { Callable, isValue, itemsOf, Loop, Sequence, Stop, type Context, type Result, type Work } from './results.js';
import { settleMatches } from './settle-matches.js';
import type { Node } from './tree.js';
import type { Awaitable, Binding, ExpressionDiagnostic, Range, Scope } from './types.js';

/** A value with no secret mark at its top. */
export type Opened = Exclude<Value, Secret>;

export const count = (amount: number): string => amount.toLocaleString('en-US');

export function describe(value: Result): string {
  if (value instanceof Callable) return 'a function';
  if (value === null || value === undefined) return 'null';
  if (itemsOf(value)) return 'a list';
  if (typeof value === 'object') return 'a mapping';
  return typeof value === 'string' ? 'text' : typeof value === 'number' ? 'a number' : 'true or false';
}

/**
 * One evaluation. Unknown and secret values move through it with their marks on, so that a list can be partly
 * unknown or partly secret. Looking inside a secret is possible only through `open`, which makes the whole result secret.
 */
export class Run {
  /** The first secret that was read and could not be decrypted. */
  locked: LockedSecret | undefined;
  readSecret = false;
  /** Something was not evaluated because an unknown value decides whether or how it is. */
  skipped = false;
  callDepth = 0;
  #ticks = 0;
  #bytes = 0;

  constructor(
    readonly text: string,
    readonly scope: Scope,
    readonly analysis: Pick<Analysis, 'declared' | 'program' | 'single' | 'fixedKinds' | 'ifProgram'>,
    readonly clock: Clock,
    readonly evaluator: (run: Run, node: Node, context: Context) => Work<Result>,
  ) {}

  evaluate(node: Node, context: Context): Work<Result> {
    this.tick();
    return this.evaluator(this, node, context);
  }

  tick(): void {
    if (++this.#ticks % 256 === 0) this.clock.remaining();
  }

  /** Runs a computation to its end. It gives a promise only if the computation had to wait. */
  finish<T>(work: Work<T>): Awaitable<T> {
    const stack: Work<unknown>[] = [work];
    const resume = (input: unknown, failed: boolean): Awaitable<T> => {
      this.clock.start();
      try {
        for (let top; (top = stack.at(-1));) {
          try {
            const step: IteratorResult<Promise<unknown> | Work<unknown>> = failed ? top.throw(input) : top.next(input);
            [input, failed] = [step.done ? step.value : undefined, false];
            if (step.done) stack.pop();
            else if (!(step.value instanceof Promise)) stack.push(step.value);
            else
              return step.value.then(
                (value) => resume(value, false),
                (thrown) => resume(thrown, true),
              );
          } catch (thrown) {
            stack.pop();
            [input, failed] = [thrown, true];
          }
        }
      } finally {
        this.clock.stop();
      }
      if (failed) throw input;
      return input as T;
    };
    return resume(undefined, false);
  }

  written(range: Range): string {
    return excerpt(this.text, range);
  }

  fail(code: ExpressionDiagnostic['code'], range: Range, message: string, hint?: string): never {
    return this.stop(() => problem(code, range, message, hint));
  }

  stop(explain: Stop['explain'], excusable = false): never {
    return this.rethrow(new Stop(explain, excusable));
  }

  rethrow(stop: Stop): never {
    // oxlint-disable-next-line typescript/only-throw-error -- see Stop
    throw stop;
  }

  missing(range: Range, reason = 'has no value', hint?: string): never {
    return this.stop(() => {
      const written = this.written(range);
      return problem(
        'missing-value',
        range,
        `${written} ${reason}`,
        hint ?? `Give it a fallback: ${written} ?? 'something'.`,
      );
    }, true);
  }

  tooLarge(range: Range, limit: string): never {
    return this.fail(
      'expression-limit',
      range,
      `the expression builds ${limit}`,
      'Check its ranges, widths and repeats.',
    );
  }

  /** Call it before or while building a list of this length. */
  checkItems(length: number, range: Range): void {
    if (length > MAX_ITEMS) this.tooLarge(range, `a list of more than ${count(MAX_ITEMS)} items`);
  }

  checkCharacters(length: number, range: Range): void {
    if (length > MAX_CHARACTERS) this.tooLarge(range, `more than ${count(MAX_CHARACTERS)} characters of text`);
  }

  /** Counts a new text or list against the limits. */
  built<T extends Result>(result: T, range: Range): T {
    const length = itemsOf(result)?.length ?? 0;
    const characters = typeof result === 'string' ? result.length : 0;
    this.checkItems(length, range);
    this.checkCharacters(characters, range);
    this.#bytes += length * 8 + characters * 2;
    if (this.#bytes > MAX_BYTES) this.tooLarge(range, `more than ${MAX_BYTES / 1e6} MB of data`);
    if (length + characters > 1000) this.clock.remaining();
    return result;
  }

  open<T extends Result>(result: T): Exclude<T, Secret> | Opened {
    if (!(result instanceof Secret)) return result as Exclude<T, Secret>;
    if (result instanceof LockedSecret) this.locked ??= result;
    this.readSecret = true;
    return result.reveal() as Opened;
  }

  /** Returns unknown for a branch that cannot be evaluated because it depends on an unknown value. */
  skip(): Unknown {
    this.skipped = true;
    return UNKNOWN;
  }

  /** Turns matches stored in a variable back into a sequence, as if the variable's path were written here. */
  reopen<T extends Result>(result: T): T | Sequence {
    const items = matchesIn(result instanceof Secret ? result.reveal() : result);
    if (!items) return result;
    this.open(result);
    return new Sequence(items, 'matches');
  }

  resolve(binding: Binding, range: Range): Value | Sequence | Loop {
    if (binding.kind === 'value') return this.reopen(binding.value);
    if (binding.kind === 'items') return new Loop(binding);
    if (binding.kind === 'failed') return this.stop(() => undefined);
    const steps = /^(?:\.[\w*-]+|\[[^\]]*\])*/.exec(this.text.slice(range.end))?.[0] ?? '';
    const end = range.end + steps.length;
    const fallback = `${this.written({ start: range.start, end })} ?? 'none'`;
    const isAlone = this.text[range.start - 1] === '{' && this.text[end] === '}';
    return this.missing(
      range,
      `has no value, because ${binding.reason}`,
      binding.hint ??
        `Give it a fallback with ??, as in ${isAlone ? `\${${fallback}}` : `(${fallback})`}, or test it with $exists(...).`,
    );
  }

  /** The result as data: a single match is that item, and no match is a missing value. */
  value(given: Result, range: Range): Value {
    const result = this.reopen(given);
    if (isValue(result)) return result;
    if (result === undefined)
      return this.missing(
        range,
        'gives no value',
        'A choice needs both parts: condition ? this : that. Write null to leave a property out.',
      );
    if (result instanceof Sequence) {
      if (result.form !== 'matches' || result.items.length > 1) return result.items;
      const [only] = result.items;
      return only !== undefined
        ? this.value(only, range)
        : this.missing(
            range,
            'matches nothing',
            'Give a fallback with ??, or add [] at the end to get a list that may be empty.',
          );
    }
    if (result instanceof Callable) {
      return this.fail(
        'expression-type',
        range,
        `${this.written(range)} is a function, not a value`,
        'Call it, with its arguments in round brackets.',
      );
    }
    const { binding } = result;
    const entries: [string, Value][] = [];
    for (const key of binding.keys()) {
      const item = binding.item(key);
      if (item?.kind === 'value') entries.push([key, item.value]);
      else if (item && item.kind !== 'absent') entries.push([key, this.value(this.resolve(item, range), range)]);
    }
    return mappingOf(entries);
  }

  /** Unwraps a value so that it can be inspected. Opening a secret makes the whole result secret. */
  read(result: Result, range: Range): Opened {
    return this.open(this.value(result, range));
  }

  /** The items where a list is wanted: one value stands for a list of one. */
  list(given: Result, range: Range): readonly Value[] | Unknown {
    const result = this.reopen(given);
    if (result instanceof Sequence) return result.items;
    const value = this.read(result, range);
    if (value === null) return this.missing(range, 'is null');
    return value instanceof Unknown || isList(value) ? value : [value];
  }

  /** Enforces the size limit. A short expression can build a value whose shared parts repeat a billion times. */
  checkSize(value: Value, range: Range): Value {
    const { depth, parts, characters } = measure(value);
    if (depth > MAX_TREE_DEPTH) this.tooLarge(range, `a value that nests more than ${MAX_TREE_DEPTH} levels deep`);
    if (parts > MAX_PARTS) this.tooLarge(range, `a value of more than ${count(MAX_PARTS)} parts`);
    this.checkCharacters(characters, range);
    return value;
  }

  /** For `settleMatches`, where a part of what `range` gives has no match and is not wanted as a list. */
  partMatchesNothing(range: Range): never {
    const hint =
      'Where that part is set, give a fallback with ??, or add [] at the end to get a list that may be empty.';
    return this.missing(range, 'has a part that matches nothing', hint);
  }

  /** A copy with no marks, for code that knows none. It reads every secret inside, and is unknown if any part is. */
  plain(result: Result, range: Range): Json | Unknown {
    let unknown = false;
    const copy = (part: Value): Value => {
      this.tick();
      const value = this.open(part);
      unknown ||= value === UNKNOWN;
      if (isList(value)) return value.map(copy);
      return isMapping(value) ? mappingOf(entriesOf(value).map(([key, item]) => [key, copy(item)])) : value;
    };
    const whole = this.checkSize(this.value(result, range), range);
    const copied = copy(settleMatches(whole, undefined, { onNothing: () => this.partMatchesNothing(range) }));
    return unknown ? UNKNOWN : (copied as Json);
  }

  /** The result as a piece of a longer text. */
  asText(result: Result, range: Range): string | Unknown {
    const value = this.read(result, range);
    if (typeof value === 'string' || value instanceof Unknown) return value;
    if (value === null) return this.missing(range, 'is null, which cannot be part of a text');
    if (typeof value === 'object')
      return this.stop(() => notText(this.written(range), range, isList(value) ? 'list' : 'mapping'));
    // As in JSONata, 0.1 + 0.2 prints as 0.3.
    return String(typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(15)) : value);
  }

  /** JSONata's rules for truthiness, except that text such as `'false'` or `'no'` is an error. */
  truth(result: Result, range: Range): boolean | Unknown {
    this.tick();
    if (result === undefined || result instanceof Callable) return false;
    const value = result instanceof Sequence ? result.items : this.read(result, range);
    if (value instanceof Unknown) return value;
    if (isList(value)) {
      const truths = value.map((item) =>
        typeof item === 'string' && value.length > 1 ? item !== '' : this.truth(item, range),
      );
      return truths.includes(true) || (truths.includes(UNKNOWN) && UNKNOWN);
    }
    if (isMapping(value)) return Object.keys(value).length > 0;
    if (typeof value === 'string' && /^(?:false|no|off)$/i.test(value)) {
      const written = this.written(range);
      const what = this.readSecret ? 'text' : `the text ${JSON.stringify(value)}`;
      const hint = `Write true or false without quotes where it is set, or compare it: ${written} = 'true'.`;
      this.fail('expression-type', range, `${written} is ${what}, and any text counts as true in a condition`, hint);
    }
    return Boolean(value);
  }
}
