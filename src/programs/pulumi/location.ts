/** Fills in the location that Pulumi's providers for Azure would. */
import { error, Failure } from '../../core/diagnostic.js';
import { valueAt } from '../../core/path.js';
import { UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import type { LocationRule } from '../../pulumi/names/index.js';

export interface Surroundings {
  /** The value of the resource group that `resourceGroupName` comes from, if it is one of the program's. */
  readonly group: Value | undefined;
  /** The provider's setting, or for the classic provider, the config value that stands for it. */
  readonly setting: Value | undefined;
}

export function withLocation(
  properties: Mapping,
  rule: LocationRule,
  type: string,
  { group, setting }: Surroundings,
): Mapping {
  const isGroup = type === rule.groupType;
  if ((properties['location'] ?? null) !== null || (rule.hasSetting && (setting || isGroup))) return properties;
  if (isGroup) return setting ? { ...properties, location: setting } : properties;
  if (!properties['resourceGroupName']) return properties;
  if (group !== undefined) return { ...properties, location: valueAt(group, ['location']) ?? UNKNOWN };
  const hint = 'Pulumi would read it from the resource group. Set "location" on the resource.';
  throw new Failure(
    error('missing-property', `${type} has no location, and its resource group is not one of the program's`, { hint }),
  );
}
