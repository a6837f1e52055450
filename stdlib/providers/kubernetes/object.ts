/** Reads the parts of an object, of which any may be missing. */
import type { Json, JsonObject } from '../../../src/plugin/index.js';
import { isObject } from '../is-object.js';

type Metadata = JsonObject & {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
};

export type KubeObject = JsonObject & { readonly metadata: Metadata };

/** Drystone writes these annotations. */
export const MARK = 'drystone-mark';
export const REVISION = 'drystone-revision';
/** Users write these. They are annotations so that a plain manifest can have them. */
export const WAIT = 'drystone-wait';
export const FORCE_CONFLICTS = 'drystone-force-conflicts';
export const FORCE_DESTROY = 'drystone-force-destroy';

export function at(value: unknown, ...path: readonly (string | number)[]): Json | undefined {
  const step = (inner: unknown, key: string | number): unknown =>
    typeof inner === 'object' && inner !== null && Object.hasOwn(inner, key) ? Reflect.get(inner, key) : undefined;
  return path.reduce(step, value) as Json | undefined;
}

export function textAt(value: unknown, ...path: readonly string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export const numberAt = (value: unknown, ...path: readonly string[]): number => Number(at(value, ...path) ?? 0);

export function listAt(value: unknown, ...path: readonly string[]): readonly Json[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function objectAt(value: unknown, ...path: readonly string[]): JsonObject {
  const found = at(value, ...path);
  return isObject(found) ? found : {};
}

export const annotationOf = (object: unknown, name: string): string | undefined =>
  textAt(object, 'metadata', 'annotations', name);

export const without = (object: JsonObject, ...keys: readonly string[]): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

/** A copy with `part` at the path. Undefined removes what is there. */
export function withAt<T extends Json | undefined>(value: T, path: readonly (string | number)[], part?: Json): T {
  const [step, ...rest] = path;
  if (step === undefined) return part as T;
  const inner = withAt(at(value, step), rest, part);
  if (Array.isArray(value))
    return value.toSpliced(Number(step), 1, ...(inner === undefined ? [] : [inner])) as Json as T;
  if (inner === undefined) return (isObject(value) ? without(value, String(step)) : value) as T;
  return { ...objectAt(value), [step]: inner } as Json as T;
}

/** The fields of `metadata` that only the server writes. */
export const SERVER_METADATA: readonly string[] = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];

/** kubectl keeps a copy of the whole object in this annotation, with a Secret's data. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
