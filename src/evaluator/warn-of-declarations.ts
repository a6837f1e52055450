import { warning, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';

/** A declaration that contains itself repeats its faults at every depth. */
const MAX_WARNINGS = 10;

/**
 * These are only warnings: an invalid declaration does no harm until a value is checked against it, and `conform` then
 * rejects that value. `subject` names the plugin, as in `the function in ./a.ts`.
 */
export function warnOfDeclarations(
  faults: Iterable<string>,
  subject: string,
  span: SourceSpan | undefined,
): Diagnostic[] {
  const warnings: Diagnostic[] = [];
  for (const fault of faults) {
    const hint = "Correct it in the plugin's file, or tell its makers.";
    warnings.push(warning('plugin-error', `${subject} has a faulty declaration: ${fault}`, { hint, span }));
    if (warnings.length === MAX_WARNINGS) break;
  }
  return warnings;
}
