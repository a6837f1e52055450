import { Failure } from '../../core/diagnostic.js';
import { containsUnknown, entriesOf, isList, isMapping, secret, type Secret, type Value } from '../../core/value.js';
import type { ApplyRequest, ApplyResult, PlannedObject, RealObject } from '../../plugin/provider-contract.js';
import { requestPlan, replaceCauses, type PlanResponse } from './request-plan.js';
import { withMark } from './find/marks.js';
import { toApplyResult, type SentCall } from './apply-result.js';
import { withHiddenTags } from './ownership-marks.js';
import type { PrivatePlan } from './plan-object.js';
import type { ReplyFile } from './protocol/reply-files.js';
import type { Request } from './protocol/messages.js';
import { checkResponse } from './read-diagnostics.js';
import { childShape, type Shape } from './schema/shape.js';
import { catchFailure, problemsOf } from '../catch-failure.js';
import type { ProviderClient } from './provider-client.js';
import { fromBase64, resourceType, restore, seal, secretsOf, send, unseal } from './stored-object.js';
import type { ResourceType, Stored } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';

/** What is stored with an intent, for the run that has to settle it. */
export interface Receipt {
  /** Where the reply is saved. This key is in stored states, so it cannot be renamed. */
  readonly slot: ReplyFile | undefined;
  /** The version of the provider. */
  readonly writer: string;
  readonly marked: boolean | undefined;
  /** The write-only values, which the reply may repeat. */
  readonly writeOnly: Value;
}

interface Prepared extends SentCall {
  readonly message: Request<'apply'>;
  /** The typed config without the `markObjects` tag. It is set only if the create adds that tag. */
  readonly unmarked?: Value;
}

function writeOnlyValues(shape: Shape, typed: Value): Value[] {
  if (isList(typed)) return typed.flatMap((item, index) => writeOnlyValues(childShape(shape, index), item));
  if (!isMapping(typed) || shape.kind === 'dynamic') return [];
  return entriesOf(typed).flatMap(([key, part]) =>
    shape.kind === 'object' && shape.fields.get(key)?.writeOnly
      ? [part]
      : writeOnlyValues(childShape(shape, key), part),
  );
}

function messageOf(
  type: ResourceType,
  before: Stored | undefined,
  config: Value,
  plan: Partial<PlanResponse>,
): Request<'apply'> {
  checkResponse(plan, { name: type.name, shape: type.shape });
  return {
    ...send(type, before),
    planned: plan.state ?? encodeValue(type.shape, null),
    config: encodeValue(type.shape, config),
    ...(plan.private?.length && { private: plan.private }),
    ...(plan.identity?.data && config !== null && { identity: plan.identity }),
  };
}

async function prepare(client: ProviderClient, request: ApplyRequest): Promise<Prepared> {
  const type = resourceType(client, request.type);
  const prior = 'prior' in request ? request.prior : undefined;
  const before = prior && (await restore(type, prior));
  const call = { type, prior, before, mark: request.mark };
  if (request.action === 'delete') {
    const plan = client.schema.planDestroy ? await requestPlan(type, before, null) : {};
    return { ...call, planned: undefined, writeOnly: null, message: messageOf(type, before, null, plan) };
  }

  const { planned } = request;
  const notes = planned.private && unseal<PrivatePlan>(planned.private);
  const config = { msgpack: fromBase64(notes?.config) };
  const typed = decodeValue(type.shape, config);
  // Some providers would accept an unknown value and treat it as a real one.
  if (!notes || containsUnknown(typed)) {
    throw new Failure({
      code: 'not-known-yet',
      message: `${type.name} was planned before all its properties were known`,
    });
  }
  const known = { ...call, planned, writeOnly: writeOnlyValues(type.shape, typed) };
  if (notes.marked) {
    const marked = withMark(typed, request.mark);
    const message = messageOf(type, undefined, marked, await requestPlan(type, undefined, marked));
    return { ...known, message, unmarked: typed };
  }
  const message = {
    ...send(type, before && withHiddenTags(before)),
    planned: { msgpack: fromBase64(notes.planned) },
    config,
    private: fromBase64(notes.private),
    ...(notes.identity && { identity: { data: { msgpack: fromBase64(notes.identity) } } }),
  };
  return { ...known, message };
}

/** Removes the `markObjects` tag with an update. If that fails, the tag stays and the next plan shows its removal. */
async function removeMark(
  call: Prepared,
  config: Value,
  prior: RealObject,
  signal: AbortSignal,
): Promise<ApplyResult | undefined> {
  const { type } = call;
  const result = await catchFailure([], async () => {
    const before = await restore(type, prior);
    const plan = await requestPlan(type, before, config);
    const planned = decodeValue(type.shape, plan.state);
    if (replaceCauses({ shape: type.shape, inputs: prior.inputs }, plan, before.state, planned).length > 0)
      return undefined;
    return toApplyResult(
      { ...call, prior, before },
      await type.client.call('apply', messageOf(type, before, config, plan), signal),
    );
  });
  return result.ok && result.value?.outcome === 'done' ? result.value : undefined;
}

export async function prepareCall({ client, shape }: ResourceType, planned: PlannedObject): Promise<Secret> {
  const notes = planned.private && unseal<PrivatePlan>(planned.private);
  const opened = await catchFailure([], async () => (await client.running()).createReplyFile());
  const replyFile = opened.ok ? opened.value : undefined;
  if (replyFile) client.finishedReplies.set(replyFile.name, replyFile);
  const writeOnly = writeOnlyValues(shape, decodeValue(shape, { msgpack: fromBase64(notes?.config) }));
  const receipt: Receipt = { slot: replyFile, writer: client.version, marked: notes?.marked, writeOnly };
  return seal(receipt);
}

export async function applyObject(client: ProviderClient, request: ApplyRequest): Promise<ApplyResult> {
  // A recovered object that is as the program says needs no call to be finished.
  if (request.action === 'resume' && request.planned.action === 'none') {
    const { id, outputs, private: notes } = request.prior;
    return { outcome: 'done', object: { id, inputs: request.planned.inputs, outputs, private: notes } };
  }
  const secrets: Value[] = [client.config];
  if ('prior' in request) secrets.push(secretsOf(request.prior));
  if ('planned' in request) secrets.push(request.planned.inputs, request.planned.outputs);
  const replyFile = request.receipt && unseal<Receipt>(request.receipt).slot;
  // After a failure the intent may stay open, and its file then shows the next run that nothing was made.
  if (replyFile) client.finishedReplies.delete(replyFile.name);
  let sent = false;
  try {
    const prepared = await prepare(client, request);
    secrets.push(secret(prepared.writeOnly));
    const plugin = await client.running();
    if (request.signal.aborted || client.interrupted) {
      throw new Failure({ code: 'provider-error', message: `${request.type} was interrupted before it was started` });
    }
    sent = true;
    const response = await client.applyUntil(plugin, prepared.message, request.signal, replyFile);
    const cutShort = client.interrupted || request.signal.aborted;
    const onWarning = (message: string): void => request.progress(`warning: ${message}`);
    const result = toApplyResult({ ...prepared, cutShort, onWarning }, response);
    // After a timeout the engine records nothing of a create, so the next run needs the reply.
    const isRecorded = result.outcome !== 'partial' || request.action !== 'create' || !request.signal.aborted;
    if (replyFile && result.outcome !== 'failed' && isRecorded) client.finishedReplies.set(replyFile.name, replyFile);
    if (prepared.unmarked === undefined || result.outcome !== 'done' || !result.object) return result;
    return (await removeMark(prepared, prepared.unmarked, result.object, request.signal)) ?? result;
  } catch (thrown) {
    return { outcome: sent ? 'uncertain' : 'failed', problems: problemsOf(thrown, secrets) };
  }
}
