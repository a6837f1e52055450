import { escapeLine } from '../../ui/escape.js';
import { renderStacks } from '../../ui/render-lists.js';
import { renderStackDiff } from '../../ui/render-stack-diff.js';
import type { Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';
import { say } from '../say.js';

export async function initStack({ api, args: [name = ''], flags, project }: Context): Promise<Outcome> {
  const how = { sandbox: flags.sandbox, extends: flags.extends, copy: flags.copy };
  const { sandbox, secretsToSet } = await (await api.openProject(project)).initStack(name, how);
  const shown = escapeLine(name);
  const made = sandbox
    ? `Made the sandbox stack ${shown}. Its clouds are emulated on this computer.`
    : `Made the real stack ${shown}. What you deploy to it is created for real, and may cost money.\n` +
      `To make it a sandbox, add the line "sandbox: true" to stacks/${shown}.yaml before you deploy.`;
  const commands = secretsToSet.map((key) => `  drystone config set ${escapeLine(key)} --secret --stack ${shown}\n`);
  const secrets =
    commands.length > 0
      ? `These secrets were not copied, or need a key that it does not use. Set them:\n${commands.join('')}`
      : '';
  const data = { stack: name, sandbox, ...(secretsToSet.length > 0 && { secretsToSet }) };
  return proseOutcome(data, `${made}\n${secrets}Next: drystone preview --stack ${shown}\n`);
}

export async function diffStacks({ api, args: [a = '', b = ''], flags, project }: Context): Promise<Outcome> {
  const diff = await (await api.openProject(project)).diffStacks(a, b, { showSecrets: flags.showSecrets });
  return { kind: 'value', data: diff, text: (style) => renderStackDiff(diff, style) };
}

export async function listStacks({ api, project }: Context): Promise<Outcome> {
  const stacks = await (await api.openProject(project)).listStacks();
  return proseOutcome(stacks, renderStacks(stacks));
}

export async function selectStack({ api, args: [name = ''], project, terminal }: Context): Promise<Outcome> {
  await (await api.openProject(project)).selectStack(name);
  const stronger = terminal.env.DRYSTONE_STACK;
  if (stronger && stronger !== name) {
    say(terminal.stderr, `note: Commands use ${escapeLine(stronger)} for as long as DRYSTONE_STACK is set.\n`);
  }
  return proseOutcome({ stack: name }, `Selected the stack ${escapeLine(name)}.\n`);
}

export async function removeStack({ api, args: [name = ''], project }: Context): Promise<Outcome> {
  await (await api.openProject(project)).removeStack(name);
  return proseOutcome({ stack: name }, `Removed the stack ${escapeLine(name)}.\n`);
}
