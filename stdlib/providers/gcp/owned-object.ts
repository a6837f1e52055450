import { isDeepStrictEqual } from 'node:util';
import { ProviderError } from '../../../src/plugin/index.js';
import { ApiFailure, hasStatus } from './api/api-failure.js';
import { callApi, persist, type Call } from './api/call-api.js';
import type { ApiRequest } from './api/client.js';
import { MARK_LABEL, type Labels } from './labels.js';

export interface Remote {
  readonly labels?: Labels;
}
export type Body = Readonly<Record<string, unknown>>;

/** How to reach one dataset, table or bucket. */
export interface Target<R extends Remote> extends Pick<ApiRequest, 'service' | 'path' | 'query' | 'what'> {
  readonly id: string;
  readonly collection: Pick<ApiRequest, 'path' | 'query'>;
  readonly createdAt: (remote: R) => string;
  /** Makes a change fail if the object is no longer as it was read. */
  readonly unchangedSince: (remote: R) => Pick<ApiRequest, 'headers' | 'query'>;
  /** For names that are shared with strangers, whose objects answer "forbidden": is it one of theirs? */
  readonly isStrangers?: (call: Call) => Promise<boolean>;
}

type MarkedCall = Call & { readonly mark: string };
/** An incomplete object has no outputs yet. */
type RecordedCall = MarkedCall & { readonly outputs: { readonly createdAt?: string } };

export async function fetchObject<R extends Remote>(call: Call, target: Target<R>): Promise<R | undefined> {
  try {
    return await callApi<R>(call, { ...target, method: 'GET' });
  } catch (thrown) {
    if (thrown instanceof ApiFailure && thrown.gone) return undefined;
    throw thrown;
  }
}

/** Whatever has the name, be it hidden from us. */
async function fetchOccupant<R extends Remote>(call: Call, target: Target<R>): Promise<R | 'hidden' | undefined> {
  try {
    return await fetchObject(call, target);
  } catch (thrown) {
    if (thrown instanceof ApiFailure && thrown.code === 'permission-denied' && (await target.isStrangers?.(call))) {
      return 'hidden';
    }
    throw thrown;
  }
}

function bearsMark<R extends Remote>(remote: R | 'hidden' | undefined, mark: string): remote is R {
  return typeof remote === 'object' && remote.labels?.[MARK_LABEL] === mark;
}

export async function findOwned<R extends Remote>(call: MarkedCall, target: Target<R>): Promise<R | undefined> {
  const remote = await fetchOccupant(call, target);
  return bearsMark(remote, call.mark) ? remote : undefined;
}

/**
 * The recorded object, and not a namesake that someone made after deleting it. One that was imported, or has lost its
 * mark, is known by its time of creation.
 */
export async function readOwned<R extends Remote>(call: RecordedCall, target: Target<R>): Promise<R | undefined> {
  const remote = await fetchObject(call, target);
  if (remote === undefined) return undefined;
  return target.createdAt(remote) === call.outputs.createdAt || bearsMark(remote, call.mark) ? remote : undefined;
}

export async function createOwned<R extends Remote>(
  call: MarkedCall,
  target: Target<R>,
  body: Body,
  labels: Labels,
): Promise<R> {
  const marked = { ...body, labels: { ...labels, [MARK_LABEL]: call.mark } };
  try {
    // What it lives in or refers to may be so new that Google does not see it everywhere yet.
    return await persist(
      call,
      () => callApi<R>(call, { ...target, ...target.collection, method: 'POST', body: marked }),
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
    // Leaving it in doubt would block every later run on an object that we may never read.
    const uncertain = conflict.uncertain || thrown.code !== 'permission-denied';
    throw new ProviderError(thrown.message, { code: thrown.code, hint: thrown.hint, uncertain });
  });
  if (bearsMark(occupant, call.mark)) return occupant;
  throw new ProviderError(`${target.what} already exists, and was not created for this resource`, {
    code: 'already-exists',
    path: ['name'],
    hint:
      occupant === 'hidden'
        ? 'Every Google customer draws on the same names, and this one is taken. Choose another, or leave "name" out.'
        : `Choose another name. To manage the existing one, add "import: ${target.id}" under the resource’s options.`,
  });
}

/** Reads, works out the patch and sends it, and starts again if the object changed in between. */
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
    const body = patchFor(remote);
    if (Object.keys(body).length === 0) return remote;
    return callApi<R>(call, { ...target, ...target.unchangedSince(remote), method: 'PATCH', body });
  };
  return persist(call, attempt, (thrown) => hasStatus(thrown, 412) && thrown.reason === 'conditionNotMet');
}

export async function deleteObject(
  call: Call,
  target: Pick<ApiRequest, 'service' | 'path' | 'what'>,
  query: ApiRequest['query'] = {},
): Promise<void> {
  try {
    await callApi(call, { ...target, method: 'DELETE', query });
  } catch (thrown) {
    if (!(thrown instanceof ApiFailure && thrown.gone)) throw thrown;
  }
}

/** The fields that differ, with null for one that should go. Sending no others keeps the needed permissions few. */
export function changedFields(current: Body, wanted: Body): Body {
  const keys = Object.keys({ ...current, ...wanted }).filter((key) => !isDeepStrictEqual(current[key], wanted[key]));
  return Object.fromEntries(keys.map((key) => [key, wanted[key] ?? null]));
}

/** Google makes no difference between empty text and none, so the user's choice between them stands. */
export function textAsWritten(remote: string | undefined, written: string | undefined): string | undefined {
  return remote || (written === '' ? '' : undefined);
}

export const createdAtOutput = { type: 'string', stable: true, description: 'When it was created.' } as const;
