/** Reads and applies one object. */
import { ProviderError, retry, type JsonObject } from '../../../src/plugin/index.js';
import { refusedWith, type Call, type Refusal } from './client/client.js';
import { locateAnyVersion, pathOf, type Served } from './client/discovery.js';
import { namespaceOf } from './facts.js';
import { groupKind, type Kind } from './kinds.js';
import { managerOf, yields } from './managed-fields.js';
import { manifestOf } from './manifest.js';
import { annotationOf, FORCE_CONFLICTS, listAt, REVISION, textAt, type KubeObject } from './object.js';

export interface Located {
  readonly served: Served;
  readonly path: string;
  readonly live: KubeObject;
}

export interface Conflict {
  /** As the server writes it, such as `.spec.replicas`. */
  readonly field: string;
  readonly owner: string;
}

export const uidOf = (object: unknown): string | undefined => textAt(object, 'metadata', 'uid');

export const revisionOf = (live: KubeObject | undefined): number => Number(annotationOf(live, REVISION)) || 0;

export const pathTo = (served: Served, object: KubeObject): string =>
  pathOf(served, namespaceOf(served, object), object.metadata.name);

/** Undefined only if the cluster itself says that there is no such object, or no such kind. */
export async function fetchObject(
  call: Call,
  kind: Kind,
  named: KubeObject,
  afresh = false,
): Promise<Located | undefined> {
  const served = await locateAnyVersion(call, kind, afresh);
  if (!served) return undefined;
  const path = pathTo(served, named);
  try {
    return { served, path, live: (await call.client.send({ path }, call.signal)) as KubeObject };
  } catch (thrown) {
    if (!refusedWith(thrown, 404)) throw thrown;
    if (textAt(thrown.body, 'details', 'name') !== undefined) return undefined;
    if (afresh) throw thrown;
    return fetchObject(call, kind, named, true);
  }
}

export interface Application {
  readonly served: Served;
  readonly inputs: KubeObject;
  readonly mark: string;
  /** Left out to create the object. */
  readonly live?: KubeObject | undefined;
  readonly revision?: number;
  readonly dryRun?: boolean;
}

export function apply(call: Call, application: Application, force = false): Promise<KubeObject> {
  const { served, inputs, mark, live, dryRun, revision = revisionOf(live) + 1 } = application;
  const stamp = { namespace: namespaceOf(served, inputs), mark, revision, uid: uidOf(live) };
  const query = { fieldManager: managerOf(mark), fieldValidation: 'Strict', force: String(force) };
  const request = {
    method: 'PATCH',
    path: pathTo(served, inputs),
    query: dryRun ? { ...query, dryRun: 'All' } : query,
    headers: { 'content-type': 'application/apply-patch+yaml' },
    body: manifestOf(served, inputs, stamp),
  } as const;
  return call.client.send(request, call.signal) as Promise<KubeObject>;
}

export const causesOf = ({ body }: Refusal): readonly JsonObject[] => listAt(body, 'details', 'causes') as JsonObject[];

export function conflictsIn(thrown: unknown): Conflict[] {
  const causes = refusedWith(thrown, 409) ? causesOf(thrown) : [];
  return causes
    .filter(({ reason }) => reason === 'FieldManagerConflict')
    .map((cause) => ({
      field: textAt(cause, 'field') ?? '',
      owner: /"(.*?)"/.exec(textAt(cause, 'message') ?? '')?.[1] ?? 'another manager',
    }));
}

/** The conflicts that Drystone may not settle by taking the field. */
export const standing = (conflicts: readonly Conflict[], inputs: KubeObject): Conflict[] =>
  annotationOf(inputs, FORCE_CONFLICTS) === 'true' ? [] : conflicts.filter(({ owner }) => !yields(owner));

export const ownedBy = ({ field, owner }: Conflict): string => `${field.replace(/^\./, '')} is owned by ${owner}`;

export const CONFLICT_HINT =
  'To leave the field to its owner, remove it from the properties, or name it under the option ignoreChanges.\n' +
  `To take it over, add the annotation ${FORCE_CONFLICTS}: "true". Its owner may change it back.`;

const LAG_MS = 60_000;
const SCHEMA_LAG_MS = 10_000;

/** A webhook's pods may be starting, and a server learns of a changed definition a moment after it has stored it. */
function applyWhenAble(call: Call, application: Application): Promise<KubeObject> {
  const until = performance.now() + (call.client.redefined.has(groupKind(application.served)) ? SCHEMA_LAG_MS : 0);
  const lags = (thrown: unknown): boolean =>
    refusedWith(thrown, 400, 422, 500) && (thrown.said.includes('failed calling webhook') || performance.now() < until);
  return retry(() => apply(call, application), lags, { signal: call.signal, timeout: LAG_MS, interval: 100 });
}

/** Applies, and takes fields from others only where that is allowed. */
export async function applyChange(call: Call, application: Application): Promise<KubeObject> {
  try {
    return await applyWhenAble(call, application);
  } catch (thrown) {
    const conflicts = conflictsIn(thrown);
    if (conflicts.length === 0) throw thrown;
    const left = standing(conflicts, application.inputs);
    if (left.length === 0) return apply(call, application, true);
    throw new ProviderError(left.map(ownedBy).join('; '), { hint: CONFLICT_HINT, uncertain: false });
  }
}
