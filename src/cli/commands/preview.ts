import { hasChanges } from '../../ui/render-plan.js';
import { planOptions, withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function preview(context: Context): Promise<Outcome> {
  const { replace, expectNoChanges } = context.flags;
  const report = await withStack(context, (stack) => stack.preview({ ...planOptions(context), replace }));
  return { kind: 'report', report, changesFound: expectNoChanges && hasChanges(report) };
}
