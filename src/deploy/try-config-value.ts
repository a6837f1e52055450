import { Failure, isError, type Diagnostic } from '../core/diagnostic.js';
import type { Json } from '../core/value.js';
import { checkOffline } from '../project/check-offline.js';
import { loadStack } from '../project/load-stack.js';
import { Workspace } from '../project/workspace.js';

/** The errors, and the warnings about a value that a provider does not know. */
async function errorsIn(workspace: Workspace): Promise<readonly Diagnostic[]> {
  try {
    const found = await checkOffline(workspace, await loadStack(workspace, { missing: 'warning' }));
    return found.filter((one) => isError(one) || one.code === 'invalid-value');
  } catch (thrown) {
    if (thrown instanceof Failure) return thrown.diagnostics;
    throw thrown;
  }
}

/**
 * Validates the stack as if it had this config value, and returns the errors that the value would add, as warnings:
 * it may be the first of two values that have to change together. It throws if a property or a setting takes the value
 * as it is and refuses it.
 */
export async function tryConfigValue(workspace: Workspace, name: string, value: Json): Promise<Diagnostic[]> {
  const { handle } = workspace;
  const errors = await errorsIn(
    new Workspace({ ...handle, overrides: { ...handle.overrides, [name]: value } }, workspace),
  );
  if (errors.length === 0) return [];
  const known = new Set((await errorsIn(workspace)).map(({ message }) => message));
  const isDirect = ({ code, span }: Diagnostic): boolean =>
    (code === 'invalid-value' || code === 'wrong-type') &&
    span?.file.text.slice(span.start, span.end).replace(/["'\s]/g, '') === `\${config.${name}}`;
  const unsaved = 'Nothing was saved. To save it in any case, use config set with --force.';
  const refusals = errors
    .filter(isError)
    .filter(isDirect)
    .map((one) => ({ ...one, hint: `${one.hint ?? ''} ${unsaved}`.trim() }));
  if (refusals.length > 0) throw new Failure(refusals);
  return errors.filter(({ message }) => !known.has(message)).map((one) => ({ ...one, severity: 'warning' }));
}
