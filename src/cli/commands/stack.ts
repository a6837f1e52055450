import { escapeLine } from '../../ui/escape.js';
import { renderStacks } from '../../ui/render-lists.js';
import type { Context } from '../context.js';
import { valueOutcome, type Outcome } from '../outcome.js';

export async function initStack({ api, args: [name = ''], flags, project }: Context): Promise<Outcome> {
  const sandbox = flags.sandbox === true;
  await (await api.openProject(project)).initStack(name, { sandbox });
  const shown = escapeLine(name);
  const made = `Made the ${sandbox ? 'sandbox stack' : 'stack'} ${shown}.`;
  return valueOutcome({ stack: name, sandbox }, `${made}\nNext: drystone preview --stack ${shown}\n`);
}

export async function listStacks({ api, project }: Context): Promise<Outcome> {
  const stacks = await (await api.openProject(project)).listStacks();
  return valueOutcome(stacks, renderStacks(stacks));
}

export async function selectStack({ api, args: [name = ''], project, terminal }: Context): Promise<Outcome> {
  await (await api.openProject(project)).selectStack(name);
  const stronger = terminal.env.DRYSTONE_STACK;
  if (stronger && stronger !== name) {
    terminal.stderr.write(`note: Commands use ${escapeLine(stronger)} for as long as DRYSTONE_STACK is set.\n`);
  }
  return valueOutcome({ stack: name }, `Selected the stack ${escapeLine(name)}.\n`);
}

export async function removeStack({ api, args: [name = ''], project }: Context): Promise<Outcome> {
  await (await api.openProject(project)).removeStack(name);
  return valueOutcome({ stack: name }, `Removed the stack ${escapeLine(name)}.\n`);
}
