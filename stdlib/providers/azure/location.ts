import { didYouMean, type Declaration, type PlanContext } from '../../../src/plugin/index.js';
import { SANDBOX_ENDPOINT } from './client/connect.js';
import type { Report } from './define.js';
import { regionName, REGIONS } from './regions.js';
import type { Settings } from './settings.js';

const SANDBOX_LOCATION = 'westeurope';

export const LOCATION_INPUT = {
  type: 'string',
  optional: true,
  replaces: true,
  canonical: regionName,
  description: 'The region, such as westeurope or "West Europe". Defaults to the provider\'s location.',
} as const satisfies Declaration;

interface Located {
  readonly location?: string | undefined;
}

export function deriveLocation(context: PlanContext<Located, Settings>): string | undefined {
  const given = context.inputs.location ?? context.config.location;
  return given ?? (context.place.endpoint === SANDBOX_ENDPOINT ? SANDBOX_LOCATION : undefined);
}

/** Call this after other checks. During validation a missing location is unknown, and reading it ends the hook. */
export function checkLocation({ location }: Located, report: Report): void {
  if (location === undefined) {
    report({
      path: ['location'],
      message: 'no location is set on this resource or on the provider',
      hint: 'Add "location: westeurope", or another region, to these properties or to providers.azure.config.',
    });
  } else if (!REGIONS.has(regionName(location))) {
    const name = regionName(location);
    const alike = name.length > 3 ? [...REGIONS].filter((one) => one.includes(name)).slice(0, 4) : [];
    const guess =
      alike.length > 1 ? `There are ${alike.join(', ')}.` : didYouMean(name, alike.length > 0 ? alike : REGIONS);
    // Azure opens regions faster than this list grows, so only what cannot be a region's name is an error.
    report({
      path: ['location'],
      severity: /^[a-z][a-z0-9]+$/.test(regionName(location)) ? 'warning' : 'error',
      message: `"${location}" is not an Azure region that Drystone knows`,
      hint: `${guess ?? 'Regions have names like westeurope, eastus2 or "UK South".'} To list yours: az account list-locations`,
    });
  }
}

export function locationOf({ location }: Located): string {
  if (location === undefined) throw new Error('An Azure resource reached its provider without a location.');
  return regionName(location);
}
