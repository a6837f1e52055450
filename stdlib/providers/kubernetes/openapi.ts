/** Trims an API server's OpenAPI document to what declarations need. */
import type { Schema } from '../../specs/declare.js';
import type { Kind } from './kinds.js';

interface Served extends Schema {
  readonly format?: string;
  readonly 'x-kubernetes-group-version-kind'?: readonly Kind[];
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
}

export interface OpenApi {
  readonly components?: { readonly schemas?: Readonly<Record<string, Served>> };
}

/** A schema whose values have several spellings says so in `format`. */
export type KindSchema = Schema & { readonly format?: string };

const FORMATS = ['byte', 'date-time', 'quantity'];

/** `io.k8s.api.apps.v1.Deployment` becomes `apps.v1.Deployment`. */
const shortName = (name: string): string => name.replace(/^.*\//, '').split('.').slice(-3).join('.');

const firstSentence = (text: string): string => /^.*?(?:(?<!\be\.g|\bi\.e)\.(?=\s|$)|$)/m.exec(text)?.[0] ?? '';

function trim(schema: Served, withRules: boolean): KindSchema {
  const { type, properties, items, additionalProperties, oneOf, format = '' } = schema;
  const within = (inner: Schema): Schema => trim(inner, withRules);
  const description = schema.description ? { description: firstSentence(schema.description) } : {};
  const reference = schema.$ref ?? schema.allOf?.[0]?.$ref;
  if (reference?.endsWith('.resource.Quantity'))
    return { ...description, type: ['string', 'number'], format: 'quantity' };
  if (reference) return { ...description, $ref: shortName(reference) };
  if (schema['x-kubernetes-int-or-string'] || format === 'int-or-string')
    return { ...description, type: ['integer', 'string'] };
  const identifiedBy = schema['x-kubernetes-list-map-keys'];
  const others = typeof additionalProperties === 'object' ? within(additionalProperties) : additionalProperties;
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, within(field)]);
  return {
    ...description,
    // To turn a number into text would hide that 1.10 has become 1.1. The cluster refuses it.
    type: (oneOf && !properties) || (type === 'string' && !withRules) ? undefined : type,
    properties: properties && Object.fromEntries(fields),
    items: items && within(items),
    additionalProperties: others ?? schema['x-kubernetes-preserve-unknown-fields'],
    ...(withRules && { required: schema.required, enum: schema.enum }),
    ...(FORMATS.includes(format) && { format }),
    ...(identifiedBy && { flags: { identifiedBy } }),
  };
}

/** Without `withRules`, required fields and choices are left to the cluster, whose definitions a run may change. */
export function schemasIn({ components }: OpenApi, withRules = true): Record<string, KindSchema> {
  const schemas = Object.entries(components?.schemas ?? {});
  return Object.fromEntries(schemas.map(([name, schema]) => [shortName(name), trim(schema, withRules)]));
}

export function schemaNameOf({ components }: OpenApi, { group, version, kind }: Kind): string | undefined {
  const isWanted = (one: Kind): boolean =>
    (one.group || 'core') === group && one.version === version && one.kind === kind;
  const schemas = Object.entries(components?.schemas ?? {});
  const [name] = schemas.find(([, schema]) => schema['x-kubernetes-group-version-kind']?.some(isWanted)) ?? [];
  return name && shortName(name);
}
