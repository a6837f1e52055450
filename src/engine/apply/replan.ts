import { Failure, hasErrors, isError } from '../../core/diagnostic.js';
import type { Evaluated } from '../../core/graph.js';
import { formatPath } from '../../core/path.js';
import { containsUnknown, fieldOf, sameValue, type Mapping } from '../../core/value.js';
import type { Planner } from '../../plugin/provider-contract.js';
import { describePlace } from '../connections.js';
import { decide } from '../plan/decide.js';
import { dataDestroyed } from '../plan/guards.js';
import type { Decision, PlannedResource } from '../plan/plan.js';
import { brokenPromise } from '../promises.js';
import { outdated, type Run } from './run.js';

const HARM: Readonly<Record<Decision['action'], number>> = { none: 0, update: 1, resume: 1, create: 2, replace: 2 };

export function orFail<T>({ value, diagnostics }: Evaluated<T>): T {
  if (hasErrors(diagnostics)) throw new Failure(diagnostics.filter(isError));
  return value;
}

/** Undefined in a trial, while the provider's settings are still not known. */
async function plannerOf(run: Run, resource: PlannedResource): Promise<Planner | undefined> {
  const { node, prior, causes, imported, inputs, info } = resource;
  const partOf = (place: Mapping): Mapping => info.schema?.placeFor?.(place, inputs) ?? place;
  if (containsUnknown(run.providers.get(node.provider)?.config)) return undefined;
  const { connection, binding } = await run.connectNode(node.provider, node.id);
  const old = prior && !imported ? run.journal.state.provider(prior.provider).place : undefined;
  if (
    old &&
    binding.place &&
    !sameValue(partOf(old), partOf(binding.place)) &&
    !causes.some(({ kind }) => kind === 'place' || kind === 'type')
  ) {
    throw run.failure(
      [outdated(`the provider of ${node.id} has turned out to point at ${describePlace(binding.place)}`)],
      node.id,
    );
  }
  return connection;
}

/** A provider may fill in what was unknown, and nothing else. */
function changedByProvider(before: Mapping, after: Mapping): string | undefined {
  return Object.keys(before).find(
    (name) => !containsUnknown(before[name]) && !sameValue(before[name], fieldOf(after, name)),
  );
}

/**
 * Evaluates and plans a resource again, now that more is known. What was known at approval must hold, and the action
 * may only get less destructive.
 */
export async function replan(run: Run, resource: PlannedResource): Promise<Decision> {
  const { node, prior, key, avoidable, info } = resource;
  const approvedConfig = run.plan.providers.get(node.provider)?.config;
  // Every value that it was planned from has been held to its promise, so planning again would give the same.
  const isSettled = !avoidable && !containsUnknown([resource.inputs, resource.planned.inputs, approvedConfig ?? null]);
  if (isSettled && !run.hasStrayed) return resource;

  const inputs = orFail(await node.inputs(run.values));
  run.context.redactor.learn(inputs);
  const stop = (cause: string): Failure => run.failure([outdated(cause)], node.id);
  const broken = brokenPromise(resource.inputs, inputs);
  if (broken) throw stop(`${formatPath(broken)} of ${node.id} is no longer what the plan showed`);
  const planner = isSettled ? undefined : await plannerOf(run, resource);
  if (!planner) return resource;
  if (info.traits.planMakesCalls) run.throwIfStopped();

  const isGone = resource.action === 'replace' && !run.journal.state.object(prior?.key);
  const answer = await decide({
    node,
    inputs,
    info,
    planner,
    config: run.providers.get(node.provider)?.config ?? {},
    prior: isGone || (resource.action === 'replace' && !avoidable) ? undefined : prior,
    key,
    generatedName: resource.planned.generatedName,
    forced: resource.causes.filter((cause) =>
      cause.kind === 'with' ? !run.spared.has(cause.other) : cause.kind === 'parent' && !run.spared.has(cause.parent),
    ),
    forcedAvoidably: false,
  });
  if (!answer.ok) throw run.failure(answer.problems, node.id);
  const now = answer.value;
  run.context.redactor.learn(now.value);

  const action = now.action === 'create' ? resource.action : now.action;
  if (HARM[action] > HARM[resource.action] || (action === 'replace' && run.spared.has(node.id))) {
    throw stop(
      `${node.id} has turned out to need ${action === 'replace' ? 'replacing' : 'an update'}, which the plan did not show`,
    );
  }
  const [loss] = dataDestroyed(now);
  if (loss && action === 'update' && resource.action === 'update' && dataDestroyed(resource).length === 0) {
    throw stop(`${node.id} has turned out to lose data, which the plan did not show: ${loss}`);
  }
  const changed =
    action === resource.action ? changedByProvider(resource.planned.inputs, now.planned.inputs) : undefined;
  if (changed) throw stop(`${changed} of ${node.id} is no longer what the plan showed`);
  if (resource.action === 'replace' && action !== 'replace') run.spared.add(node.id);
  await run.inspect(node.id, now.value);
  return { ...now, action };
}
