import type { Mistake } from '../../../src/plugin/index.js';

/** A pattern for region names. A list would be out of date as soon as a new region opens. */
const REGION =
  /^(africa|asia|australia|europe|me|northamerica|southamerica|us)-(central|east|west|(north|south)(east|west)?)\d+$/i;

export const locationInput = {
  type: 'string',
  optional: true,
  replaces: true,
  canonical: (location: string): string => location.toLowerCase(),
  description: 'Where the data is stored, such as EU, US or europe-west1. Defaults to the provider’s location.',
} as const;

interface Located {
  readonly inputs: { readonly location?: string | undefined };
  readonly config: { readonly location?: string | undefined };
}

export function deriveLocation({ inputs, config }: Located): string {
  return inputs.location ?? config.location ?? 'US';
}

/** `areas` are the service's locations that span several regions. */
export function checkLocation(context: Located, areas: readonly string[], report: (mistake: Mistake) => void): void {
  const location = deriveLocation(context);
  if (REGION.test(location) || areas.includes(location.toUpperCase())) return;
  const origin = location === context.config.location ? 'the provider’s location' : 'the location';
  const meant = location
    .toLowerCase()
    .replace(/[ _]/g, '-')
    .replace(/-(?=\d)/, '')
    .replace(/^eu-/, 'europe-');
  report({
    path: ['location'],
    message: `${origin} ${JSON.stringify(location)} is not one that this Google service has`,
    hint: `${REGION.test(meant) ? `Did you mean "${meant}"? ` : ''}Use ${areas.join(', ')}, or a region such as europe-west1 or us-central1.`,
  });
}
