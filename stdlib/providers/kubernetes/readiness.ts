/** Whether an object's last change is done, by the rules of `kubectl rollout status` where it has some. */
import type { Json } from '../../../src/plugin/index.js';
import { DEFINITION, groupKind, JOB, type Kind } from './kinds.js';
import { annotationOf, at, listAt, numberAt, textAt, WAIT, type KubeObject } from './object.js';

/** Undefined once it is done. */
export type Pending = { readonly message: string; readonly failed?: boolean } | undefined;

const condition = (object: Json, type: string, status: 'True' | 'False'): Json | undefined =>
  listAt(object, 'status', 'conditions').find((one) => at(one, 'type') === type && at(one, 'status') === status);

const explain = (state: Json | undefined): string =>
  [textAt(state, 'reason'), textAt(state, 'message')].filter(Boolean).join(': ');

const failure = (state: Json | undefined): Pending => (state ? { message: explain(state), failed: true } : undefined);

function count(live: KubeObject, field: string, wanted: number, state: string): Pending {
  const have = numberAt(live, 'status', field);
  const obstacle = condition(live, 'ReplicaFailure', 'True');
  const message = `${have} of ${wanted} pods are ${state}${obstacle ? ` (${explain(obstacle)})` : ''}`;
  return have < wanted ? { message } : undefined;
}

const replicas = (live: KubeObject): number => Number(at(live, 'spec', 'replicas') ?? 1);
const isRolling = (live: KubeObject): boolean => textAt(live, 'spec', 'updateStrategy', 'type') !== 'OnDelete';

const unseen = (live: KubeObject): Pending =>
  numberAt(live, 'status', 'observedGeneration') < numberAt(live, 'metadata', 'generation')
    ? { message: 'its controller has not seen the change yet' }
    : undefined;

const RULES: Readonly<Record<string, (live: KubeObject) => Pending>> = {
  'apps/Deployment'(live) {
    if (at(live, 'spec', 'paused')) return undefined;
    const stalled = condition(live, 'Progressing', 'False');
    const old = numberAt(live, 'status', 'replicas') - numberAt(live, 'status', 'updatedReplicas');
    return (
      unseen(live) ??
      failure(textAt(stalled, 'reason') === 'ProgressDeadlineExceeded' ? stalled : undefined) ??
      count(live, 'updatedReplicas', replicas(live), 'updated') ??
      (old > 0 ? { message: `old pods are still running: ${old}` } : undefined) ??
      count(live, 'availableReplicas', replicas(live), 'available')
    );
  },
  'apps/StatefulSet'(live) {
    const updating = replicas(live) - numberAt(live, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
    return (
      unseen(live) ??
      count(live, 'updatedReplicas', isRolling(live) ? updating : 0, 'updated') ??
      count(live, 'readyReplicas', replicas(live), 'ready')
    );
  },
  'apps/DaemonSet'(live) {
    const wanted = numberAt(live, 'status', 'desiredNumberScheduled');
    return (
      unseen(live) ??
      count(live, 'updatedNumberScheduled', isRolling(live) ? wanted : 0, 'updated') ??
      count(live, 'numberAvailable', wanted, 'available')
    );
  },
  'apps/ReplicaSet': (live) => unseen(live) ?? count(live, 'availableReplicas', replicas(live), 'available'),
  [JOB](live) {
    if (at(live, 'spec', 'suspend') || condition(live, 'Complete', 'True')) return undefined;
    const [active, failed] = [numberAt(live, 'status', 'active'), numberAt(live, 'status', 'failed')];
    return failure(condition(live, 'Failed', 'True')) ?? { message: `pods running: ${active}, failed: ${failed}` };
  },
  'core/Pod'(live) {
    const phase = textAt(live, 'status', 'phase');
    if (phase === 'Succeeded' || condition(live, 'Ready', 'True')) return undefined;
    return { message: troubleOf(live) ?? 'it is not ready', failed: phase === 'Failed' };
  },
  'core/Service'(live) {
    const lacksAddress = listAt(live, 'status', 'loadBalancer', 'ingress').length === 0;
    const isBalanced = textAt(live, 'spec', 'type') === 'LoadBalancer';
    return isBalanced && lacksAddress ? { message: 'its load balancer has no address yet' } : undefined;
  },
  [DEFINITION]: (live) =>
    failure(condition(live, 'NamesAccepted', 'False')) ??
    (condition(live, 'Established', 'True') ? undefined : { message: 'it is not established yet' }),
};

/** True for a Job that the cluster deletes once it has finished. */
export const cleansUp = (kind: Kind, object: KubeObject): boolean =>
  groupKind(kind) === JOB && at(object, 'spec', 'ttlSecondsAfterFinished') !== undefined;

export const isAwaited = (kind: Kind): boolean => Object.hasOwn(RULES, groupKind(kind));

export const pendingOf = (kind: Kind, live: KubeObject): Pending =>
  annotationOf(live, WAIT) === 'false' ? undefined : RULES[groupKind(kind)]?.(live);

/** Why a pod does not run, if its status says. */
export function troubleOf(pod: Json): string | undefined {
  const unplaced = condition(pod, 'PodScheduled', 'False');
  if (unplaced) return explain(unplaced);
  const containers = ['initContainerStatuses', 'containerStatuses'].flatMap((list) => listAt(pod, 'status', list));
  for (const container of containers.filter((one) => !at(one, 'ready'))) {
    const waiting = at(container, 'state', 'waiting');
    const ended = at(container, 'state', 'terminated') ?? at(container, 'lastState', 'terminated');
    const isStarting = /^(?:ContainerCreating|PodInitializing|)$/.test(textAt(waiting, 'reason') ?? '');
    const code = numberAt(ended, 'exitCode');
    // The message of an ended container is its own output, which may hold anything.
    const exit = code === 0 ? [] : `it ended with code ${code} (${textAt(ended, 'reason') ?? 'Error'})`;
    const reasons = [isStarting ? [] : explain(waiting), exit].flat();
    if (reasons.length > 0) return `container ${textAt(container, 'name')}: ${reasons.join('; ')}`;
  }
  const unready = condition(pod, 'Ready', 'False');
  return explain(at(pod, 'status')) || (textAt(pod, 'status', 'phase') === 'Running' && explain(unready)) || undefined;
}
