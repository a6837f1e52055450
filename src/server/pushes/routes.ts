import { randomBytes } from 'node:crypto';
import Type, { type Static } from 'typebox';
import { audit } from '../audit/record.js';
import { found, Refusal } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Done, Fields, IN_STACK, STACK_URL } from '../http/schemas.js';
import { changeQueue } from '../queue/jobs.js';
import type { Server } from '../server.js';
import { lockStack, stackId, type StackName } from '../stacks/stacks.js';
import { isAuthentic, readPush } from './read-push.js';
import { PushOutcome, startRun } from './start-run.js';

const SECRET_URL = `${STACK_URL}/push-secret`;
const PUSH_LIMIT = 10 * 2 ** 20;

const PushSecret = Fields({
  /** The address to give to the git host. */
  url: Type.String(),
  /** Only in the answer that sets it, and only if the server made it. */
  secret: Type.Optional(Type.String()),
});
export type PushSecret = Static<typeof PushSecret>;

const pushUrl = ({ url }: Server, { project, stack }: StackName): string =>
  `${url}/api/projects/${project}/stacks/${stack}/push`;

async function readSecret({ db, vault }: Server, id: string): Promise<string | undefined> {
  const row = await db.selectFrom('push_secrets').select('sealed').where('stack', '=', id).executeTakeFirst();
  return row && vault.open(`push secret ${id}`, row.sealed);
}

export const PUSH_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: `${STACK_URL}/push`,
    summary: "Take a push from GitHub, GitLab or Gitea. It must be signed with the stack's push secret",
    access: 'public',
    params: IN_STACK,
    rawBody: true,
    bodyLimit: PUSH_LIMIT,
    response: PushOutcome,
    async handle({ server, actor, params, request: { headers, body } }) {
      const notice = { headers, bytes: (body as Buffer | undefined) ?? Buffer.alloc(0) };
      const secret = await readSecret(server, stackId(params));
      if (secret === undefined || !isAuthentic(notice, secret)) {
        const hint = "Check the address, and give the git host's webhook the stack's push secret.";
        throw new Refusal(401, 'bad-signature', "this request is not signed with the stack's push secret", hint);
      }
      const push = readPush(notice, secret);
      if (!push) return { ignored: 'this event is not a push' };
      return changeQueue(server, params, (tx, stack) => startRun(server, tx, stack, push, actor.address));
    },
  }),
  route({
    method: 'GET',
    url: SECRET_URL,
    summary: 'Get the address for pushes, if the stack has a push secret',
    access: 'administer',
    params: IN_STACK,
    response: PushSecret,
    async handle({ server, params }) {
      found(await readSecret(server, stackId(params)), `push secret for ${stackId(params)}`);
      return { url: pushUrl(server, params) };
    },
  }),
  route({
    method: 'PUT',
    url: SECRET_URL,
    summary: 'Set or replace the secret with which the git host signs pushes. The server makes one if none is given',
    access: 'administer',
    params: IN_STACK,
    body: Fields({ secret: Type.Optional(Type.String({ pattern: '^[!-~]{16,200}$' })) }),
    response: PushSecret,
    handle: ({ server, actor, params, body }) =>
      server.change(async (tx) => {
        const { id } = await lockStack(tx, params);
        const secret = body.secret ?? randomBytes(32).toString('hex');
        const sealed = server.vault.seal(`push secret ${id}`, secret);
        await tx
          .insertInto('push_secrets')
          .values({ stack: id, sealed })
          .onConflict((existing) => existing.column('stack').doUpdateSet({ sealed }))
          .execute();
        await audit(server, tx, actor, 'push-secret.set', params);
        return { url: pushUrl(server, params), ...(body.secret === undefined && { secret }) };
      }),
  }),
  route({
    method: 'DELETE',
    url: SECRET_URL,
    summary: 'Delete the push secret, so that no push starts a run',
    access: 'administer',
    params: IN_STACK,
    response: Done,
    handle: ({ server, actor, params }) =>
      server.change(async (tx) => {
        const { id } = await lockStack(tx, params);
        const removal = tx.deleteFrom('push_secrets').where('stack', '=', id).returning('stack');
        found(await removal.executeTakeFirst(), `push secret for ${id}`);
        await audit(server, tx, actor, 'push-secret.delete', params);
        return {};
      }),
  }),
];
