import { keysOf, mappingOf, type Json } from '../core/value.js';
import type { FunctionErrorDetails } from './function-error.js';
import { MAX_PARTS, MAX_TREE_DEPTH } from './limits.js';
import type { Call } from './results.js';
import { count, type Run } from './run.js';

/** Copies what foreign code returned, and makes sure that it is plain JSON. */
export function takeResult(run: Run, name: string, returned: unknown, { range }: Call): Json {
  let parts = 0;
  const refuse = (what: string): never =>
    run.fail(
      'function-failed',
      range,
      `$${name} gave ${what}`,
      'A function must give text, numbers, true, false, null, lists or mappings.',
    );
  const visit = (value: unknown, depth: number): Json => {
    run.tick();
    if (++parts > MAX_PARTS) run.tooLarge(range, `a value of more than ${count(MAX_PARTS)} parts`);
    if (depth > MAX_TREE_DEPTH) refuse(`a value that holds itself, or nests more than ${MAX_TREE_DEPTH} levels deep`);
    if (value === undefined || value === null) return null;
    if (typeof value === 'string' && /\p{Surrogate}/u.test(value)) {
      const hint = 'In a regular expression, remove any backslash that is not needed, such as that of \\- or \\_.';
      run.fail('function-failed', range, `$${name} gave text with half of a character, such as an emoji`, hint);
    }
    if (typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : refuse('a number that JSON cannot hold');
    if (Array.isArray(value)) return Array.from(value, (item) => visit(item, depth + 1));
    const prototype = typeof value === 'object' ? (Object.getPrototypeOf(value) as object | null) : undefined;
    if (prototype === undefined || (prototype !== null && Object.getPrototypeOf(prototype) !== null)) {
      return refuse('something that is not plain data');
    }
    const record = value as Readonly<Record<string, unknown>>;
    return mappingOf(
      keysOf(record).flatMap((key) =>
        record[key] === undefined ? [] : [[key, visit(record[key], depth + 1)] as const],
      ),
    );
  };
  return run.built(visit(returned, 0), range);
}

/** Reports a function's refusal at its call. Its words may quote its arguments, so they are withheld after a secret. */
export function refuseCall(run: Run, name: string, { range }: Call, refusal: Refusal): never {
  const { code = 'function-failed', message, hint, stack } = refusal;
  const { start, end } = range;
  if (!run.readSecret) return run.stop(() => ({ code, message, hint, stack, start, end }));
  return run.fail(
    code,
    range,
    `$${name} refused what it was given`,
    'The reason is not shown, because the expression reads a secret.',
  );
}

export interface Refusal extends FunctionErrorDetails {
  readonly message: string;
}
