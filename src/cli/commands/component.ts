import type { InstalledComponent } from '../../index.js';
import { escapeLine } from '../../ui/escape.js';
import type { Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';

function describe({ repository, version, commit, previous }: InstalledComponent): string {
  const change = previous ? `, and was ${previous.slice(0, 12)}` : '';
  return escapeLine(`${version} of ${repository} is commit ${commit.slice(0, 12)}${change}.`);
}

export async function installComponents({ api, args: [repository], flags, project }: Context): Promise<Outcome> {
  const installed = await api.installComponents({ ...project, repository, upgrade: flags.upgrade });
  const lines = installed.length > 0 ? installed.map(describe) : ['The program has no components from git.'];
  return proseOutcome(installed, `${lines.join('\n')}\n`);
}
