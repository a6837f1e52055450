/** Waits for the cluster, and says what for. */
import { ProviderError, waitFor, type CallContext, type Json } from '../../../src/plugin/index.js';
import { fetchObject, uidOf, type Located } from './apply.js';
import type { Client } from './client/client.js';
import { locate, pathOf, type Served } from './client/discovery.js';
import { apiVersionOf, type Kind } from './kinds.js';
import { at, listAt, objectAt, textAt, WAIT, type KubeObject } from './object.js';
import { cleansUp, pendingOf, troubleOf } from './readiness.js';
import type { Settings } from './settings.js';

export type StepCall = CallContext<Settings, Client>;

const USUAL_MS = 10 * 60_000;
/** An operator may install its definitions a little after it has started. */
const DEFINITION_MS = 60_000;
const PODS = { group: 'core', version: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };

const labelOf = ({ kind }: Kind, { metadata }: KubeObject): string => `${kind} ${metadata.name}`;

/** Polls until `probe` gives no more reason to wait. The option `timeouts` ends the call from outside. */
async function until(
  { signal, progress, timeout }: StepCall,
  { what, hint, limit = USUAL_MS }: { what: string; hint: string; limit?: number },
  probe: () => Promise<string | undefined>,
): Promise<void> {
  const deadline = performance.now() + (timeout === undefined ? limit : Infinity);
  let last: string | undefined;
  const poll = async (): Promise<true | undefined> => {
    const reason = await probe();
    if (reason === undefined) return true;
    if (performance.now() > deadline)
      throw new ProviderError(`gave up waiting for ${what}: ${reason}`, { hint, uncertain: true });
    if (reason !== last) progress((last = reason));
    return undefined;
  };
  await waitFor(what, poll, { signal, timeout: Infinity, interval: 50 });
}

export async function untilServed(call: StepCall, kind: Kind): Promise<Served> {
  let served: Served | undefined;
  const hint = 'Check the type. If its CustomResourceDefinition is in this program, name that under dependsOn.';
  await until(call, { what: 'a definition', hint, limit: DEFINITION_MS }, async () => {
    served = await locate(call, kind);
    return served ? undefined : `the cluster has no kind ${kind.kind} in ${apiVersionOf(kind)}`;
  });
  return served as Served;
}

/** The trouble of the newest pod that has some. It only adds to a message, so a failure to list is none. */
async function troubleOfPods({ client, signal }: StepCall, owner: KubeObject): Promise<string> {
  const labels = Object.entries(objectAt(owner, 'spec', 'template', 'metadata', 'labels') as Record<string, string>);
  if (labels.length === 0) return '';
  const query = { labelSelector: labels.map((label) => label.join('=')).join(), limit: '200' };
  const list = await client.send({ path: pathOf(PODS, owner.metadata.namespace), query }, signal).catch(() => ({}));
  const age = (pod: Json): string => textAt(pod, 'metadata', 'creationTimestamp') ?? '';
  const pods = listAt(list, 'items').toSorted((a, b) => age(b).localeCompare(age(a)));
  const pod = pods.find((one) => !at(one, 'metadata', 'deletionTimestamp') && troubleOf(one));
  return pod ? `; pod ${textAt(pod, 'metadata', 'name')}: ${troubleOf(pod)}` : '';
}

/** The object as it was when it was deleted, from the server's record of the changes since `seen`. */
async function lastStateOf({ client, signal }: StepCall, served: Served, seen: KubeObject): Promise<Json | undefined> {
  const { name, namespace } = seen.metadata;
  const resourceVersion = textAt(seen, 'metadata', 'resourceVersion') ?? '';
  const query = { watch: 'true', timeoutSeconds: '1', resourceVersion, fieldSelector: `metadata.name=${name}` };
  const events = await client.send({ path: pathOf(served, namespace), query }, signal);
  const deletion = listAt(events, 'items').find((event) => at(event, 'type') === 'DELETED');
  return at(deletion, 'object');
}

/** Gives the object as it is once its change is done. */
export async function untilReady(call: StepCall, served: Served, applied: KubeObject): Promise<KubeObject> {
  const what = labelOf(served, applied);
  const hint = `Correct the cause, and run the command again. To allow more time, use the option timeouts. To go on without waiting, add the annotation ${WAIT}: "false".`;
  let live = applied;
  if (!pendingOf(served, live)) return live;
  await until(call, { what, hint }, async () => {
    const found = await fetchObject(call, served, applied);
    const now = found?.live ?? (cleansUp(served, live) ? await lastStateOf(call, served, live) : undefined);
    live = now as KubeObject;
    const isSame = uidOf(now) === uidOf(applied);
    const pending = isSame ? pendingOf(served, live) : undefined;
    if (!isSame || (!found && pending && !pending.failed))
      throw new ProviderError(`${what} was deleted before it was seen to be ready`, { uncertain: true });
    const reason = pending && pending.message + (await troubleOfPods(call, live));
    if (!pending?.failed) return reason;
    const remedy = 'Correct the cause, and run the command again.';
    throw new ProviderError(`${what} has failed: ${reason}`, { hint: remedy, uncertain: true });
  });
  return live;
}

export async function untilGone(call: StepCall, { served, live: doomed }: Located): Promise<void> {
  const hint =
    'A finalizer is removed by its controller once that has cleaned up. Check that the controller runs, and run the command again.';
  await until(call, { what: `the delete of ${labelOf(served, doomed)}`, hint }, async () => {
    const live = (await fetchObject(call, served, doomed))?.live;
    if (uidOf(live) !== uidOf(doomed)) return undefined;
    const finalizers = ['metadata', 'spec'].flatMap((part) => listAt(live, part, 'finalizers')) as string[];
    const remaining = listAt(live, 'status', 'conditions')
      .filter((one) => textAt(one, 'type')?.startsWith('Namespace') && at(one, 'status') === 'True')
      .map((one) => `. ${textAt(one, 'message')}`);
    return finalizers.length > 0
      ? `held by finalizers: ${finalizers.join(', ')}${remaining.join('')}`
      : 'it is stopping';
  });
}
