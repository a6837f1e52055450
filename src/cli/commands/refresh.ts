import { runOptions, withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function refresh(context: Context): Promise<Outcome> {
  const options = { ...runOptions(context), message: context.flags.message };
  return { kind: 'report', report: await withStack(context, (stack) => stack.refresh(options)) };
}
