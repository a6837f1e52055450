/** Finds out what became of a call whose outcome was never recorded. */
import type { Diagnostic } from '../../../core/diagnostic.js';
import { reveal, type Mapping } from '../../../core/value.js';
import type { ApplyResult, FindRequest, Found, Place, RealObject } from '../../../plugin/provider-contract.js';
import type { Receipt } from '../apply-object.js';
import { requestPlan } from '../request-plan.js';
import { isStateOnly } from '../facts/known-providers.js';
import { originIn } from '../facts/output-kinds.js';
import { toApplyResult } from '../apply-result.js';
import { extractMark } from '../ownership-marks.js';
import { awaitReply } from '../protocol/reply-files.js';
import { decodeMessage } from '../protocol/messages.js';
import { describeAs, readObject } from '../read-object.js';
import { restore, unseal, type ResourceType, type Stored } from '../stored-object.js';
import { decodeValue } from '../values/codec.js';
import { toTyped } from '../values/to-typed.js';
import { toView } from '../values/to-view.js';
import { takesOver } from './find-existing.js';
import { findMarked } from './marks.js';
import { searchFor, type SearchResult } from './search.js';

/** The result of the call, if the relay saved its reply on this computer. */
async function savedResult(
  type: ResourceType,
  request: FindRequest,
  prior?: RealObject,
): Promise<ApplyResult | undefined> {
  const { inputs, mark, signal, progress } = request;
  const receipt = request.receipt && unseal<Receipt>(request.receipt);
  if (!receipt?.slot) return undefined;
  const waiting = (): void => progress?.('waiting for the end of a call that an earlier run began');
  const reply = await awaitReply(receipt.slot, type.client.launch.env, signal, waiting);
  if (reply === 'never-sent') return { outcome: 'failed', problems: [] };
  // Only the provider version that wrote a reply has the schema to decode it.
  if (!reply || receipt.writer !== type.client.version) return undefined;
  const response = decodeMessage(5, 'ApplyResponse', reply);
  const before = prior && (await restore(type, prior));
  return toApplyResult(
    { type, before, prior, mark, planned: { inputs, outputs: {} }, writeOnly: receipt.writeOnly },
    response,
  );
}

async function search(
  type: ResourceType,
  { inputs, signal }: FindRequest,
  place: Place | undefined,
): Promise<SearchResult> {
  const response = await requestPlan(type, undefined, toTyped(type.shape, reveal(inputs)));
  const planned = (toView(type.shape, decodeValue(type.shape, response.state)) ?? {}) as Mapping;
  // An object that crashed the provider when it was made may do so again when it is read.
  return searchFor({ ...type, client: type.client.spare() }, { inputs, planned, place }, signal);
}

const CONFLICT = /exist|conflict|duplicate|in ?use|taken|\b409\b/i;

/**
 * Looks for an object that a failed create made but did not return. If the create failed with a conflict, the
 * object is someone else's.
 */
export async function findLeftover(
  type: ResourceType,
  request: FindRequest,
  problems: readonly Diagnostic[],
  place: Place | undefined,
): Promise<RealObject | undefined> {
  const isConflict = problems.some(({ message, hint }) =>
    CONFLICT.test(`${message} ${hint}`.replace(/not exist/gi, '')),
  );
  if (!request.foundNothingBefore || problems.length === 0 || isConflict) return undefined;
  const searched = await search(type, request, place);
  return typeof searched === 'object' && !searched.namesake
    ? describeAs(type, searched.stored, request.inputs, request.mark)
    : undefined;
}

/**
 * Finds the result of a create. It tries the saved reply, then an id worked out from the inputs, and then the
 * mark in the tags.
 */
export async function findCreated(type: ResourceType, request: FindRequest, place: Place | undefined): Promise<Found> {
  const { inputs, mark, signal } = request;
  if (isStateOnly(type.client.launch.source)) return { status: 'absent' };
  const kept = await savedResult(type, request);
  if (kept?.outcome === 'failed') {
    const object = await findLeftover(type, request, kept.problems, place);
    return object ? { status: 'found', object, complete: false } : { status: 'absent' };
  }
  if (kept && 'object' in kept && kept.object) {
    // It may have changed or gone since.
    const object = await readObject(type, kept.object, signal);
    return object ? { status: 'found', object, complete: kept.outcome === 'done' } : { status: 'absent' };
  }
  if (takesOver(type, inputs)) return { status: 'absent' };

  const found = (stored: Stored): Found => {
    const object = describeAs(type, { ...stored, recovered: true }, inputs, mark);
    return { status: 'found', object, complete: false };
  };
  const searched = await search(type, request, place);
  if (searched === 'absent') return { status: 'absent' };
  if (typeof searched === 'object' && !searched.namesake && request.foundNothingBefore) return found(searched.stored);
  const isMarked = request.receipt && unseal<Receipt>(request.receipt).marked;
  const marked = isMarked ? await findMarked(type, inputs, mark, signal) : undefined;
  return marked ? found(marked) : { status: 'cannot-tell' };
}

/**
 * Finds the object after an update that may have renamed it. The object under the new name counts only if it
 * has the same unique id or creation time.
 */
export async function findUpdated(
  type: ResourceType,
  request: FindRequest & { readonly prior: RealObject },
  place: Place | undefined,
): Promise<RealObject | undefined> {
  const { prior, inputs, mark, signal } = request;
  const kept = await savedResult(type, request, prior);
  if (kept && 'object' in kept) return kept.object;
  if (await readObject(type, prior, signal)) return undefined;
  const searched = await search(type, request, place);
  if (typeof searched !== 'object') return undefined;
  const object = describeAs(type, extractMark(searched.stored, [prior.outputs, inputs]).stored, inputs, mark);
  const [old, now] = [prior, object].map((one) => originIn(type.shape, one.outputs));
  const marks = Object.keys(old ?? {}).filter((name) => name !== 'account' && name !== 'subscription');
  return marks.length > 0 && marks.every((name) => old?.[name] === now?.[name]) ? object : undefined;
}
