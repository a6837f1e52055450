import Type from 'typebox';
import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { found, requireVersion } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Count, Done, Fields, Name, Page } from '../http/schemas.js';
import type { Storage } from '../server.js';
import { stacksChanged } from '../stacks/changed.js';
import { lockServer, tagsOf } from '../stacks/stacks.js';
import { covers, Policy, PolicyDefinition, readPolicies } from './policies.js';

const URL = '/api/policies/:name';

async function lockPolicy(tx: Tx, name: string): Promise<Policy | undefined> {
  await lockServer(tx);
  return (await readPolicies(tx)).find((policy) => policy.name === name);
}

async function policyChanged(storage: Storage, tx: Tx, actor: Actor, versions: readonly Policy[]): Promise<void> {
  const stacks = await tx.selectFrom('stacks').selectAll().orderBy('id').execute();
  const tags = await tagsOf(
    tx,
    stacks.map(({ id }) => id),
  );
  const covered = stacks.filter((stack) => versions.some((policy) => covers(policy, stack, tags.get(stack.id))));
  await stacksChanged(
    storage,
    tx,
    actor,
    covered.map(({ id }) => id),
    `the policy ${versions[0]?.name} changed`,
  );
}

export const POLICY_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/policies',
    summary: 'List the policies',
    access: 'administer',
    response: Page(Policy),
    handle: async ({ server }) => ({ items: await readPolicies(server.db) }),
  }),
  route({
    method: 'PUT',
    url: URL,
    summary: 'Set a policy. With a version, it is refused if that is not the newest (0 for none)',
    access: 'administer',
    params: { name: Name },
    body: Fields({ ...PolicyDefinition.properties, version: Type.Optional(Count) }),
    response: Policy,
    handle: ({ server, actor, params: { name }, body: { version: seen, ...given } }) =>
      server.change(async (tx) => {
        const old = await lockPolicy(tx, name);
        requireVersion(`the policy ${name}`, seen, old?.version ?? 0);
        const row = { name, version: (old?.version ?? 0) + 1, definition: JSON.stringify(given) };
        await tx
          .insertInto('policies')
          .values(row)
          .onConflict((existing) => existing.column('name').doUpdateSet(row))
          .execute();
        const policy = { name, version: row.version, ...given };
        await audit(server, tx, actor, 'policy.update', { target: name, details: { version: row.version } });
        await policyChanged(server, tx, actor, old ? [old, policy] : [policy]);
        return policy;
      }),
  }),
  route({
    method: 'DELETE',
    url: URL,
    summary: 'Delete a policy',
    access: 'administer',
    params: { name: Name },
    response: Done,
    handle: ({ server, actor, params: { name } }) =>
      server.change(async (tx) => {
        const old = found(await lockPolicy(tx, name), `policy ${name}`);
        await tx.deleteFrom('policies').where('name', '=', name).execute();
        await audit(server, tx, actor, 'policy.delete', { target: name });
        await policyChanged(server, tx, actor, [old]);
        return {};
      }),
  }),
];
