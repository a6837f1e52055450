import { withStack, type Context } from '../context.js';
import type { Outcome } from '../outcome.js';
import { singleValue } from '../single-value.js';

export async function evaluate(context: Context): Promise<Outcome> {
  const [expression = ''] = context.args;
  const { showSecrets } = context.flags;
  return singleValue(context, await withStack(context, (stack) => stack.evaluate(expression, { showSecrets })));
}
