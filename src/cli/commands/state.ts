import type { Stack } from '../../index.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { renderState, renderStateDetails } from '../../ui/render-lists.js';
import { confirm, requireConsent } from '../approval.js';
import { interruptedError } from '../command-error.js';
import { withStack, type Context } from '../context.js';
import { valueOutcome, type Outcome } from '../outcome.js';
import type { Terminal } from '../terminal.js';
import { declined, editOutcome } from './state-edit.js';

export async function listState(context: Context): Promise<Outcome> {
  const entries = await withStack(context, (stack) => stack.state.list());
  return valueOutcome(entries, renderState(entries));
}

export async function showState(context: Context): Promise<Outcome> {
  const [address = ''] = context.args;
  const { showSecrets } = context.flags;
  const resources = await withStack(context, (stack) => stack.state.show(address, { showSecrets }));
  return valueOutcome(resources, renderStateDetails(resources));
}

export async function adoptState(context: Context): Promise<Outcome> {
  const [address = '', id = ''] = context.args;
  const edit = await withStack(context, (stack) => stack.state.adopt(address, id));
  return editOutcome(context, edit, `Recorded that ${address} exists, with the id ${id}.`);
}

async function agreesToForget(terminal: Terminal, stack: Stack, address: string): Promise<boolean> {
  const doomed = await stack.state.show(address);
  terminal.stderr.write(
    `${renderState(doomed, '  ')}\nNothing is deleted, and Drystone no longer changes or removes it.\n`,
  );
  const agreed = await confirm(terminal, `Forget ${countOf(doomed.length, 'resource')} in ${escapeLine(stack.name)}?`);
  if (terminal.signal.aborted) throw interruptedError();
  return agreed;
}

export function forgetState(context: Context): Promise<Outcome> {
  const [address = ''] = context.args;
  const { flags, terminal } = context;
  requireConsent(context, 'state forget');
  return withStack(context, async (stack) => {
    if (!flags.yes && !(await agreesToForget(terminal, stack, address))) return declined(context);
    const forgotten = await stack.state.forget(address);
    return editOutcome(
      context,
      forgotten,
      `Forgot ${countOf(forgotten.resources.length, 'resource')}. Nothing was deleted.`,
    );
  });
}
