import type { ResourceNode } from '../../core/graph.js';
import { valueAt } from '../../core/path.js';
import { containsUnknown, type Mapping } from '../../core/value.js';
import type { Answer, PlannedObject, Planner } from '../../plugin/provider-contract.js';
import type { ObjectKey, StateObject } from '../../state/records.js';
import { diffValues } from '../diff.js';
import { eitherOf, valueOf } from '../promises.js';
import { markResult } from '../secret-marks.js';
import { ignoreChanges, touches } from './ignore-changes.js';
import type { Cause, Decision } from './plan.js';

export interface Question {
  readonly node: ResourceNode;
  readonly inputs: Mapping;
  readonly planner: Planner;
  readonly config: Mapping;
  readonly prior: StateObject | undefined;
  /** For a new object. */
  readonly key: ObjectKey;
  readonly generatedName: string | undefined;
  /** Causes for a replacement that the provider cannot see. */
  readonly forced: readonly Cause[];
  /** They come from a parent's replacement that is itself avoidable. */
  readonly forcedAvoidably: boolean;
}

async function ask(question: Question, prior: StateObject | undefined): Promise<Answer<PlannedObject>> {
  const { node, planner, config } = question;
  const inputs = prior ? ignoreChanges(question.inputs, prior.inputs, node.options.ignoreChanges) : question.inputs;
  const answer = await planner.plan({
    type: node.providerType,
    address: node.id,
    inputs,
    prior,
    mark: prior?.key ?? question.key,
    generatedName: prior ? prior.generatedName : question.generatedName,
  });
  if (!answer.ok) return answer;
  const secretOutputs = node.options.additionalSecretOutputs;
  return { ok: true, value: markResult(answer.value, { inputs, config, prior, secretOutputs }) };
}

function causesOf({ node }: Question, prior: StateObject, inPlace: PlannedObject): Cause[] {
  const causes: Cause[] = inPlace.replaceCauses.map((cause) => ({ kind: 'property', ...cause }));
  if (inPlace.action === 'replace' && causes.length === 0) {
    causes.push({ kind: 'property', path: [], reason: 'cannot be changed in place' });
  }
  const patterns = node.options.replaceOnChanges ?? [];
  for (const { path } of patterns.length > 0 ? diffValues(prior.inputs, inPlace.inputs) : []) {
    if (patterns.some((pattern) => touches(path, pattern))) {
      causes.push({ kind: 'property', path, reason: 'is listed in replaceOnChanges' });
    }
  }
  if (prior.incomplete && !inPlace.resumable) causes.push({ kind: 'incomplete' });
  return causes;
}

function settled(action: Decision['action'], planned: PlannedObject, causes: readonly Cause[] = []): Answer<Decision> {
  return { ok: true, value: { action, planned, causes, avoidable: false, value: valueOf(planned) } };
}

/** Decides what happens to one resource. It runs to plan, and again before the apply if something was unknown. */
export async function decide(question: Question): Promise<Answer<Decision>> {
  const { prior, forced } = question;
  if (!prior) {
    const fresh = await ask(question, undefined);
    return fresh.ok ? settled('create', fresh.value) : fresh;
  }

  // An object of another type, or in another place, is not this provider's to judge.
  const foreign = forced.some(({ kind }) => kind === 'type' || kind === 'place');
  const inPlace = foreign ? undefined : await ask(question, prior);
  if (inPlace && !inPlace.ok) return inPlace;
  const causes = inPlace ? [...forced, ...causesOf(question, prior, inPlace.value)] : forced;
  if (inPlace && causes.length === 0) {
    if (prior.incomplete) return settled('resume', inPlace.value);
    return settled(inPlace.value.action === 'none' ? 'none' : 'update', inPlace.value);
  }

  const fresh = await ask(question, undefined);
  if (!fresh.ok) return fresh;
  const kept = inPlace?.value.inputs;
  const isAvoidable = (cause: Cause): boolean =>
    cause.kind === 'property' ? containsUnknown(valueAt(kept, cause.path)) : question.forcedAvoidably;
  if (!kept || !causes.every(isAvoidable)) return settled('replace', fresh.value, causes);

  const value = eitherOf(valueOf(fresh.value), valueOf({ ...prior, inputs: kept })) as Mapping;
  return { ok: true, value: { action: 'replace', planned: fresh.value, causes, avoidable: true, value } };
}
