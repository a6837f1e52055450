import { listWords } from '../../../core/spelling.js';
import { installError } from './install-error.js';
import { PLATFORM } from './provider-source.js';
import type { ResolvedRequest } from './request.js';
import { newestFirst } from '../../version-constraint.js';

export interface AvailableVersion {
  readonly version: string;
  /** Whether it has a build for this platform, with a plugin protocol that Drystone supports. */
  readonly usable: boolean;
}

/** Returns the locked version, or else the newest that fits. `origin` names the registry or mirror in messages. */
export function chooseVersion(
  request: ResolvedRequest,
  available: readonly AvailableVersion[],
  origin: string,
): string {
  const { source, constraint, pinned, fits } = request;
  const wanted = available.filter(({ version }) => (pinned ? version === pinned : fits(version)));
  const usable = (list: readonly AvailableVersion[]): string[] =>
    newestFirst(list.flatMap((one) => (one.usable ? one.version : [])));
  const [chosen] = usable(wanted);
  if (chosen) return chosen;

  const title = [source.text, pinned ?? constraint].filter(Boolean).join(' ');
  const message = `${origin} has no Terraform provider ${title}${wanted.length > 0 ? ` that runs on ${PLATFORM}` : ''}`;
  const others = usable(available).slice(0, 5);
  const hints = [
    others.length > 0 ? `The newest there: ${listWords(others)}.` : 'Check the spelling of its publisher and its name.',
    pinned &&
      `drystone.lock asks for this version. To choose another, run: drystone provider add ${source.text} --upgrade`,
  ];
  throw installError('provider-not-installed', message, hints.filter(Boolean).join(' '));
}
