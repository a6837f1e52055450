import type { Offer } from '../../server/catalogue/schemas.js';
import { countOf } from '../../ui/phrases.js';
import { PATHS } from '../addresses.js';

type Named = Pick<Offer, 'project' | 'name'>;

export const orderAddress = ({ project, name }: Named): string => `${PATHS.catalogue}/${project}/${name}`;
export const templateApi = ({ project, name }: Named): string => `/api/projects/${project}/templates/${name}`;

/** The server's rule for the names of templates and orders. Undefined for a good name or none. */
export function shortNameProblem(name: string): string | undefined {
  if (name.length <= 20 && /^([a-z](-?[a-z0-9])*)?$/.test(name)) return undefined;
  return 'Use up to 20 small letters and digits, with "-" between words. Start with a letter.';
}

export function termsOf({
  sandbox,
  maxDays,
  maxPerPerson,
}: Pick<Offer, 'sandbox' | 'maxDays' | 'maxPerPerson'>): string {
  return [
    sandbox ? 'No approval' : 'Needs approval',
    ...(maxDays === undefined ? [] : [`Up to ${countOf(maxDays, 'day')}`]),
    `${maxPerPerson} per person`,
  ].join(' · ');
}
