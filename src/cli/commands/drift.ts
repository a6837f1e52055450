import { runOptions, withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function drift(context: Context): Promise<Outcome> {
  const report = await withStack(context, (stack) => stack.drift(runOptions(context)));
  return { kind: 'report', report, changesFound: report.drift.length > 0 };
}
