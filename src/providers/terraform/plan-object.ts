import type { Problem } from '../../core/diagnostic.js';
import { formatPath, valueAt } from '../../core/path.js';
import { containsUnknown, fieldOf, mappingOf, reveal, sameValue, Secret, UNKNOWN } from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';
import type { Answer, PlannedObject, PlanRequest, RealObject, ReplaceCause } from '../../plugin/provider-contract.js';
import { onWrittenPaths, withInputs, type Checked } from './check-inputs.js';
import { claimOf } from './claim-of.js';
import { holdsData } from './known-types.js';
import type { Response } from './protocol/messages.js';
import { checkResponse } from './read-diagnostics.js';
import type { Shape } from './schema/shape.js';
import { answer, CLIENT, redactProblems, Refusal, type Session } from './session.js';
import { outputsOf, resourceType, restore, seal, secretsOf, send, toBase64 } from './stored-object.js';
import type { ResourceType, Stored } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';
import { sameTyped } from './values/compare.js';
import { followPath } from './values/follow-path.js';
import { markOutputs, markSecrets } from './values/mark-secrets.js';
import { propose } from './values/propose.js';
import { keepSpelling, withoutWriteOnly } from './values/track-inputs.js';

/** What the apply sends back to the provider, in base64. It is part of a plan and never of state. */
export interface PlanNotes {
  readonly planned: string | undefined;
  readonly config: string | undefined;
  readonly private: string | undefined;
  readonly identity: string | undefined;
}

type Decision = Pick<PlannedObject, 'action' | 'replaceCauses' | 'outputs' | 'private' | 'warnings'>;

async function validate({ session }: ResourceType, checked: Checked): Promise<Problem[]> {
  const response = await session.validate(checked.name, encodeValue(checked.shape, checked.typed).msgpack);
  return checkResponse(response, checked, 'invalid-value');
}

export function askForPlan(type: ResourceType, prior: Stored | undefined, config: Value): Promise<Response> {
  const proposed = propose(type.shape, prior?.state ?? null, config);
  return type.session.call('plan', {
    ...send(type, prior),
    proposed: encodeValue(type.shape, proposed),
    config: encodeValue(type.shape, config),
    client: CLIENT,
  });
}

/** Providers also list paths that have not changed, and `id` along with any other. */
export function replaceCauses(checked: Checked, response: Response, prior: Value, planned: Value): ReplaceCause[] {
  const causes = new Map<string, ReplaceCause>();
  for (const wirePath of response.replace ?? []) {
    const { typed, view, rest, shape, writeOnly } = followPath(checked.shape, wirePath);
    const [before, after] = [prior, planned].map((state) => valueAt(state, typed));
    const same =
      rest.length > 0
        ? sameValue(valueAt(before, ['value', ...rest]) ?? null, valueAt(after, ['value', ...rest]) ?? null)
        : sameTyped(shape, before, after, 'empty');
    if (same && !writeOnly) continue;
    const path = [...view, ...rest];
    while (valueAt(checked.inputs, path.slice(0, -1)) instanceof Secret) path.pop();
    causes.set(formatPath(path), { path, reason: 'cannot be changed in place' });
  }
  if (causes.size > 1) causes.delete('id');
  return [...causes.values()];
}

async function decide(type: ResourceType, checked: Checked, prior: RealObject | undefined): Promise<Decision> {
  const { shape, inputs } = checked;
  const stored = prior && (await restore(type, prior));
  const response = await askForPlan(type, stored, checked.typed);
  const warnings = checkResponse(response, checked);
  const planned = decodeValue(shape, response.state);
  if (planned === null)
    throw new Refusal([{ code: 'provider-error', message: `${type.name}: the provider gave no plan` }]);

  const causes = stored ? replaceCauses(checked, response, stored.state, planned) : [];
  if (prior && causes.length === 0 && sameTyped(shape, stored?.state, planned, 'empty')) {
    const outputs = markOutputs(shape, prior.outputs, inputs, []);
    return { action: 'none', replaceCauses: [], outputs, warnings };
  }
  const notes: PlanNotes = {
    planned: toBase64(response.state?.msgpack?.length ? response.state.msgpack : encodeValue(shape, planned).msgpack),
    config: toBase64(encodeValue(shape, checked.typed).msgpack),
    private: toBase64(response.private),
    identity: toBase64(response.identity?.data?.msgpack),
  };
  return {
    action: !prior ? 'create' : causes.length > 0 ? 'replace' : 'update',
    replaceCauses: causes,
    outputs: outputsOf(type, planned, { inputs, shown: prior?.outputs }),
    private: seal(notes),
    warnings,
  };
}

function isPlain(shape: Shape): boolean {
  return shape.kind === 'list' || shape.kind === 'map'
    ? isPlain(shape.item)
    : /^(string|number|bool)$/.test(shape.kind);
}

/** A provider that is not configured cannot plan, so nothing is promised but the simple values that were given. */
function decideOffline({ shape, inputs }: Checked, stored: Value, prior: RealObject | undefined): Decision {
  if (prior && !containsUnknown(stored) && sameValue(stored, prior.inputs)) {
    return { action: 'none', replaceCauses: [], outputs: prior.outputs, warnings: [] };
  }
  const readable = [...shape.fields].filter(([, field]) => !field.writeOnly);
  const view = readable.map(
    ([name, field]) => [name, (isPlain(field.shape) ? fieldOf(inputs, name) : null) ?? UNKNOWN] as const,
  );
  const outputs = markSecrets(shape, mappingOf(view), inputs) as Mapping;
  return { action: prior ? 'update' : 'create', replaceCauses: [], outputs, warnings: [] };
}

async function planChecked(
  type: ResourceType,
  checked: Checked,
  request: PlanRequest,
  instance: string,
): Promise<PlannedObject> {
  const { session, shape, name } = type;
  const { prior } = request;
  const given = withoutWriteOnly(shape, checked.inputs);
  const spelt = keepSpelling(shape, withoutWriteOnly(shape, reveal(given)), prior && reveal(prior.inputs));
  const inputs = markSecrets(shape, spelt, given) as Mapping;
  const early = await validate(type, checked);
  const decision = session.configured ? await decide(type, checked, prior) : decideOffline(checked, inputs, prior);
  const warnings = [...new Map([...early, ...decision.warnings].map((each) => [each.message, each])).values()];
  return {
    ...decision,
    id: prior && decision.action === 'none' ? prior.id : UNKNOWN,
    inputs,
    claim: claimOf(name, inputs, session.launch.dir, instance),
    holdsData: holdsData(name, inputs),
    deleteFirst: true,
    resumable: false,
    warnings: onWrittenPaths(
      redactProblems(warnings, [checked.inputs, session.config, secretsOf(prior)]),
      request.inputs,
    ),
  };
}

/** `instance` is the provider's name in the program. */
export async function planObject(
  session: Session,
  request: PlanRequest,
  instance: string,
): Promise<Answer<PlannedObject>> {
  const found = await answer([], async () => resourceType(session, request.type));
  if (!found.ok) return found;
  const type = found.value;
  const secrets = [session.config, secretsOf(request.prior)];
  return withInputs({ ...type, written: request.inputs, secrets }, (checked) =>
    planChecked(type, checked, request, instance),
  );
}
