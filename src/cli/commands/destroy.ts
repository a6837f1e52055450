import { approvalFor } from '../approval.js';
import { planOptions, withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function destroy(context: Context): Promise<Outcome> {
  const options = { ...planOptions(context), keepGoing: context.flags.keepGoing };
  const report = await withStack(context, (stack) => stack.destroy(options), approvalFor(context, 'destroy'));
  return { kind: 'report', report };
}
