/** Asks a cluster which kinds it serves, and where. */
import type { JsonObject } from '../../../../src/plugin/index.js';
import { apiVersionOf, isStandardGroup, usualPlural, type Kind, type Serving } from '../kinds.js';
import { at, listAt, textAt } from '../object.js';
import { schemaNameOf, schemasIn, type KindSchema } from '../openapi.js';
import { refusedWith, type Call } from './client.js';

export type Served = Kind & Serving;

const rootOf = (kind: Kind): string => `${kind.group === 'core' ? '/api' : '/apis'}/${apiVersionOf(kind)}`;

/** Without a name, the path of the collection. Without a namespace, that of the whole cluster. */
export function pathOf(served: Served, namespace?: string, name?: string): string {
  const steps = [...(served.namespaced && namespace ? ['namespaces', namespace] : []), served.plural, name ?? []];
  return [rootOf(served), ...steps.flat().map(encodeURIComponent)].join('/');
}

function cached({ client, signal }: Call, path: string, afresh = false): Promise<JsonObject | undefined> {
  const known = afresh ? undefined : client.cache.get(path);
  // Other calls may share the answer, so the end of this one's time must not cut it off.
  const answer =
    known ??
    client.send({ path }, afresh ? signal : new AbortController().signal).catch((thrown: unknown) => {
      client.cache.delete(path);
      if (!refusedWith(thrown, 404)) throw thrown;
      return undefined;
    });
  if (!afresh) client.cache.set(path, answer);
  return answer;
}

async function kindsIn(call: Call, group: string, version: string, afresh: boolean): Promise<Served[]> {
  const list = await cached(call, rootOf({ group, version, kind: '' }), afresh);
  return listAt(list, 'resources').flatMap((resource) => {
    const [plural = '', kind = ''] = [textAt(resource, 'name'), textAt(resource, 'kind')];
    const isStored = !plural.includes('/') && listAt(resource, 'verbs').includes('delete');
    return isStored ? { group, version, kind, plural, namespaced: at(resource, 'namespaced') === true } : [];
  });
}

/** The versions of each group, the preferred one first. */
async function groups({ client, signal }: Call): Promise<Map<string, string[]>> {
  const named = listAt(await client.send({ path: '/apis' }, signal), 'groups').map((group): [string, string[]] => [
    textAt(group, 'name') ?? '',
    listAt(group, 'versions').flatMap((version) => textAt(version, 'version') ?? []),
  ]);
  return new Map([['core', ['v1']], ...named]);
}

/** Undefined if the cluster does not serve this version of the kind. */
export async function discover(
  call: Call,
  { group, version, kind }: Kind,
  afresh = false,
): Promise<Served | undefined> {
  const found = (await kindsIn(call, group, version, afresh)).find((one) => one.kind === kind);
  return found || afresh ? found : discover(call, { group, version, kind }, true);
}

/** As `discover`, but a sandbox is taken to have every kind that the program does not define. */
export async function locate(call: Call, kind: Kind, afresh = false): Promise<Served | undefined> {
  const found = await discover(call, kind, afresh);
  if (found || !call.client.isSandbox) return found;
  const namespaced = isStandardGroup(kind.group) || !kind.kind.startsWith('Cluster');
  return { ...kind, plural: usualPlural(kind.kind), namespaced };
}

/** An object outlives the version that it was written in. Undefined only if the cluster has no such kind at all. */
export async function locateAnyVersion(call: Call, kind: Kind, afresh = false): Promise<Served | undefined> {
  let found = await locate(call, kind, afresh);
  for (const version of found ? [] : ((await groups(call)).get(kind.group) ?? []))
    found ??= await discover(call, { ...kind, version }, true);
  return found;
}

/** One version of each kind that lives in namespaces. */
export async function namespacedKinds(call: Call): Promise<Served[]> {
  const versions = [...(await groups(call))].flatMap(([group, all]) => all.map((version) => ({ group, version })));
  const kinds = await Promise.all(versions.map(({ group, version }) => kindsIn(call, group, version, true)));
  const byName = new Map(
    kinds
      .flat()
      .toReversed()
      .map((one) => [`${one.group}/${one.kind}`, one]),
  );
  return [...byName.values()].filter(({ namespaced }) => namespaced);
}

/** Undefined if the cluster publishes none, or not to this user. */
export async function schemasOf(
  call: Call,
  kind: Kind,
): Promise<{ schemas: Record<string, KindSchema>; name: string } | undefined> {
  const document = await cached(call, `/openapi/v3${rootOf(kind)}`).catch((thrown: unknown) => {
    if (!refusedWith(thrown, 403)) throw thrown;
  });
  const name = document && schemaNameOf(document, kind);
  return name ? { schemas: schemasIn(document, false), name } : undefined;
}
