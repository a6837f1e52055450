import { runOptions, withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function refresh(context: Context): Promise<Outcome> {
  return { kind: 'report', report: await withStack(context, (stack) => stack.refresh(runOptions(context))) };
}
