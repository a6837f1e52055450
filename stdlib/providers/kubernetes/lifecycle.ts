/** The calls of every kind. */
import { ProviderError, retry, type Json, type Marked, type Ownership } from '../../../src/plugin/index.js';
import { apply, applyChange, fetchObject, revisionOf, uidOf, type Located } from './apply.js';
import { refusedWith } from './client/client.js';
import { requireEmpty } from './contents.js';
import { CHOSEN } from './declarations.js';
import { idOf } from './facts.js';
import { DEFINITION, groupKind, standardKinds, typeOf, WORKLOADS, type Kind } from './kinds.js';
import { difference, managerOf, managersOf, yields, type Manager } from './managed-fields.js';
import { contentOf, endedRollingUpdate, inputsIn, withoutCeded, writtenInputs } from './manifest.js';
import { annotationOf, at, FORCE_DESTROY, listAt, MARK, objectAt, textAt, withAt, type KubeObject } from './object.js';
import { cleansUp, isAwaited, pendingOf } from './readiness.js';
import { untilGone, untilReady, untilServed, type StepCall } from './wait.js';

type Outputs = Readonly<Record<string, Json | undefined>>;
type WithInputs = StepCall & Marked & { readonly inputs: KubeObject };
type Recorded = WithInputs & { readonly outputs: Outputs };

interface Result {
  readonly id: string;
  readonly outputs: Outputs;
  readonly ownership: Ownership;
}
type Description = Result & { readonly inputs: KubeObject };

const MERGE_PATCH = { 'content-type': 'application/merge-patch+json' };

function resultOf(kind: Kind, live: KubeObject, wasReady = false): Result {
  const { name, uid = null, creationTimestamp = null } = live.metadata;
  const all: Outputs = {
    metadata: { name, uid, creationTimestamp },
    spec: Object.hasOwn(CHOSEN, groupKind(kind)) ? live['spec'] : undefined,
    status: live['status'],
    ready: isAwaited(kind) ? wasReady || !pendingOf(kind, live) : undefined,
    revision: revisionOf(live),
  };
  return { id: idOf({}, live), outputs: all, ownership: { mark: annotationOf(live, MARK), origin: uidOf(live) } };
}

/** An object whose create was cut short has no recorded uid, and is known by its mark. */
function isRecorded({ outputs, mark }: Recorded, live: KubeObject): boolean {
  const uid = uidOf(outputs);
  return uid === undefined ? annotationOf(live, MARK) === mark : uid === uidOf(live);
}

/** True if an apply that was never recorded has changed the object. Nobody has waited for that one. */
const missesApply = ({ outputs }: Recorded, live: KubeObject): boolean =>
  outputs['revision'] !== undefined && outputs['revision'] !== revisionOf(live);

export async function create(
  kind: Kind,
  call: WithInputs & { readonly checkpoint: (id: string) => Promise<void> },
): Promise<Result> {
  const { inputs, mark } = call;
  const served = await untilServed(call, kind);
  const id = idOf(served, inputs);
  const live = (await fetchObject(call, served, inputs))?.live;
  if (live && annotationOf(live, MARK) !== mark) {
    throw new ProviderError(`${kind.kind} ${id} already exists, and was not created for this resource`, {
      code: 'already-exists',
      path: ['metadata', 'name'],
      hint: `Choose another name. To manage the existing one, add "import: ${id}" under the resource’s options.`,
    });
  }
  const applied = await applyChange(call, { served, inputs, mark, live });
  await call.checkpoint(id);
  return resultOf(kind, await untilReady(call, served, applied));
}

export async function read(kind: Kind, call: Recorded): Promise<Description | undefined> {
  const { inputs, outputs, mark } = call;
  const live = (await fetchObject(call, kind, inputs))?.live;
  // Such a Job is meant to go. Making it again would run it with every deployment.
  if (!live && cleansUp(kind, inputs) && outputs['ready'] === true)
    return { id: idOf({}, inputs), inputs, outputs, ownership: { mark, origin: uidOf(outputs) } };
  if (!live || (uidOf(outputs) !== undefined && !isRecorded(call, live))) return undefined;
  const isStale = missesApply(call, live);
  const wasReady = outputs['ready'] === true && !isStale;
  return { ...resultOf(kind, live, wasReady), inputs: inputsIn(kind, live, inputs, mark, isStale) };
}

async function fetchRecorded(kind: Kind, call: Recorded, named: KubeObject): Promise<Located> {
  const found = await fetchObject(call, kind, named);
  if (found && isRecorded(call, found.live)) return found;
  const hint = 'Run the command again to see a new plan.';
  throw new ProviderError(`${kind.kind} ${named.metadata.name} no longer exists`, { code: 'not-found', hint });
}

/**
 * Becomes the only owner of the fields that `recorded` sets, as far as they belong to `others`, and changes no value.
 * A field that two managers own stays when one of them stops setting it.
 */
async function takeFields(
  kind: Kind,
  call: Recorded,
  recorded: KubeObject,
  isOther: (manager: Manager) => boolean,
): Promise<void> {
  const { mark, client, signal } = call;
  const attempt = async (): Promise<void> => {
    const { served, path, live } = await fetchRecorded(kind, call, recorded);
    const current = inputsIn(kind, live, recorded, mark, missesApply(call, live));
    const inputs = withoutCeded(current, current, live);
    const applied = await apply(call, { served, inputs, mark, live, revision: revisionOf(live) }, true);
    const managers = managersOf(applied);
    const own = managers.find(({ name }) => name === managerOf(mark));
    if (!own || !managers.some((one) => one !== own && isOther(one))) return;
    const managedFields = listAt(applied, 'metadata', 'managedFields').flatMap((entry, index) => {
      const manager = managers[index];
      if (!manager || manager === own || !isOther(manager)) return [entry];
      const fieldsV1 = difference(manager.fields, own.fields);
      return fieldsV1 ? [{ ...objectAt(entry), fieldsV1 }] : [];
    });
    const body = { metadata: { resourceVersion: textAt(applied, 'metadata', 'resourceVersion') ?? '', managedFields } };
    await client.send({ method: 'PATCH', path, headers: MERGE_PATCH, body }, signal);
  };
  await retry(attempt, (thrown) => refusedWith(thrown, 409), { signal, timeout: 10_000, interval: 50 });
}

export async function setMark(kind: Kind, call: Recorded): Promise<void> {
  await takeFields(kind, call, call.inputs, ({ subresource }) => subresource === undefined);
}

export async function update(kind: Kind, call: Recorded & { readonly before: KubeObject }): Promise<Result> {
  const { before, mark } = call;
  const served = await untilServed(call, kind);
  const { path, live } = await fetchRecorded(kind, call, before);
  const isByHand = ({ name, subresource }: Manager): boolean =>
    name !== managerOf(mark) && yields(name) && subresource !== 'status';
  if (managersOf(live).some(isByHand)) await takeFields(kind, call, before, isByHand);
  const inputs = withoutCeded(call.inputs, before, live);
  const strategy = endedRollingUpdate(kind, inputs, live);
  if (strategy) {
    const body = { spec: { [strategy]: { ...objectAt(inputs, 'spec', strategy), rollingUpdate: null } } };
    const query = { fieldManager: managerOf('strategy') };
    await call.client.send({ method: 'PATCH', path, query, headers: MERGE_PATCH, body }, call.signal);
  }
  return resultOf(kind, await untilReady(call, served, await applyChange(call, { served, inputs, mark, live })));
}

export async function remove(kind: Kind, call: Recorded): Promise<void> {
  const found = await fetchObject(call, kind, call.inputs);
  if (!found || !isRecorded(call, found.live)) return;
  const { path, live } = found;
  if (!at(live, 'metadata', 'deletionTimestamp')) {
    if (annotationOf(call.inputs, FORCE_DESTROY) !== 'true') await requireEmpty(call, kind, live);
    // A workload counts as deleted only once its pods are.
    const propagationPolicy = WORKLOADS.includes(groupKind(kind)) && kind.kind !== 'Pod' ? 'Foreground' : 'Background';
    const body = { propagationPolicy, preconditions: { uid: uidOf(live) ?? null } };
    await call.client.send({ method: 'DELETE', path, body }, call.signal).catch((thrown: unknown) => {
      if (!refusedWith(thrown, 404, 409)) throw thrown;
    });
  }
  await untilGone(call, found);
  if (groupKind(kind) === DEFINITION) call.client.cache.clear();
}

export async function find(kind: Kind, call: WithInputs): Promise<Description | undefined> {
  const live = (await fetchObject(call, kind, call.inputs))?.live;
  if (!live || annotationOf(live, MARK) !== call.mark) return undefined;
  return { ...resultOf(kind, live), inputs: inputsIn(kind, live, call.inputs, call.mark) };
}

export async function describe(
  kind: Kind,
  call: StepCall & {
    readonly id: string;
    readonly written?: KubeObject | undefined;
    readonly forLookup?: boolean | undefined;
  },
): Promise<Description | undefined> {
  const { id, written: inputs, config } = call;
  const [, namespace = config.namespace, name] = /^(?:([\w-]+)\/)?((?!\.\.?$)[^/%\s]+)$/.exec(id) ?? [];
  if (name === undefined) {
    const hint = 'Write it as NAMESPACE/NAME, or as NAME for a kind that is in no namespace.';
    throw new ProviderError(`${JSON.stringify(id)} is not the id of a ${kind.kind}`, { code: 'invalid-value', hint });
  }
  const live = (await fetchObject(call, kind, { metadata: { name, ...(namespace && { namespace }) } }))?.live;
  if (!live) return undefined;
  const result = resultOf(kind, live, !call.forLookup);
  if (call.forLookup) return { ...result, inputs: contentOf(live) };
  if (!inputs?.metadata) return { ...result, inputs: writtenInputs(live) };

  // The provider's defaults are not among the inputs yet.
  const labels = config.defaultLabels ? { ...config.defaultLabels, ...inputs.metadata.labels } : inputs.metadata.labels;
  const isStandard = Object.hasOwn(standardKinds(), typeOf(kind));
  const written = inputs.metadata.namespace ?? config.namespace;
  const real = live.metadata.namespace;
  const isImplied = !isStandard && (real === undefined || real === (written ?? 'default'));
  const wanted = withAt(
    withAt(inputs, ['metadata', 'labels'], labels),
    ['metadata', 'namespace'],
    isImplied ? written : real,
  );
  return { ...result, inputs: inputsIn(kind, live, wanted) };
}
