import { approvalFor } from '../approval.js';
import { planOptions, withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function up(context: Context): Promise<Outcome> {
  const { replace, keepGoing, allowDataLoss } = context.flags;
  const options = { ...planOptions(context), replace, keepGoing, allowDataLoss };
  return { kind: 'report', report: await withStack(context, (stack) => stack.up(options), approvalFor(context, 'up')) };
}
