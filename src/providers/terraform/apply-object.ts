import { isError, type Problem } from '../../core/diagnostic.js';
import { containsUnknown, entriesOf, isList, isMapping, secret, type Value } from '../../core/value.js';
import type { ApplyRequest, ApplyResult, RealObject } from '../../plugin/provider-contract.js';
import { askForPlan, type PlanNotes } from './plan-object.js';
import type { Response } from './protocol/messages.js';
import { checkResponse, readDiagnostics } from './read-diagnostics.js';
import { childShape, type Shape } from './schema/shape.js';
import { problemsOf, redactProblems, Refusal, type Session } from './session.js';
import { fromBase64, realObjectOf, receive, resourceType, restore, secretsOf, send } from './stored-object.js';
import { unseal, withoutUnknowns, type ResourceType, type Stored } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';

/** How Go's HTTP clients say that a request went out and no clear answer came back. */
const UNANSWERED =
  /connection reset by peer|(: |unexpected )EOF\b|context deadline exceeded|Client\.Timeout|StatusCode: 50[024]\b/;

interface Prepared {
  readonly type: ResourceType;
  readonly before: Stored | undefined;
  readonly message: object;
  /** The write-only values, as secrets. */
  readonly writeOnly: Value;
}

function writeOnlyValues(shape: Shape, typed: Value): Value[] {
  if (isList(typed)) return typed.flatMap((item, index) => writeOnlyValues(childShape(shape, index), item));
  if (!isMapping(typed) || shape.kind === 'dynamic') return [];
  return entriesOf(typed).flatMap(([key, part]) =>
    shape.kind === 'object' && shape.fields.get(key)?.writeOnly
      ? [secret(part)]
      : writeOnlyValues(childShape(shape, key), part),
  );
}

async function prepareDelete(type: ResourceType, before: Stored): Promise<Prepared> {
  const plan = type.session.schema.planDestroy ? await askForPlan(type, before, null) : {};
  checkResponse(plan, { name: type.name, shape: type.shape });
  const nothing = encodeValue(type.shape, null);
  const notes = plan.private?.length ? { private: plan.private } : {};
  const message = { ...send(type, before), planned: nothing, config: nothing, ...notes };
  return { type, before, message, writeOnly: null };
}

async function prepare(session: Session, request: ApplyRequest): Promise<Prepared> {
  const type = resourceType(session, request.type);
  if (request.action === 'delete') return prepareDelete(type, await restore(type, request.prior));

  const before = request.action === 'create' ? undefined : await restore(type, request.prior);
  const notes = request.planned.private && unseal<PlanNotes>(request.planned.private);
  const config = { msgpack: fromBase64(notes?.config) };
  const typed = decodeValue(type.shape, config);
  // Some providers would accept an unknown, and make something of it.
  if (!notes || containsUnknown(typed)) {
    throw new Refusal([
      { code: 'not-known-yet', message: `${type.name} was planned before all its properties were known` },
    ]);
  }
  const message = {
    ...send(type, before),
    planned: { msgpack: fromBase64(notes.planned) },
    config,
    private: fromBase64(notes.private),
    ...(notes.identity && { identity: { data: { msgpack: fromBase64(notes.identity) } } }),
  };
  return { type, before, message, writeOnly: writeOnlyValues(type.shape, typed) };
}

function fault({ name }: ResourceType, what: string): Problem {
  const hint = 'This is a fault in the provider. Run the command again, or try another version of it.';
  return { code: 'provider-error', message: `${name}: the provider ${what}`, hint };
}

function judge(prepared: Prepared, request: ApplyRequest, response: Response, secrets: readonly Value[]): ApplyResult {
  const { type, before, writeOnly } = prepared;
  const planned = request.action === 'delete' ? undefined : request.planned;
  const after = receive(type, response, before);
  const all = redactProblems(
    readDiagnostics(response, { ...type, inputs: planned?.inputs }, 'provider-error'),
    secrets,
  );
  for (const { message } of all.filter((each) => !isError(each))) request.progress(`warning: ${message}`);
  const problems = all.filter(isError);
  // A call that was cut short may have had its effect, whatever it answers.
  const unanswered = problems.some(({ message, hint }) => UNANSWERED.test(`${message} ${hint}`));
  const outcome = unanswered || type.session.interrupted || request.signal.aborted ? 'uncertain' : 'failed';

  if (!planned) {
    if (problems.length > 0) return { outcome, problems };
    return after.state === null ? { outcome: 'done' } : { outcome, problems: [fault(type, 'did not delete it')] };
  }
  if (after.state === null) {
    if (problems.length > 0) return { outcome, problems };
    return { outcome: 'uncertain', problems: [fault(type, 'returned neither an object nor an error')] };
  }
  if (problems.length === 0 && containsUnknown(after.state)) problems.push(fault(type, 'left some values unknown'));
  const object: RealObject = realObjectOf(
    type,
    { ...after, state: withoutUnknowns(after.state) },
    {
      inputs: planned.inputs,
      shown: planned.outputs,
      fallbackId: 'prior' in request ? request.prior.id : request.mark,
      secrets: writeOnly,
    },
  );
  return problems.length > 0
    ? { outcome: 'partial', object, problems }
    : { outcome: 'done', object, inexact: response.legacy };
}

export async function applyObject(session: Session, request: ApplyRequest): Promise<ApplyResult> {
  const secrets: Value[] = [session.config];
  if ('prior' in request) secrets.push(secretsOf(request.prior));
  if ('planned' in request) secrets.push(request.planned.inputs, request.planned.outputs);
  let sent = false;
  try {
    const prepared = await prepare(session, request);
    secrets.push(prepared.writeOnly);
    const plugin = await session.running();
    if (request.signal.aborted || session.interrupted) {
      throw new Refusal([{ code: 'provider-error', message: `${request.type} was interrupted before it was started` }]);
    }
    sent = true;
    const response = await session.callUntil(plugin, 'apply', prepared.message, request.signal);
    const result = judge(prepared, request, response, secrets);
    // After a timeout the engine keeps nothing but the checkpoint.
    if (result.outcome === 'partial' && request.action === 'create' && request.signal.aborted) {
      const { id } = result.object;
      if (typeof id === 'string' && id !== request.mark) await request.checkpoint(id);
    }
    return result;
  } catch (thrown) {
    return { outcome: sent ? 'uncertain' : 'failed', problems: problemsOf(thrown, secrets) };
  }
}
