/** Which plans `watch --apply` may not apply unasked. */
import { relative } from 'node:path';
import { gitStatus } from '../git-status.js';
import type { PropertyChange, Report } from '../report.js';
import type { StackHandle } from '../session.js';
import type { PlanInputs } from './plan-inputs.js';

/** The project when the watching began, or when it last matched the stack. */
export interface Baseline {
  readonly inputs: PlanInputs;
  readonly branch: string | undefined;
}

function weakens({ path, before, after, secret }: PropertyChange): string | undefined {
  if (before === undefined) return undefined;
  if (after === undefined) return `remove ${path}`;
  if (secret) return `change the secret ${path}`;
  return before === true && after === false ? `switch off ${path}` : undefined;
}

/** Why the plan itself calls for a review. A sandbox is only asked about what it deletes. */
export function riskIn({ changes, sandbox }: Report): string | undefined {
  const [first, ...more] = changes.filter(({ action }) => action === 'delete' || action === 'replace');
  const rest = more.length > 0 ? ` and delete or replace ${more.length} more` : '';
  if (first) return `the plan would ${first.action} ${first.address}${rest}`;
  for (const { address, diff } of sandbox ? [] : changes) {
    const harm = diff.some(({ path, after }) => path === 'options.holdsData' && after === false)
      ? 'switch off options.holdsData'
      : diff.map(weakens).find(Boolean);
    if (harm) return `the plan would ${harm} of ${address}`;
  }
  return undefined;
}

/** Why the saves since the baseline may not be meant for this stack. */
export async function doubtSince(
  baseline: Baseline,
  now: PlanInputs,
  handle: StackHandle,
): Promise<string | undefined> {
  const hasText = (inputs: PlanInputs, file: string): boolean =>
    /^\s*(?!---)[^#\s]/m.test(new TextDecoder().decode(inputs.seen(file)));
  const emptied = baseline.inputs
    .changed()
    .find((file) => hasText(baseline.inputs, file) && now.seen(file) && !hasText(now, file));
  if (emptied) return `${relative(handle.dir, emptied)} has been emptied`;
  return (await gitStatus(handle)).branch === baseline.branch ? undefined : 'another branch has been checked out';
}
