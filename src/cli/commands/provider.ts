import { listWords } from '../../core/spelling.js';
import type { AddedProvider, ProviderEntry } from '../../index.js';
import { alignRows } from '../../ui/columns.js';
import { escapeLine } from '../../ui/escape.js';
import type { Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';

/** Says which settings a new provider took from the one beside it, and which it did not. */
export function neighbourLines(neighbour: AddedProvider['neighbour']): string[] {
  if (!neighbour) return [];
  const { name, copied, left } = neighbour;
  return [
    ...(copied.length > 0 ? [`It takes ${listWords(copied)} from the provider ${name}.`] : []),
    ...(left.length > 0 ? [`Not copied from ${name}: ${listWords(left)}. Check whether it needs the same.`] : []),
  ];
}

export async function addProvider({
  api,
  args: [source = '', version],
  flags,
  project,
  terminal,
}: Context): Promise<Outcome> {
  const { name, upgrade } = flags;
  const added = await api.addProvider({ ...project, source, version, name, upgrade, signal: terminal.signal });
  const lines = [
    `The provider ${added.name} is ${added.source} ${added.version}.`,
    ...neighbourLines(added.neighbour),
    added.files.length > 0 ? `Changed ${listWords(added.files)}.` : 'No file had to change.',
    'A sandbox stack rehearses its types with no account.',
    `Next: find its types with: drystone explain ${added.source.split('/').at(-1)}_`,
  ];
  return proseOutcome(added, `${lines.map(escapeLine).join('\n')}\n`);
}

function statusOf({ source, installed, brought }: ProviderEntry): string {
  if (installed === false && source.startsWith('pulumi:'))
    return 'not installed; for the cause, run: drystone validate';
  if (installed === false) return `not installed; run: drystone provider add ${source}`;
  return brought ? 'from a component' : '';
}

export async function listProviders({ api, project }: Context): Promise<Outcome> {
  const providers = await api.listProviders(project);
  const rows = providers.map((one) => [one.name, one.source, one.constraint ?? '', one.version ?? '', statusOf(one)]);
  const lines =
    rows.length > 0
      ? alignRows([['NAME', 'SOURCE', 'ALLOWED', 'VERSION', ''], ...rows].map((row) => row.map(escapeLine)))
      : ['The program declares no providers. The built-in ones work without that.'];
  return proseOutcome(providers, `${lines.join('\n')}\n`);
}
