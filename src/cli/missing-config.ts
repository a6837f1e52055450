import type { ConfigEntry, Stack } from '../index.js';
import { escapeBlock, escapeLine } from '../ui/escape.js';
import { mayOfferHelp } from './approval.js';
import { interruptedError } from './command-error.js';
import type { Context } from './context.js';
import { say } from './say.js';

const INVALID_VALUE_CODES = new Set(['invalid-value', 'wrong-type', 'missing-property', 'unknown-property']);

/** Asks until a valid value is saved. Returns false if the user enters nothing. */
async function askForValue({ api, terminal }: Context, stack: Stack, entry: ConfigEntry): Promise<boolean> {
  const { stdin, stderr, signal } = terminal;
  const name = escapeLine(entry.name);
  say(stderr, `The stack ${escapeLine(stack.name)} needs a value for ${name}.\n`);
  if (entry.description) say(stderr, `  ${escapeBlock(entry.description.trim())}\n`);
  for (;;) {
    const value = await stdin.ask(`${name}${entry.secret ? ' (typing is hidden)' : ''}: `, { hidden: entry.secret });
    if (signal.aborted) throw interruptedError();
    if (!value) return false;
    try {
      const { origin = 'the stack file', secret } = await stack.config.set(entry.name, value);
      say(stderr, `Saved in ${escapeLine(origin)}${secret ? ', encrypted' : ''}.\n\n`);
      return true;
    } catch (thrown) {
      if (!(thrown instanceof api.DrystoneError)) throw thrown;
      // Only an invalid value is worth asking again for. A missing key or a read-only file would fail again.
      if (!thrown.diagnostics.every(({ code }) => INVALID_VALUE_CODES.has(code))) throw thrown;
      for (const { message, hint } of thrown.diagnostics) {
        say(stderr, `  ${escapeLine(message)}${hint ? `. ${escapeLine(hint)}` : ''}\n`);
      }
      say(stderr, 'Try again, or press Enter to stop.\n');
    }
  }
}

/** Runs `work`. If that fails for lack of config values, they are asked for and saved, and it runs again. */
export async function askingForConfig<T>(context: Context, stack: Stack, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    if (!(thrown instanceof context.api.DrystoneError) || !mayOfferHelp(context)) throw thrown;
    const missing = thrown.diagnostics.filter(({ code }) => code === 'missing-config');
    if (missing.length === 0) throw thrown;
    // Optional values are unset too, so only the values that a diagnostic names are asked for.
    const wanted = (await stack.config.list().catch(() => [])).filter(
      ({ name, value }) => value === undefined && missing.some(({ message }) => message.includes(`"${name}"`)),
    );
    if (wanted.length === 0) throw thrown;
    for (const entry of wanted) if (!(await askForValue(context, stack, entry))) break;
    // If a value is still missing, this fails again and reports only that value.
    return work();
  }
}
