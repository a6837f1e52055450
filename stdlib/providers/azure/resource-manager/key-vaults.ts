/** The parts of a key vault for which Resource Manager has no DELETE. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { change } from '../client/send.js';
import { isList, jsonAt, mapFields } from './json.js';
import { DELETED_TAG } from './known-types.js';
import { isNamesake } from './merge-body.js';
import { exchange, isAbsent, urlOf, type Method } from './requests.js';
import { labelOf, type Target } from './target.js';

function send(target: Target, method: Method, path: string, body: JsonObject): Promise<unknown> {
  const { call, version } = target;
  return change(call, `remove ${labelOf(target)}`, () =>
    exchange(call, method, urlOf(call, path, version), body).catch((thrown: unknown) => {
      if (!isAbsent(thrown)) throw thrown;
    }),
  );
}

/** With the tag it counts as deleted, so that its name can be used again and its vault can go. */
export async function disableSecret(target: Target, real: JsonObject): Promise<void> {
  const tags = { ...(real.tags as JsonObject | undefined), [DELETED_TAG]: 'true' };
  await send(target, 'PATCH', target.id, { tags, properties: { attributes: { enabled: false } } });
  target.call.warn(
    'Resource Manager cannot delete a secret, so its current version was disabled and stays in the vault',
  );
}

const itemsAt = (value: Json | undefined, ...path: string[]): readonly Json[] =>
  [jsonAt(value, ...path)].flatMap((list) => (isList(list) ? list : []));

/** Takes back the permissions that `before` gave and `after` does not. */
export async function revokeAccess(target: Target, before: JsonObject, after?: JsonObject): Promise<void> {
  const accessPolicies = itemsAt(before, 'properties', 'accessPolicies').flatMap((policy) => {
    const staying = itemsAt(after, 'properties', 'accessPolicies').filter((other) => isNamesake(policy, other));
    const permissions = mapFields((jsonAt(policy, 'permissions') ?? {}) as JsonObject, (given, kind) => {
      const kept = staying.flatMap((other) => itemsAt(other, 'permissions', kind) as string[]);
      const lost = (given as string[]).filter(
        (one) => !kept.some((other) => other.toLowerCase() === one.toLowerCase()),
      );
      return lost.length > 0 ? lost : undefined;
    });
    return Object.keys(permissions).length > 0 ? [{ ...(policy as JsonObject), permissions }] : [];
  });
  if (accessPolicies.length === 0 || /\/remove$/i.test(target.id)) return;
  await send(target, 'PUT', target.id.replace(/\w+$/, 'remove'), { properties: { accessPolicies } });
}
