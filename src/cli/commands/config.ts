import { escapeLine } from '../../ui/escape.js';
import { renderConfig } from '../../ui/render-lists.js';
import { CommandError, interruptedError } from '../command-error.js';
import { withStack, type Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';
import { readPiped } from '../read-piped.js';
import { singleValue } from '../single-value.js';
import type { Terminal } from '../terminal.js';

async function readValue({ stdin, signal }: Terminal, name: string): Promise<string> {
  const value = stdin.isTerminal
    ? await stdin.ask(`Value for ${escapeLine(name)} (typing is hidden): `, { hidden: true })
    : await readPiped(stdin);
  if (signal.aborted) throw interruptedError();
  // An empty answer is most often a slip or an unset variable, and saving it would overwrite a secret.
  if (value) return value;
  const hint = `Type it after the name, or send it on standard input. For empty text: drystone config set ${name} ""`;
  throw new CommandError('usage', `no value was given for ${name}`, hint);
}

export function setConfig(context: Context): Promise<Outcome> {
  const [name = '', given] = context.args;
  if (name.includes('=')) {
    const hint = 'For example: drystone config set region eu-west-1';
    throw new CommandError('usage', 'the name and the value need a space between them, not an equals sign', hint);
  }
  return withStack(context, async (stack) => {
    const value = given ?? (await readValue(context.terminal, name));
    const entry = await stack.config.set(name, value, { secret: context.flags.secret, force: context.flags.force });
    const done = `Saved ${name} for the stack ${stack.name}${entry.secret ? ', encrypted' : ''}.`;
    return proseOutcome(entry, `${escapeLine(done)}\n`, entry.diagnostics);
  });
}

export function getConfig(context: Context): Promise<Outcome> {
  const [name = ''] = context.args;
  return withStack(context, async (stack) => {
    const { value } = await stack.config.get(name, { showSecrets: context.flags.showSecrets });
    if (value !== undefined) return singleValue(context, value);
    const hint = `Give it one with: drystone config set ${name} --stack ${stack.name}`;
    throw new CommandError('missing-config', `${name} has no value in the stack ${stack.name}`, hint);
  });
}

export async function listConfig(context: Context): Promise<Outcome> {
  const entries = await withStack(context, (stack) => stack.config.list({ showSecrets: context.flags.showSecrets }));
  return proseOutcome(entries, renderConfig(entries));
}

export function removeConfig(context: Context): Promise<Outcome> {
  const [name = ''] = context.args;
  return withStack(context, async (stack) => {
    await stack.config.remove(name);
    return proseOutcome({ name }, `${escapeLine(`Removed ${name} from the stack ${stack.name}.`)}\n`);
  });
}
