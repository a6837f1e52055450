import { isDeepStrictEqual } from 'node:util';
import { ProviderError, type Ownership, type WithOwnership } from '../../../src/plugin/index.js';
import { ApiFailure, hasStatus } from './api/api-failure.js';
import { callApi, callRest, persist, type Call } from './api/call-api.js';
import type { RestRequest } from './api/request.js';
import { MARK_LABEL, type Labels } from './labels.js';

export interface Remote {
  readonly labels?: Labels;
}
export type Body = Readonly<Record<string, unknown>>;

interface SdkResource {
  getMetadata(query: object): Promise<readonly unknown[]>;
  /** Only a dataset takes `force`, which deletes its contents too. */
  delete(options: object): Promise<unknown>;
}

/** How to reach one dataset, table or bucket. */
export interface Target<R extends Remote> extends Pick<RestRequest, 'service' | 'path' | 'query' | 'what'> {
  readonly id: string;
  /** The object in the SDK, which reads and deletes it. */
  readonly resource: () => Promise<SdkResource>;
  readonly collection: Pick<RestRequest, 'path' | 'query'>;
  readonly createdAt: (remote: R) => string;
  /** Makes a change fail if the object is no longer as it was read. */
  readonly unchangedSince: (remote: R) => Pick<RestRequest, 'headers' | 'query'>;
  /** For global names: whether a "forbidden" reply means that the object belongs to someone else. */
  readonly isForeign?: (call: Call) => Promise<boolean>;
}

type MarkedCall = Call & { readonly mark: string };
/** An incomplete object has no outputs yet. */
type RecordedCall = MarkedCall & { readonly outputs: { readonly createdAt?: string } };

export async function fetchObject<R extends Remote>(call: Call, target: Target<R>): Promise<R | undefined> {
  const send = async (): Promise<unknown> => {
    const [metadata] = await (await target.resource()).getMetadata({ ...target.query });
    return metadata;
  };
  try {
    return await callApi<R>(call, { ...target, method: 'GET' }, send);
  } catch (thrown) {
    if (thrown instanceof ApiFailure && thrown.gone) return undefined;
    throw thrown;
  }
}

/** The object that has this name, even if we may not read it. */
async function fetchOccupant<R extends Remote>(call: Call, target: Target<R>): Promise<R | 'hidden' | undefined> {
  try {
    return await fetchObject(call, target);
  } catch (thrown) {
    if (thrown instanceof ApiFailure && thrown.code === 'permission-denied' && (await target.isForeign?.(call))) {
      return 'hidden';
    }
    throw thrown;
  }
}

function hasMark<R extends Remote>(remote: R | 'hidden' | undefined, mark: string): remote is R {
  return typeof remote === 'object' && remote.labels?.[MARK_LABEL] === mark;
}

export async function findOwned<R extends Remote>(call: MarkedCall, target: Target<R>): Promise<R | undefined> {
  const remote = await fetchOccupant(call, target);
  return hasMark(remote, call.mark) ? remote : undefined;
}

export function ownershipOf({ labels }: Remote, createdAt: string): Ownership {
  return { mark: labels?.[MARK_LABEL], origin: createdAt };
}

/**
 * The recorded object, and not one that was later created under its name. It is identified by its creation time,
 * since labels can be removed or copied. Only an incomplete object, whose time was not recorded, is known by its mark.
 */
export async function readOwned<R extends Remote>(call: RecordedCall, target: Target<R>): Promise<R | undefined> {
  const remote = await fetchObject(call, target);
  if (remote === undefined) return undefined;
  const { createdAt } = call.outputs;
  const isOurs = createdAt === undefined ? hasMark(remote, call.mark) : target.createdAt(remote) === createdAt;
  return isOurs ? remote : undefined;
}

/**
 * The result of a `read`. `readOwned` has proved whose the object is, so a missing mark is not reported: for a record
 * that has the time of creation only as an output, the engine would stop and ask.
 */
export function asProven<T extends WithOwnership>(described: T): T {
  return described.ownership?.mark === undefined ? { ...described, ownership: undefined } : described;
}

export async function createOwned<R extends Remote>(
  call: MarkedCall,
  target: Target<R>,
  body: Body,
  labels: Labels,
): Promise<R> {
  const marked = { ...body, labels: { ...labels, [MARK_LABEL]: call.mark } };
  try {
    // Its parent, or something that it refers to, may be so new that not all of Google's servers see it yet.
    return await persist(
      call,
      () => callRest<R>(call, { ...target, ...target.collection, method: 'POST', body: marked }),
      (thrown, tries) => hasStatus(thrown, 404) && !thrown.uncertain && tries < 6,
    );
  } catch (thrown) {
    if (!hasStatus(thrown, 409)) throw thrown;
    return await settleConflict(call, target, thrown);
  }
}

/** The name is taken, perhaps by an earlier try whose reply was lost. Only the mark can tell. */
async function settleConflict<R extends Remote>(call: MarkedCall, target: Target<R>, conflict: ApiFailure): Promise<R> {
  const occupant = await persist(
    call,
    async () => (await fetchOccupant(call, target)) ?? Promise.reject(conflict),
    (thrown) => thrown === conflict,
  ).catch((thrown: unknown) => {
    if (!(thrown instanceof ProviderError)) throw thrown;
    // An uncertain result would block every later run on an object that we may never read.
    const uncertain = conflict.uncertain || thrown.code !== 'permission-denied';
    throw new ProviderError(thrown.message, { code: thrown.code, hint: thrown.hint, uncertain });
  });
  if (hasMark(occupant, call.mark)) return occupant;
  throw new ProviderError(`${target.what} already exists, and was not created for this resource`, {
    code: 'already-exists',
    path: ['name'],
    hint:
      occupant === 'hidden'
        ? 'Bucket names are shared by all Google customers, and this one is taken. Choose another, or leave "name" out.'
        : `Choose another name. To manage the existing one, add "import: ${target.id}" under the resource’s options.`,
  });
}

/**
 * Reads, works out the patch and sends it, and starts again if the object changed in between. A mark that is missing
 * is written with the patch.
 */
export function updateOwned<R extends Remote>(
  call: RecordedCall,
  target: Target<R>,
  patchFor: (remote: R) => Body,
): Promise<R> {
  const attempt = async (): Promise<R> => {
    const remote = await readOwned(call, target);
    if (remote === undefined) {
      throw new ProviderError(`${target.what} no longer exists`, {
        code: 'not-found',
        hint: 'Run the command again to see a new plan.',
      });
    }
    const patch = patchFor(remote);
    if (Object.keys(patch).length === 0) return remote;
    const isMarked = remote.labels?.[MARK_LABEL] !== undefined;
    const body = isMarked ? patch : { ...patch, labels: { ...(patch.labels as Body), [MARK_LABEL]: call.mark } };
    return callRest<R>(call, { ...target, ...target.unchangedSince(remote), method: 'PATCH', body });
  };
  // BigQuery gives more than one reason for an outdated etag.
  const isOutdated = (thrown: unknown): boolean =>
    hasStatus(thrown, 412) && (target.service === 'bigquery' || thrown.reason === 'conditionNotMet');
  return persist(call, attempt, isOutdated);
}

export async function markOwned<R extends Remote>(call: RecordedCall, target: Target<R>): Promise<void> {
  await updateOwned(call, target, () => ({ labels: { [MARK_LABEL]: call.mark } }));
}

export async function deleteObject(
  call: Call,
  target: Pick<Target<Remote>, 'service' | 'what' | 'resource'>,
  options: { readonly force?: boolean } = {},
): Promise<void> {
  try {
    await callApi(call, { ...target, method: 'DELETE' }, async () => (await target.resource()).delete(options));
  } catch (thrown) {
    if (!(thrown instanceof ApiFailure && thrown.gone)) throw thrown;
  }
}

const isBody = (value: unknown): value is Body => typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * The `current` inputs with only those changes that the plan showed, from `before` to `wanted`. Whatever else someone
 * has changed since the object was read for the plan stays as it is.
 */
export function withPlannedChanges<T>(current: T, before: T, wanted: T): T {
  if (isDeepStrictEqual(before, wanted)) return current;
  if (!isBody(current) || !isBody(before) || !isBody(wanted)) return wanted;
  const own = (body: Body, key: string): unknown => (Object.hasOwn(body, key) ? body[key] : undefined);
  const entries = Object.keys({ ...current, ...wanted }).map((key) => [
    key,
    withPlannedChanges(own(current, key), own(before, key), own(wanted, key)),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as T;
}

/** The fields that differ, with null for one that should go. Sending no others keeps the needed permissions few. */
export function changedFields(current: Body, wanted: Body): Body {
  const keys = Object.keys({ ...current, ...wanted }).filter((key) => !isDeepStrictEqual(current[key], wanted[key]));
  return Object.fromEntries(keys.map((key) => [key, wanted[key] ?? null]));
}

/** Google treats empty text and no text alike, so this keeps whichever the user wrote. */
export function textAsWritten(remote: string | undefined, written: string | undefined): string | undefined {
  return remote || (written === '' ? '' : undefined);
}

export const createdAtOutput = {
  type: 'string',
  stable: true,
  description: 'The time when the resource was created.',
} as const;
