import { formatPath } from '../core/path.js';
import type { Redactor } from '../core/redaction.js';
import { containsSecret, containsUnknown, display, secret, type Value } from '../core/value.js';
import type { Difference } from '../engine/index.js';
import type { PropertyChange } from './report.js';

export interface Viewer {
  readonly redactor: Redactor;
  readonly showSecrets: boolean;
}

export function describeDifference(
  { path, before, after }: Difference,
  { redactor, showSecrets }: Viewer,
): PropertyChange {
  // State may still hold in the open what has since become secret, or an earlier value of it.
  const becomesSecret = before !== undefined && containsSecret(after) && !containsSecret(before);
  const old = before === undefined ? undefined : becomesSecret ? secret(before) : redactor.mark(before);
  const side = (name: string, value: Value | undefined): object =>
    value === undefined ? {} : { [name]: display(value, showSecrets) };
  return {
    path: formatPath(path),
    ...side('before', old),
    ...side('after', after),
    ...(containsUnknown(after) && { unknown: true }),
    ...((containsSecret(old) || containsSecret(after)) && { secret: true }),
  };
}
