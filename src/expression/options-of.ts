import { didYouMean, listWords } from '../core/spelling.js';
import { isMapping, keysOf, type Mapping, type Value } from '../core/value.js';
import { FunctionError } from './function-error.js';

/** The mapping of options that a function was given, which may have only the `known` keys. */
export function optionsOf(name: string, given: Value | undefined, known: readonly string[]): Mapping {
  const options = given ?? {};
  const all = `Its options are ${listWords(known)}.`;
  if (!isMapping(options)) {
    const hint = `Write them as { '${known[0]}': ... }. ${all}`;
    throw new FunctionError(`the options of $${name} must be a mapping`, { code: 'expression-type', hint });
  }
  const stray = keysOf(options).find((key) => !known.includes(key));
  if (stray === undefined) return options;
  const hint = didYouMean(stray, known) ?? all;
  throw new FunctionError(`$${name} has no option ${JSON.stringify(stray)}`, { code: 'expression-type', hint });
}
