import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { CommandError, interruptedError } from '../command-error.js';
import { withStack, type Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';
import type { Terminal } from '../terminal.js';

/** Asks twice, because a typo in hidden input would lock the user out of the stack. */
async function askPassphrase({ stdin, signal }: Terminal): Promise<string> {
  const first = await stdin.ask('New passphrase (typing is hidden): ', { hidden: true });
  const second = first && (await stdin.ask('The same again: ', { hidden: true }));
  if (signal.aborted) throw interruptedError();
  if (first && first === second) return first;
  const message = first ? 'the two passphrases are not the same' : 'no new passphrase was given';
  throw new CommandError('usage', message, 'Nothing was changed. Run the command again.');
}

export async function rotateSecrets(context: Context): Promise<Outcome> {
  const [to] = context.args;
  const { terminal, project } = context;
  const env = { ...(project.env ?? terminal.env) };
  if (to?.toLowerCase() === 'passphrase' && !env.DRYSTONE_NEW_PASSPHRASE && terminal.stdin.isTerminal) {
    env.DRYSTONE_NEW_PASSPHRASE = await askPassphrase(terminal);
  }
  return withStack({ ...context, project: { ...project, env } }, async (stack) => {
    const { warnings, ...result } = await stack.secrets.rotate({ to });
    const { source, values, files } = result;
    const lines = [
      `The stack ${stack.name} has a new key, from ${source}.`,
      `Encrypted ${countOf(values, 'config value')} and ${countOf(files, 'file')} of state afresh.`,
    ];
    if (source === 'passphrase') {
      const changed = Boolean(env.DRYSTONE_NEW_PASSPHRASE);
      lines.push(
        changed
          ? 'From now on, put the new passphrase in DRYSTONE_PASSPHRASE.'
          : 'The passphrase is the one in DRYSTONE_PASSPHRASE. To choose another, set DRYSTONE_NEW_PASSPHRASE and run this again.',
      );
    }
    if (values > 0 || to !== undefined) lines.push('If others use this stack, share its stack file with them now.');
    return proseOutcome(result, lines.map((line) => `${escapeLine(line)}\n`).join(''), warnings);
  });
}
