import type { ResourceNode } from '../../core/graph.js';
import { formatPattern, valueAt } from '../../core/path.js';
import { containsUnknown, type Mapping } from '../../core/value.js';
import type { Answer, PlannedObject, Planner } from '../../plugin/provider-contract.js';
import type { ObjectKey, StateObject } from '../../state/index.js';
import { diffValues } from '../diff.js';
import { eitherOf, valueOf } from '../promises.js';
import { markNamed, markResult } from '../secret-marks.js';
import { ignoreChanges, touches } from './ignore-changes.js';
import type { Cause, Decision, TypeInfo } from './plan.js';

export interface Question {
  readonly node: ResourceNode;
  readonly inputs: Mapping;
  readonly info: TypeInfo;
  readonly planner: Planner;
  readonly config: Mapping;
  readonly prior: StateObject | undefined;
  /** The key that a new object would get. */
  readonly key: ObjectKey;
  readonly generatedName: string | undefined;
  /** Causes for a replacement that the provider cannot see. */
  readonly forced: readonly Cause[];
  /** The forced causes come from a parent's replacement that may turn out not to be needed. */
  readonly forcedAvoidably: boolean;
}

async function ask(question: Question, prior: StateObject | undefined): Promise<Answer<PlannedObject>> {
  const { node, planner, config, info } = question;
  const kept = prior && ignoreChanges(question.inputs, prior.inputs, node.options.ignoreChanges, info.schema);
  if (kept && !kept.ok) return kept;
  const secretOutputs = node.options.additionalSecretOutputs;
  const inputs = markNamed(kept?.value ?? question.inputs, secretOutputs);
  const answer = await planner.plan({
    type: node.providerType,
    address: node.id,
    inputs,
    prior,
    ...(prior && prior.providerType !== node.providerType && { retyped: true }),
    ignoreChanges: node.options.ignoreChanges?.map(formatPattern),
    mark: prior?.key ?? question.key,
    generatedName: prior ? prior.generatedName : question.generatedName,
    markObjects: info.markObjects,
    sandboxOutputs: node.sandboxOutputs,
  });
  if (!answer.ok) return answer;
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
  // Only a plan that has seen the old object can tell whether the new one differs from it.
  const planned = inPlace
    ? { ...fresh.value, deleteFirst: inPlace.value.deleteFirst, deletesNothing: inPlace.value.deletesNothing }
    : fresh.value;
  const isAvoidable = (cause: Cause): boolean =>
    cause.kind === 'property' ? containsUnknown(valueAt(kept, cause.path)) : question.forcedAvoidably;
  if (!kept || !causes.every(isAvoidable)) return settled('replace', planned, causes);

  const value = eitherOf(valueOf(fresh.value), valueOf({ ...prior, inputs: kept })) as Mapping;
  return { ok: true, value: { action: 'replace', planned, causes, avoidable: true, value } };
}
