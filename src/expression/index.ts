/**
 * Expressions: `${...}` in a text. The stages, each usable alone:
 *
 *   parseTemplate(text): Template                  synchronous and cached; gives problems and references
 *   parseExpression(text): Template                the same, with the `${}` optional, for `drystone eval`
 *   checkTemplate(template, scope): ExpressionDiagnostic[]
 *                                                  names, fields and functions against shapes; needs no values, and
 *                                                  does not repeat `template.problems`
 *   inferShape(template, scope): Shape             the shape of the result, for a variable or a `forEach`
 *   itemShape(shape): Shape                        the shape of one item of a list or map, for `each.value`
 *   itemKeyOf(reference, scope): string | undefined
 *                                                  the one item of a loop that a reference reads; undefined if it may
 *                                                  read any. Only the key's own path is evaluated
 *   evaluateTemplate(template, scope, options?): Awaitable<Outcome>
 *                                                  a promise only if a function has to wait; never throws for a
 *                                                  user's mistake
 *   textsComparedWith(name, template)              the quoted texts that a name, such as `stack`, is compared with
 *   expressionSlips(template, scope)               valid parts that are most likely not meant, as in `a = 1 or 2`
 *
 * Evaluation starts with the check and gives its problems too, so skip it after a failed check.
 * KEYWORDS cannot be names, and `isReservedFunction(name)` tells which names a user's function cannot take.
 */
export { checkTemplate, inferShape } from './check-template.js';
export { textsComparedWith } from './compared-texts.js';
export { evaluateTemplate, itemKeyOf } from './evaluate-template.js';
export { expressionSlips } from './expression-slips.js';
export { withoutSecrets } from './find-function.js';
export { DataError, FunctionError } from './function-error.js';
export { MAX_CHARACTERS, MAX_NESTING, MAX_PARTS } from './limits.js';
export { measure } from './measure.js';
export { wholeResource } from './name-hints.js';
export { optionsOf } from './options-of.js';
export { parseExpression, parseTemplate } from './parse-template.js';
export { settleMatches, takesAnything } from './settle-matches.js';
export { itemShape } from './shapes.js';
export type * from './types.js';
export {
  BUILT_IN_FUNCTIONS,
  HANDED_IN_FUNCTIONS,
  isBuiltInFunction,
  isReservedFunction,
  KEYWORDS,
} from './vocabulary.js';
