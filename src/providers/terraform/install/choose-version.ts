import { listWords } from '../../../core/spelling.js';
import { installError } from './install-error.js';
import { PLATFORM } from './provider-source.js';
import type { Search } from './request.js';
import { newestFirst } from './version-constraint.js';

export interface Offer {
  readonly version: string;
  /** It has a build for this computer, in a protocol that Drystone speaks. */
  readonly usable: boolean;
}

/** The locked version, or else the newest that fits. `place` is where the offers come from, for messages. */
export function chooseVersion(search: Search, offers: readonly Offer[], place: string): string {
  const { source, constraint, pinned, fits } = search;
  const wanted = offers.filter(({ version }) => (pinned ? version === pinned : fits(version)));
  const usable = (list: readonly Offer[]): string[] =>
    newestFirst(list.flatMap((one) => (one.usable ? one.version : [])));
  const [chosen] = usable(wanted);
  if (chosen) return chosen;

  const title = [source.text, pinned ?? constraint].filter(Boolean).join(' ');
  const message = `${place} has no Terraform provider ${title}${wanted.length > 0 ? ` that runs on ${PLATFORM}` : ''}`;
  const others = usable(offers).slice(0, 5);
  const hints = [
    others.length > 0 ? `The newest there: ${listWords(others)}.` : 'Check the spelling of its publisher and its name.',
    pinned &&
      `drystone.lock asks for this version. To choose another, run: drystone provider add ${source.text} --upgrade`,
  ];
  throw installError('provider-not-installed', message, hints.filter(Boolean).join(' '));
}
