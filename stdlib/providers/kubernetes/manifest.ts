/** Turns properties into the object to apply, and a live object into the properties that it stands for. */
import type { Json, JsonObject } from '../../../src/plugin/index.js';
import { apiVersionOf, groupKind, SECRET, type Kind } from './kinds.js';
import {
  entryFor,
  fieldsOfOthers,
  isOfCluster,
  isScaled,
  managerOf,
  managersOf,
  union,
  type FieldSet,
} from './managed-fields.js';
import { at, LAST_APPLIED, MARK, objectAt, REVISION, SERVER_METADATA, withAt, without } from './object.js';
import type { KubeObject } from './object.js';
import { isObject } from '../is-object.js';

const REPLICAS = ['spec', 'replicas'];

const mapValues = (object: JsonObject, change: (value: string) => string): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change((value as string | null) ?? '')]));

/** The server never reports `stringData`, and would not remove a key that leaves it, so it is sent as `data`. */
function withoutStringData(kind: Kind, inputs: KubeObject): KubeObject {
  if (groupKind(kind) !== SECRET || !inputs['stringData']) return inputs;
  const encoded = mapValues(objectAt(inputs, 'stringData'), (text) => Buffer.from(text).toString('base64'));
  return {
    ...without(inputs, 'stringData'),
    data: { ...objectAt(inputs, 'data'), ...encoded },
  } as JsonObject as KubeObject;
}

function withStringData(seen: KubeObject, wanted: KubeObject): KubeObject {
  const [data, texts] = [objectAt(seen, 'data'), Object.keys(objectAt(wanted, 'stringData'))];
  const binary = without(data, ...texts);
  const stringData = mapValues(without(data, ...Object.keys(binary)), (text) => Buffer.from(text, 'base64').toString());
  const hidden = without(objectAt(wanted, 'data'), ...Object.keys(without(objectAt(wanted, 'data'), ...texts)));
  const rest = wanted['data'] || Object.keys(binary).length > 0 ? { ...binary, ...hidden } : undefined;
  return withAt({ ...seen, stringData }, ['data'], rest);
}

export interface Stamp {
  readonly namespace: string | undefined;
  readonly mark: string;
  readonly revision: number;
  /** The id of the object to change. With it, an apply neither creates one nor reaches a namesake. */
  readonly uid?: string | undefined;
}

export function manifestOf(kind: Kind, inputs: KubeObject, { namespace, mark, revision, uid }: Stamp): KubeObject {
  const annotations = { ...inputs.metadata.annotations, [MARK]: mark, [REVISION]: String(revision) };
  const metadata = { ...inputs.metadata, namespace, uid, annotations } as KubeObject['metadata'];
  return { ...withoutStringData(kind, inputs), apiVersion: apiVersionOf(kind), kind: kind.kind, metadata };
}

/** The server leaves such values out of what it reports. */
const isZero = (value: Json | undefined): boolean =>
  !value || (typeof value === 'object' && Object.keys(value).length === 0);

const isEmpty = (value: Json | undefined): boolean => isZero(value) && value !== false && value !== 0;

interface Owners {
  /** The fields that this resource owns here, and those that anyone does. */
  readonly own: FieldSet | undefined;
  readonly all: FieldSet | undefined;
  /** Those of controllers and other tools, which Drystone does not take. */
  readonly theirs?: FieldSet | undefined;
  /** The resource has applied the object, so a field that it lacks has been taken from it. */
  readonly hasApplied: boolean;
  /** What it applied last may differ from what is recorded. */
  readonly isStale: boolean;
}

function within(owners: Owners, key: string): Owners {
  const [own, all, theirs] = [owners.own, owners.all, owners.theirs].map((set) => union([at(set, key)]));
  return { ...owners, own, all, theirs };
}

/** True for a value that has one owner as a whole, such as a list of arguments or a selector. */
const isAtomic = ({ all }: Owners): boolean => all !== undefined && Object.keys(all).length === 0;

function projectItems(live: readonly Json[], wanted: readonly Json[], owners: Owners): Json[] {
  if (!Object.keys(owners.all ?? {}).some((key) => /^[kv]:/.test(key)))
    return live.map((item, index) => (index < wanted.length ? (project(item, wanted[index], owners) ?? item) : item));
  return live.flatMap((item) => {
    const entry = entryFor(item, owners.all);
    if (!entry) return [];
    // A port is identified by its protocol too, which is TCP where it is left out.
    const isSame = (one: Json): boolean =>
      isObject(entry.identity)
        ? Object.entries(entry.identity).every(
            ([key, value]) => (at(one, key) ?? (key === 'protocol' ? 'TCP' : value)) === value,
          )
        : one === item;
    const [match, inner] = [wanted.find(isSame), within(owners, entry.key)];
    return match === undefined && !inner.own ? [] : [project(item, match, inner) ?? item];
  });
}

/** The parts of `live` that `wanted` sets or that the resource owns. Defaults and what others added are left out. */
function project(live: Json | undefined, wanted: Json | undefined, owners: Owners): Json | undefined {
  if (live === undefined || live === null) return isZero(wanted) ? wanted : undefined;
  if (wanted !== undefined && !isObject(wanted) && owners.hasApplied) {
    // Any change by another takes the field away, so a difference in an owned one is the work of admission.
    if (owners.own && isAtomic(owners) && !owners.isStale) return wanted;
    // An empty value stands for one that a controller fills in, such as a caBundle.
    if (isEmpty(wanted) && owners.theirs && !owners.own) return wanted;
  }
  if (typeof live !== 'object') return live;
  const mayHaveGained = owners.isStale || (owners.hasApplied && !owners.own);
  if (isAtomic(owners) && (wanted === undefined || mayHaveGained)) return live;
  if (Array.isArray(live)) {
    const inside = isAtomic(owners) ? { ...owners, own: undefined, all: undefined, hasApplied: false } : owners;
    return projectItems(live, Array.isArray(wanted) ? wanted : [], inside);
  }
  const owned = Object.keys(owners.own ?? {}).flatMap((key) => (key.startsWith('f:') ? key.slice(2) : []));
  const fields = [...new Set([...Object.keys(objectAt(wanted)), ...owned])].flatMap((key) => {
    const value = project(at(live, key), at(wanted, key), within(owners, `f:${key}`));
    return value === undefined ? [] : [[key, value] as const];
  });
  return Object.fromEntries(fields);
}

/** Without what only the server and tools write. */
export function contentOf(live: JsonObject): KubeObject {
  const annotations = without(objectAt(live, 'metadata', 'annotations'), MARK, REVISION, LAST_APPLIED);
  const rest = without(objectAt(live, 'metadata'), ...SERVER_METADATA, 'generateName', 'annotations');
  const metadata = isZero(annotations) ? rest : { ...rest, annotations };
  return { ...without(live, 'apiVersion', 'kind', 'status'), metadata } as KubeObject;
}

/** The live values of what the resource sets. Without `mark`, the object has never been applied for it. */
export function inputsIn(kind: Kind, live: KubeObject, wanted: KubeObject, mark = '', isStale = false): KubeObject {
  const managers = managersOf(live);
  const own = managers.find(({ name }) => name === managerOf(mark))?.fields;
  const all = union(managers.map(({ fields }) => fields));
  const owners = { own, all, theirs: fieldsOfOthers(live), hasApplied: own !== undefined, isStale };
  let seen = project(contentOf(live), withoutStringData(kind, wanted), owners) as KubeObject;
  seen = withAt(seen, ['metadata', 'namespace'], wanted.metadata.namespace);
  if (!wanted.metadata.annotations && isZero(seen.metadata.annotations))
    seen = withAt(seen, ['metadata', 'annotations']);
  if (isScaled(live)) seen = withAt(seen, REPLICAS, at(wanted, ...REPLICAS));
  return groupKind(kind) === SECRET && wanted['stringData'] ? withStringData(seen, wanted) : seen;
}

/** What people and tools have set on an object, as opposed to the cluster. */
export function writtenInputs(live: KubeObject): KubeObject {
  const managers = managersOf(live);
  const content = contentOf(live);
  const own = union(managers.filter((one) => !isOfCluster(one)).map(({ fields }) => fields));
  if (!own) return content;
  const owners = { own, all: union(managers.map(({ fields }) => fields)), hasApplied: false, isStale: true };
  const { name, namespace } = live.metadata;
  return project(content, { metadata: { name, ...(namespace && { namespace }) } }, owners) as KubeObject;
}

/**
 * The field of `spec` whose strategy stops being a rolling update. Nobody owns the defaults of that one, so an apply
 * leaves them in place, and the server then refuses the new strategy.
 */
export function endedRollingUpdate({ group }: Kind, inputs: KubeObject, live: KubeObject): string | undefined {
  const hasEnded = (field: string): boolean =>
    (at(inputs, 'spec', field, 'type') ?? 'RollingUpdate') !== 'RollingUpdate' &&
    !at(inputs, 'spec', field, 'rollingUpdate') &&
    at(live, 'spec', field, 'rollingUpdate') !== undefined;
  return group === 'apps' ? ['strategy', 'updateStrategy'].find(hasEnded) : undefined;
}

/** Leaves out what others have taken over and the program has not changed: replicas, and empty values. */
export function withoutCeded(inputs: KubeObject, before: KubeObject, live: KubeObject): KubeObject {
  const strip = (value: Json, was: Json | undefined, theirs: Json | undefined): Json | undefined => {
    if (!isObject(theirs)) return value;
    if (isEmpty(value) && was !== undefined && isEmpty(was) && !isObject(value)) return undefined;
    if (Array.isArray(value)) {
      return value.map((item, index) => strip(item, at(was, index), theirs[entryFor(item, theirs)?.key ?? '']) ?? item);
    }
    if (!isObject(value)) return value;
    const fields = Object.entries(value).map(([key, field]) => [key, strip(field, at(was, key), theirs[`f:${key}`])]);
    return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
  };
  const kept = strip(inputs, before, fieldsOfOthers(live)) as KubeObject;
  return isScaled(live) && at(inputs, ...REPLICAS) === at(before, ...REPLICAS) ? withAt(kept, REPLICAS) : kept;
}
