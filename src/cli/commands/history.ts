import { renderHistory } from '../../ui/render-history.js';
import { CommandError } from '../command-error.js';
import { withStack, type Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';

export async function history(context: Context): Promise<Outcome> {
  const { limit, details = false } = context.flags;
  if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) {
    throw new CommandError('usage', '--limit needs a whole number of 1 or more', 'For example: --limit 10');
  }
  const entries = await withStack(context, (stack) =>
    stack.history({ limit: limit === undefined ? undefined : Number(limit) }),
  );
  return proseOutcome(entries, renderHistory(entries, details));
}
