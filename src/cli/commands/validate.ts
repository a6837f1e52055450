import { listWords } from '../../core/spelling.js';
import { escapeLine } from '../../ui/escape.js';
import type { Context } from '../context.js';
import { configOverrides } from '../flags.js';
import { proseOutcome, type Outcome } from '../outcome.js';

export async function validate({ api, flags, project }: Context): Promise<Outcome> {
  const opened = await api.openProject(project);
  const validation = await opened.validate({ stack: flags.stack, config: configOverrides(flags) });
  const { valid, stacks, diagnostics } = validation;
  if (!valid) return { kind: 'failure', diagnostics, body: validation };
  const scope = stacks.length > 0 ? ` for ${escapeLine(listWords(stacks))}` : '';
  return proseOutcome(validation, `The program is valid${scope}.\n`, diagnostics);
}
