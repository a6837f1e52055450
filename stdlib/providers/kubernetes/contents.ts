/** Deleting a namespace or a definition deletes all that is in it, so it has to be empty first. */
import { ProviderError, retry, type Json } from '../../../src/plugin/index.js';
import type { Call } from './client/client.js';
import { locateAnyVersion, namespacedKinds, pathOf, type Served } from './client/discovery.js';
import { DEFINITION, groupKind, NAMESPACE, type Kind } from './kinds.js';
import { at, FORCE_DESTROY, listAt, textAt, type KubeObject } from './object.js';

/** Records that a cluster keeps by itself, and the objects that it puts into every namespace. */
const BOOKKEEPING = ['Event', 'Endpoints', 'Lease'];
const STOCK = [
  'ServiceAccount default',
  'ConfigMap kube-root-ca.crt',
  'ConfigMap istio-ca-root-cert',
  'ConfigMap openshift-service-ca.crt',
];
const ONLY_METADATA = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json' };
const MOST_NAMED = 10;
/** The garbage collector may still be deleting what an object of this run owned. */
const COLLECTION_MS = 2000;

async function list({ client, signal }: Call, served: Served, namespace?: string): Promise<readonly Json[]> {
  const answer = await client.send({ path: pathOf(served, namespace), headers: ONLY_METADATA }, signal);
  return listAt(answer, 'items').filter((item) => !at(item, 'metadata', 'deletionTimestamp'));
}

async function inNamespace(call: Call, namespace: string): Promise<string[]> {
  const kinds = await namespacedKinds(call);
  // What another object of the namespace owns goes with that object, which is either listed or deleted.
  const isOwnedHere = (item: Json): boolean =>
    listAt(item, 'metadata', 'ownerReferences').some((owner) => kinds.some(({ kind }) => kind === at(owner, 'kind')));
  const names = kinds
    .filter(({ kind }) => !BOOKKEEPING.includes(kind))
    .map(async (served) => {
      const items = (await list(call, served, namespace)).filter((item) => !isOwnedHere(item));
      return items.map((item) => `${served.kind} ${textAt(item, 'metadata', 'name')}`);
    });
  return (await Promise.all(names)).flat().filter((name) => !STOCK.includes(name));
}

async function ofDefinition(call: Call, definition: KubeObject): Promise<string[]> {
  const [group = '', kind = ''] = [textAt(definition, 'spec', 'group'), textAt(definition, 'spec', 'names', 'kind')];
  const version = textAt(listAt(definition, 'spec', 'versions')[0], 'name') ?? 'v1';
  const served = await locateAnyVersion(call, { group, version, kind }, true);
  const idOf = (item: Json): string =>
    ['namespace', 'name'].flatMap((part) => textAt(item, 'metadata', part) ?? []).join('/');
  return served ? (await list(call, served)).map((item) => `${kind} ${idOf(item)}`) : [];
}

export async function requireEmpty(call: Call, kind: Kind, live: KubeObject): Promise<void> {
  if (![NAMESPACE, DEFINITION].includes(groupKind(kind))) return;
  const label = `${kind.kind} ${live.metadata.name}`;
  const force = `To delete it with all that it has, add the annotation ${FORCE_DESTROY}: "true" to it, and deploy that first.`;
  const check = async (): Promise<void> => {
    const contents = groupKind(kind) === NAMESPACE ? inNamespace(call, live.metadata.name) : ofDefinition(call, live);
    const names = await contents.catch((thrown: unknown) => {
      if (!(thrown instanceof ProviderError)) throw thrown;
      const message = `${label} was not deleted, since it is not known what would go with it: ${thrown.message}`;
      throw new ProviderError(message, { code: thrown.code, hint: force, uncertain: false });
    });
    if (names.length === 0) return;
    const more = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : '';
    throw new ProviderError(
      `${label} was not deleted, since objects that the plan did not show would go with it: ${names.sort().slice(0, MOST_NAMED).join(', ')}${more}`,
      { code: 'not-empty', hint: `Move or delete them, and run the command again.\n${force}` },
    );
  };
  const mayPass = (thrown: unknown): boolean => thrown instanceof ProviderError && thrown.code === 'not-empty';
  await retry(check, mayPass, {
    signal: call.signal,
    timeout: call.client.isSandbox ? 0 : COLLECTION_MS,
    interval: 1000,
  });
}
