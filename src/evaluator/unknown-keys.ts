import { warning, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { didYouMean, listWords } from '../core/spelling.js';

/** The keys of a plugin's definition that nothing reads. A plugin is loaded with no check of its types. */
export function unknownKeys(definition: object, known: readonly string[]): { key: string; hint: string }[] {
  return Object.keys(definition)
    .filter((key) => !known.includes(key))
    .map((key) => ({ key, hint: didYouMean(key, known) ?? `It takes ${listWords(known)}.` }));
}

/**
 * These are only warnings, because the plugin may use the key for its own purposes. `subject` names the plugin, as in
 * `the function in ./a.ts`.
 */
export function warnOfUnknownKeys(
  definition: object,
  known: readonly string[],
  subject: string,
  span: SourceSpan | undefined,
): Diagnostic[] {
  return unknownKeys(definition, known).map(({ key, hint }) =>
    warning('unknown-key', `${subject} has the key ${JSON.stringify(key)}, which Drystone ignores`, { hint, span }),
  );
}
