/** What the shipped data says about the types of Resource Manager. */
import type { Schema } from '../../../specs/declare.js';
import { readSpec } from '../../../specs/read-spec.js';

export type Scope = 'tenant' | 'managementGroup' | 'subscription' | 'resourceGroup' | 'extension';

export interface ArmSchema extends Schema {
  readonly properties?: Readonly<Record<string, ArmSchema>>;
  readonly additionalProperties?: ArmSchema;
  readonly items?: ArmSchema;
  readonly oneOf?: readonly ArmSchema[];
  /** The known values of a field that may take others too. */
  readonly examples?: readonly string[];
  readonly readOnly?: boolean;
  readonly writeOnly?: boolean;
  readonly secret?: boolean;
  /** Only an earlier version has it. */
  readonly dropped?: boolean;
}

export interface TypeData {
  readonly name: string;
  /** Every version that has been shipped, newest first. `body` takes what any of them takes. */
  readonly versions: readonly string[];
  readonly scopes: readonly Scope[];
  /** The scope of a resource that names none. */
  readonly usualScope?: Scope;
  /** It has no GET. */
  readonly unreadable?: boolean;
  readonly tagged?: boolean;
  readonly location?: 'needed' | 'optional';
  readonly naming: { readonly choices?: readonly string[]; readonly maxLength?: number; readonly pattern?: string };
  /** Without name, location and tags. */
  readonly body: ArmSchema;
}

export interface Part {
  /** By name in lower case. */
  readonly types: Readonly<Record<string, TypeData>>;
  readonly definitions: Readonly<Record<string, ArmSchema>>;
}

/** A type as a program names it. */
export interface ArmType extends TypeData, Pick<Part, 'definitions'> {
  /** The version after `@`. */
  readonly pinned: string | undefined;
  /** The version of a new object. */
  readonly version: string;
}

const WRITTEN = /^([a-z]\w*(?:\.\w+)+(?:\/[\w.-]+)+)(?:@(\d{4}-\d\d-\d\d(?:-[a-z\d.]+)?))?$/i;
const EVERY_SCOPE: readonly Scope[] = ['tenant', 'managementGroup', 'subscription', 'resourceGroup', 'extension'];

export function shippedNames(): readonly string[] {
  return readSpec<{ readonly types: readonly string[] }>('azure', 'index').types;
}

const indexes = new WeakMap<readonly string[], Map<string, string[]>>();

/** The names of the shipped types, by the namespace or type that they lie in, in lower case. */
function byOuterType(): ReadonlyMap<string, readonly string[]> {
  const names = shippedNames();
  const index = indexes.get(names) ?? new Map<string, string[]>();
  for (const name of indexes.has(names) ? [] : names) {
    const outer = name.slice(0, name.lastIndexOf('/')).toLowerCase();
    index.set(outer, [...(index.get(outer) ?? []), name]);
  }
  indexes.set(names, index);
  return index;
}

function shipped(name: string): (TypeData & Pick<Part, 'definitions'>) | undefined {
  const key = name.toLowerCase();
  if (!byOuterType().has(key.slice(0, key.lastIndexOf('/')))) return undefined;
  const { types, definitions } = readSpec<Part>('azure', key.slice(0, key.indexOf('/')));
  return types[key] && { ...types[key], definitions };
}

/** A type that is not shipped exists only with a version. Azure ignores the letter case of types. */
export function findType(written: string): ArmType | undefined {
  const [, name, pinned] = WRITTEN.exec(written) ?? [];
  if (name === undefined) return undefined;
  const unshipped = { name, versions: [], scopes: EVERY_SCOPE, location: 'optional', naming: {}, body: {} } as const;
  const data = shipped(name) ?? { ...unshipped, definitions: {} };
  const version = pinned ?? data.versions[0];
  return version === undefined ? undefined : { ...data, pinned, version };
}

export const isShipped = (type: ArmType): boolean => type.versions.length > 0;
export const isChecked = (type: ArmType): boolean => type.versions.includes(type.version);

/** The type that a nested one lives in. */
export function outerType({ name }: Pick<TypeData, 'name'>): string | undefined {
  return name.split('/').length > 2 ? name.slice(0, name.lastIndexOf('/')) : undefined;
}

export function innerTypes({ name }: Pick<TypeData, 'name'>): ArmType[] {
  const inner = byOuterType().get(name.toLowerCase()) ?? [];
  return inner.flatMap((one) => findType(one) ?? []);
}

/** One place in a type's body. It is empty where the data says nothing. */
export interface Shape extends ArmSchema {
  /** The shape of a field, or of a list's items. */
  at(step: string | number): Shape;
}

export function shapeOf(type: ArmType, schema: ArmSchema = type.body): Shape {
  const whole = { ...(schema.$ref && type.definitions[schema.$ref]), ...schema };
  const { properties = {}, additionalProperties, items } = whole;
  const fieldAt = (key: string): ArmSchema | undefined =>
    Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
  return { ...whole, at: (step) => shapeOf(type, (typeof step === 'number' ? items : fieldAt(step)) ?? {}) };
}
