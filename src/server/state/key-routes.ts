/** The key service. A key is tied to the stack's name, so it also serves a stack whose state is somewhere else. */
import { randomBytes } from 'node:crypto';
import Type from 'typebox';
import { audit } from '../audit/record.js';
import { invalid } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Fields, IN_STACK, STACK_URL, Text } from '../http/schemas.js';
import { stackId } from '../stacks/stacks.js';

const KEY_BYTES = 32;
const material = Type.String({ description: 'The data key, in base64' });

export const KEY_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: `${STACK_URL}/keys`,
    summary: "Make a data key for a stack's secrets. The server does not keep it",
    access: 'use-key',
    params: IN_STACK,
    body: Fields({}),
    response: Fields({ material, wrapped: Type.String() }),
    async handle({ server, actor, params }) {
      await server.change((tx) => audit(server, tx, actor, 'key.create', params));
      const key = randomBytes(KEY_BYTES).toString('base64');
      return { material: key, wrapped: server.vault.seal(`data key ${stackId(params)}`, key) };
    },
  }),
  route({
    method: 'POST',
    url: `${STACK_URL}/keys/unwrap`,
    summary: "Unwrap one of a stack's data keys",
    access: 'use-key',
    params: IN_STACK,
    body: Fields({ wrapped: Text() }),
    response: Fields({ material }),
    async handle({ server, actor, params, body }) {
      let key: string;
      try {
        key = server.vault.open(`data key ${stackId(params)}`, body.wrapped);
      } catch {
        const hint = 'The secret comes from another server, or has been changed. Check the settings state and secrets.';
        throw invalid(`this is not a key that this server made for ${stackId(params)}`, hint);
      }
      await server.change((tx) => audit(server, tx, actor, 'key.use', params));
      return { material: key };
    },
  }),
];
