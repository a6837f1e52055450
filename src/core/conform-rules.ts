import { createRequire } from 'node:module';
import type { Ajv, ValidateFunction } from 'ajv';
import { compilePattern } from './compile-pattern.js';
import type { Declaration } from './declaration.js';
import { messageOf } from './diagnostic.js';
import { interruptAfter, OutOfTime } from './interrupt-after.js';
import { ruleSchemaOf } from './json-schema.js';
import type { Value } from './value.js';

let ajv: Ajv | undefined;
const byDeclaration = new WeakMap<Declaration, ValidateFunction>();
// A component in a loop declares the same rules again and again, each time in a new object.
const bySchema = new Map<string, ValidateFunction>();

function loadAjv(): Ajv {
  const library = createRequire(import.meta.url)('ajv') as typeof import('ajv');
  return new library.Ajv({
    meta: false,
    validateSchema: false,
    strict: false,
    messages: false,
    code: { optimize: false, regExp: Object.assign((pattern: string) => compilePattern(pattern), { code: 'RegExp' }) },
  });
}

function validatorOf(declaration: Declaration): ValidateFunction {
  let validate = byDeclaration.get(declaration);
  if (validate) return validate;
  const schema = ruleSchemaOf(declaration);
  const key = JSON.stringify(schema);
  validate = bySchema.get(key) ?? (ajv ??= loadAjv()).compile(schema);
  bySchema.set(key, validate);
  byDeclaration.set(declaration, validate);
  return validate;
}

const TIME_LIMIT = 2000;
/** For a pattern that has just run out of time, so that the other items of a list or a loop do not each take as long. */
const SHORT_LIMIT = 20;
const ranOutAt = new WeakMap<ValidateFunction, number>();

/** Undefined if it ran out of time. */
function validateInTime(validate: ValidateFunction, value: string): boolean | undefined {
  const justRanOut = performance.now() - (ranOutAt.get(validate) ?? -Infinity) < TIME_LIMIT;
  try {
    return interruptAfter(justRanOut ? SHORT_LIMIT : TIME_LIMIT, () => validate(value));
  } catch (thrown) {
    if (!(thrown instanceof OutOfTime)) throw thrown;
    ranOutAt.set(validate, performance.now());
    return undefined;
  }
}

function range({ min, max }: Declaration, unit = '', units = `${unit}s`): string {
  const counted = (count: number | undefined): string => (unit ? `${count} ${count === 1 ? unit : units}` : `${count}`);
  if (min === undefined) return `at most ${counted(max)}`;
  if (max === undefined) return `at least ${counted(min)}`;
  return min === max ? `exactly ${counted(max)}` : `between ${min} and ${counted(max)}`;
}

/**
 * Returns the rule that the value breaks, worded to follow "must". Returns undefined if it satisfies `pattern`, `min`
 * and `max`, and null if Ajv rejects one of those rules as invalid.
 */
export function brokenRule(value: Value, declaration: Declaration): string | null | undefined {
  const { pattern, min, max } = declaration;
  if (pattern === undefined && min === undefined && max === undefined) return undefined;
  let validate: ValidateFunction;
  try {
    validate = validatorOf(declaration);
  } catch (thrown) {
    if (!(thrown instanceof SyntaxError)) {
      if (/ value must be /.test(messageOf(thrown))) return null;
      throw thrown;
    }
    return `match the pattern ${pattern}, which is not a valid regular expression`;
  }
  const valid = pattern !== undefined && typeof value === 'string' ? validateInTime(validate, value) : validate(value);
  if (valid) return undefined;
  if (valid === undefined)
    return `match the pattern ${pattern} within ${TIME_LIMIT / 1000} s (a repeat inside a repeat makes a pattern slow)`;
  const keyword = validate.errors?.[0]?.keyword ?? '';
  if (keyword === 'pattern') return `match the pattern ${pattern}`;
  if (keyword.endsWith('Length')) return `be ${range(declaration, 'character')} long`;
  if (keyword.endsWith('Items')) return `have ${range(declaration, 'item')}`;
  if (keyword.endsWith('Properties')) return `have ${range(declaration, 'entry', 'entries')}`;
  return `be ${range(declaration)}`;
}
