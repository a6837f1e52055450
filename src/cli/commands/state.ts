import { renderState, renderStateDetails } from '../../ui/render-lists.js';
import { withStack, type Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';

export async function listState(context: Context): Promise<Outcome> {
  const entries = await withStack(context, (stack) => stack.state.list());
  return proseOutcome(entries, renderState(entries));
}

export async function showState(context: Context): Promise<Outcome> {
  const [address = ''] = context.args;
  const { showSecrets } = context.flags;
  const resources = await withStack(context, (stack) => stack.state.show(address, { showSecrets }));
  return proseOutcome(resources, renderStateDetails(resources));
}
