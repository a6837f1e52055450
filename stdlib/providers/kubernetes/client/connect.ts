import type { ConnectContext, Connected, Place } from '../../../../src/plugin/index.js';
import { textAt } from '../object.js';
import type { Settings } from '../settings.js';
import { createClient, refusedWith, type Client } from './client.js';

const WHO_AM_I = {
  method: 'POST',
  path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
  body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
} as const;

/**
 * Not every user may read the uid, and the address may differ from one computer to the next. So a recorded place fits
 * by its uid if both have one, and otherwise by its address. A place without a uid has the address as `cluster`.
 */
function placeOf(uid: string | undefined, server: string, recorded: readonly Place[] = []): Place {
  const byUid = recorded.filter((place) => place['cluster'] === uid);
  const byAddress = recorded.filter(
    (place) => (place['server'] && !uid ? place['server'] : place['cluster']) === server,
  );
  const fitting = byUid.find((place) => place['server'] === server) ?? byUid[0] ?? byAddress[0];
  return fitting ?? (uid ? { cluster: uid, server } : { cluster: server });
}

export async function connect(context: ConnectContext<Settings>): Promise<Connected<Client>> {
  const { sandboxUrl, signal } = context;
  if (sandboxUrl !== undefined) {
    const client = createClient({ server: sandboxUrl, signIn: () => Promise.resolve({}) }, true);
    return { client, place: { cluster: 'sandbox' }, close: client.close };
  }
  const access = (await import('./kubeconfig.js')).accessByKubeconfig(context);
  const client = createClient(access, false);
  // A cluster has no id of its own. That of this namespace lasts as long as it does, whatever its address is.
  const system = await client.send({ path: '/api/v1/namespaces/kube-system' }, signal).catch((thrown: unknown) => {
    if (!refusedWith(thrown, 403)) throw thrown;
  });
  const { origin, pathname } = new URL(access.server);
  const self = await client.send(WHO_AM_I, signal).catch(() => undefined);
  return {
    client,
    place: placeOf(textAt(system, 'metadata', 'uid'), origin + pathname.replace(/\/$/, ''), context.recordedPlaces),
    identity: textAt(self, 'status', 'userInfo', 'username'),
    close: client.close,
  };
}
