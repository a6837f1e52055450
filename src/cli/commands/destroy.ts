import { resolve } from 'node:path';
import { approvalFor } from '../approval.js';
import { planOptions, withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function destroy(context: Context): Promise<Outcome> {
  const { keepGoing, message, plan } = context.flags;
  const options = { ...planOptions(context), keepGoing, message, plan: plan && resolve(plan) };
  const report = await withStack(context, (stack) => stack.destroy(options), approvalFor(context, 'destroy'));
  return { kind: 'report', report };
}
