/** Which plans `watch --apply` may not apply unasked. */
import { relative } from 'node:path';
import { decodeText } from '../../core/text.js';
import { gitStatus } from '../../project/git-status.js';
import type { PropertyChange, Report } from '../../report/report.js';
import type { StackHandle } from '../../project/workspace.js';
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

/** Why the plan itself calls for a review. What is only simulated needs one only if it is deleted. */
export function riskIn({ changes, sandbox }: Report): string | undefined {
  const [first, ...more] = changes.filter(({ action }) => action === 'delete' || action === 'replace');
  const rest = more.length > 0 ? ` and delete or replace ${more.length} more` : '';
  if (first) return `the plan would ${first.action} ${first.address}${rest}`;
  for (const { address, diff, dataLoss } of changes.filter(({ real }) => real || !sandbox)) {
    if (dataLoss) return `the plan would delete data in ${address}`;
    const harm = diff.some(({ path, after }) => path === 'options.holdsData' && after === false)
      ? 'switch off options.holdsData'
      : diff.map(weakens).find(Boolean);
    if (harm) return `the plan would ${harm} of ${address}`;
  }
  return undefined;
}

/** A file's text without its blank lines, comment lines and document starts. */
function meaningOf(bytes: Uint8Array | undefined): string {
  const lines = bytes ? decodeText(bytes).text.split(/\r?\n/) : [];
  return lines.filter((line) => /^\s*(?!---)[^#\s]/.test(line)).join('\n');
}

/** Why the saves since the baseline may not be meant for this stack. */
export async function doubtSince(
  baseline: Baseline,
  now: PlanInputs,
  handle: StackHandle,
): Promise<string | undefined> {
  for (const file of baseline.inputs.changed().filter((one) => now.seen(one))) {
    const [before, after] = [meaningOf(baseline.inputs.seen(file)), meaningOf(now.seen(file))];
    if (after.length < before.length && before.startsWith(after)) {
      return `${relative(handle.dir, file)} has been ${after ? 'cut short' : 'emptied'}`;
    }
  }
  return (await gitStatus(handle)).branch === baseline.branch ? undefined : 'another branch has been checked out';
}
