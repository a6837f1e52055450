import { declarationOf, isRequired } from '../../core/declaration.js';
import { codeOf } from '../../core/diagnostic.js';
import { copyMarks } from '../../core/redaction.js';
import {
  containsUnknown,
  entriesOf,
  fieldOf,
  withFields,
  type Mapping,
  type Secret,
  type Value,
} from '../../core/value.js';
import type { Guarded } from '../../plugin/guard-call.js';
import type {
  Answer,
  ApplyRequest,
  ApplyResult,
  Call,
  Checkpoint,
  PlannedObject,
  RealObject,
} from '../../plugin/provider-contract.js';
import { isProviderError } from '../../plugin/provider-error.js';
import {
  asId,
  badResult,
  callPlugin,
  convertLeniently,
  existingOf,
  faultsOfOutputs,
  ownershipIn,
  sectionOf,
  type Returned,
} from './call-plugin.js';
import { noteFile } from '../pending-files.js';
import { buildOutputs } from './plan-outputs.js';
import { toPlugin } from './plugin-values.js';
import type { Bound } from './resource-type.js';

type Request<Action> = ApplyRequest & { readonly action: Action };
type Failed = Guarded<never> & { readonly ok: false };

// A refused connection or an unknown host is not here: with those, the request was never sent.
const LOST_REPLY_CODES = new Set([
  'ECONNRESET',
  'ECONNABORTED',
  'EPIPE',
  'ETIMEDOUT',
  'ESOCKETTIMEDOUT',
  'ABORT_ERR',
  'UND_ERR_SOCKET',
  'UND_ERR_HEADERS_TIMEOUT',
  'UND_ERR_BODY_TIMEOUT',
  'ERR_STREAM_PREMATURE_CLOSE',
]);
const LONGEST_CAUSE_CHAIN = 10;

function lostReply(thrown: unknown, depth = 0): boolean {
  if (typeof thrown !== 'object' || thrown === null || depth > LONGEST_CAUSE_CHAIN) return false;
  const { name, cause } = thrown as { name?: unknown; cause?: unknown };
  if (name === 'AbortError' || name === 'TimeoutError' || LOST_REPLY_CODES.has(codeOf(thrown) ?? '')) return true;
  return lostReply(cause, depth + 1);
}

function failure({ definition, instance }: Bound, action: ApplyRequest['action'], failed: Failed): ApplyResult {
  const { ended, thrown, problems } = failed;
  // An error may have struck after the object was made. The built-in providers always say when that can be so.
  const isUnstated = !isProviderError(thrown) || (instance.origin.file !== undefined && !thrown.hadNoEffect);
  const unsure = (isProviderError(thrown) && thrown.uncertain) || (action === 'create' && isUnstated);
  const uncertain = !definition.stateOnly && (ended !== 'threw' || unsure || lostReply(thrown));
  return { outcome: uncertain ? 'uncertain' : 'failed', problems };
}

/** The object after a call that returned. Whatever is wrong with the outputs, the object is never lost. */
function settle(
  type: Bound,
  hook: 'create' | 'update',
  returned: Returned,
  { id, planned, before = {} }: { id: string | Secret; planned: PlannedObject; before?: Mapping },
): ApplyResult {
  noteFile(type.instance.context.files, planned, 'written');
  const declarations = type.definition.outputs ?? {};
  const given = sectionOf(returned, 'outputs');
  const leftOut = entriesOf(declarations).flatMap(([name, declared]) => {
    if (given && (fieldOf(given, name) ?? null) !== null) return [];
    const promised = fieldOf(planned.outputs, name);
    if (!containsUnknown(promised)) return [[name, promised] as const];
    return !given || isRequired(declarationOf(declared)) ? [[name, fieldOf(before, name)] as const] : [];
  });
  const filled = withFields(given ?? {}, leftOut);
  const converted = convertLeniently(filled, declarations);
  const outputs = buildOutputs(declarations, planned.inputs, (name) => fieldOf(converted, name));
  const ownership = ownershipIn(returned);
  const object: RealObject = {
    id,
    inputs: planned.inputs,
    outputs: copyMarks(outputs, planned.outputs),
    ...(ownership && { ownership }),
  };
  const faults = type.definition.looseOutputs ? [] : faultsOfOutputs(filled, declarations, returned);
  const problems = faults.map((fault) => badResult(type, hook, fault));
  return problems.length > 0 ? { outcome: 'partial', object, problems } : { outcome: 'done', object };
}

async function create(type: Bound, request: Request<'create'>): Promise<ApplyResult> {
  const { planned, mark, operation, signal, progress, warn, timeout } = request;
  const { inputs, outputs } = planned;
  const plain = toPlugin(inputs);
  let saved: string | undefined;
  let running = true;
  const checkpoint = async (given: Checkpoint): Promise<void> => {
    // After an abort the outcome has been given, and a late entry would contradict it.
    if (!running) throw new Error('checkpoint was called after the create had ended');
    if (typeof given === 'object' && typeof given?.operation === 'string') return request.checkpoint(given);
    const id = asId(given as Value);
    if (id === undefined) throw new TypeError('checkpoint needs the id of the object');
    saved = toPlugin(id) as string;
    await request.checkpoint(saved);
  };
  const result = await callPlugin(
    type,
    { hook: 'create', signal, inputs, outputs, progress, warn, timeout },
    (context) => type.definition.create({ mark, operation, checkpoint, ...context, inputs: plain }),
  );
  running = false;

  if (!result.ok) {
    if (saved === undefined) return failure(type, 'create', result);
    return { outcome: 'partial', object: { id: saved, inputs, outputs: {} }, problems: result.problems };
  }
  const id = asId(fieldOf(result.value.fields ?? {}, 'id')) ?? saved ?? asId(planned.id);
  if (id !== undefined) return settle(type, 'create', result.value, { id, planned });
  const problems = [badResult(type, 'create', 'it has no "id"')];
  return { outcome: type.definition.stateOnly ? 'failed' : 'uncertain', problems };
}

async function update(type: Bound, request: Request<'update' | 'resume'>): Promise<ApplyResult> {
  const { planned, prior, mark, signal, progress, warn, timeout } = request;
  const { definition } = type;
  if (!definition.update) throw new Error(`${type.name} has no update, so none can have been planned`);
  const { id, inputs: before, outputs } = existingOf(prior);
  const inputs = toPlugin(planned.inputs);
  const call = { hook: 'update', signal, inputs: planned.inputs, outputs: planned.outputs, progress, warn, timeout };
  const result = await callPlugin(type, call, (context) =>
    definition.update?.({ ...context, id, inputs, before, outputs, mark }),
  );
  if (!result.ok) return failure(type, request.action, result);
  return settle(type, 'update', result.value, { id: prior.id, planned, before: prior.outputs });
}

async function remove(
  type: Bound,
  { prior, mark, signal, progress, warn, timeout }: Request<'delete'>,
): Promise<ApplyResult> {
  const existing = existingOf(prior);
  const call = { hook: 'delete', signal, inputs: prior.inputs, outputs: prior.outputs, progress, warn, timeout };
  const result = await callPlugin(type, call, (context) => type.definition.delete?.({ ...context, ...existing, mark }));
  return result.ok ? { outcome: 'done' } : failure(type, 'delete', result);
}

export async function setMark(
  type: Bound,
  { prior, mark, signal }: Call & { readonly prior: RealObject; readonly mark: string },
): Promise<Answer<boolean>> {
  if (!type.definition.setMark) return { ok: true, value: false };
  const result = await callPlugin(type, { hook: 'setMark', signal, inputs: prior.inputs }, (context) =>
    type.definition.setMark?.({ ...context, ...existingOf(prior), mark }),
  );
  return result.ok ? { ok: true, value: true } : { ok: false, problems: result.problems };
}

/** Carries out one step, and says what is known about its effect. */
export async function applyObject(type: Bound, request: ApplyRequest): Promise<ApplyResult> {
  if (request.signal.aborted) {
    const message = `${request.action} of ${type.name} was stopped before it started`;
    return { outcome: 'failed', problems: [{ code: 'provider-error', message }] };
  }
  switch (request.action) {
    case 'create':
      return create(type, request);
    case 'update':
    case 'resume':
      return update(type, request);
    case 'delete':
      return remove(type, request);
  }
}
