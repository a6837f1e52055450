import { escapeBlock, escapeLine } from '../../ui/escape.js';
import { CommandError } from '../command-error.js';
import { withStack, type Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';

export async function importCommand(context: Context): Promise<Outcome> {
  const { args, flags, terminal } = context;
  const files = [flags.fromTerraform, flags.fromPulumi].filter((file) => file !== undefined);
  if (files.length === 1 && args.length === 0) return (await import('./import-state.js')).importState(context);
  const [type, name, id] = args;
  if (type === undefined || name === undefined || id === undefined || files.length > 0) {
    const hint = 'For example: drystone import aws:dynamodb:Table orders shop-orders';
    throw new CommandError(
      'usage',
      'import needs either a type, a name and an id, or --from-terraform, or --from-pulumi',
      hint,
    );
  }
  return withStack(context, async (stack) => {
    const { provider, takeOver } = flags;
    const imported = await stack.import({ type, name, id, provider, takeOver, signal: terminal.signal });
    const secrets = imported.secrets.map((secret) => `Saved its secret as the config value ${secret}, encrypted.\n`);
    const { file, yaml, code } = imported;
    const next = `Next: ${code ? 'add the code, and then ' : ''}adopt it with: drystone up --stack ${stack.name}\nThe import applies to that stack only. Other stacks will create their own.\n`;
    const heading = code
      ? `Add this to the program in ${escapeLine(file)}, and take the names that it uses from the function's argument:`
      : `Added to ${escapeLine(file)}:`;
    return proseOutcome(
      imported,
      `${heading}\n\n${escapeBlock(code ?? yaml).replace(/^(?=.)/gm, '  ')}\n${secrets.join('')}${next}`,
    );
  });
}
