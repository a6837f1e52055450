/** The blocks under `providers`. */
import type { Declarations } from '../../core/declaration.js';
import { mappingOf, type JsonObject } from '../../core/value.js';
import type { MappedPackage } from '../../pulumi/names/types.js';
import { isOptional, type ConfigValue } from './config.js';
import { present } from './draft.js';

export function providerBlock({ source, version }: MappedPackage, name: string, settings: JsonObject): JsonObject {
  const config = Object.keys(settings).length > 0 ? settings : undefined;
  return present({ source: source === name && config ? undefined : source, version, config });
}

/** Pulumi's default provider, which each stack configures.  */
export function defaultBlock(
  found: MappedPackage,
  declared: Declarations,
  values: ReadonlyMap<string, ConfigValue> = new Map(),
  stacks: number,
): JsonObject {
  const usual = found.settings({}, declared).value as JsonObject;
  const settings = [...values].map(([setting, value]) => {
    const fallback = isOptional(value, stacks) ? ` ?? ${JSON.stringify(usual[setting] ?? null)}` : '';
    return [setting, `\${config.${value.name}${fallback}}`] as const;
  });
  return providerBlock(found, found.name, { ...usual, ...mappingOf(settings) });
}
