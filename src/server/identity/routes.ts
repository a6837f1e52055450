/** The server as an OIDC issuer, whose tokens a cloud exchanges for short-lived credentials. */
import { randomUUID } from 'node:crypto';
import type { JWK } from 'jose';
import Type from 'typebox';
import type { CloudTokens } from '../../cloud/team/protocol.js';
import { audit } from '../audit/record.js';
import { resolveEnvironments } from '../environments/environments.js';
import { Refusal } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Described, Fields, IN_STACK, STACK_URL, Text } from '../http/schemas.js';
import { findStack, lockServer } from '../stacks/stacks.js';
import { getsIdentity, identityOf } from './identity.js';
import { ALGORITHM, newKey, publicKeys, signToken, TOKEN_SECONDS } from './signing-keys.js';

const KEYS_URL = '/.well-known/jwks.json';
const CLAIMS = ['iss', 'sub', 'aud', 'iat', 'nbf', 'exp', 'jti', 'project', 'stack', 'operation', 'run'];

export const IDENTITY_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/.well-known/openid-configuration',
    summary: "Describe the issuer of the jobs' tokens",
    access: 'public',
    response: Described<object>('OpenID Connect discovery metadata'),
    handle: async ({ server: { url } }) => ({
      issuer: url,
      jwks_uri: url + KEYS_URL,
      response_types_supported: ['id_token'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: [ALGORITHM],
      scopes_supported: ['openid'],
      claims_supported: CLAIMS,
    }),
  }),
  route({
    method: 'GET',
    url: KEYS_URL,
    summary: "List the public keys that check the jobs' tokens",
    access: 'public',
    response: Fields({ keys: Type.Array(Described<JWK>('A JSON Web Key')) }),
    handle: async ({ server }) => ({ keys: await publicKeys(server) }),
  }),
  route({
    method: 'POST',
    url: '/api/signing-key/rotate',
    summary: "Replace the key that signs the jobs' tokens",
    access: 'administer',
    response: Fields({ id: Type.String() }),
    async handle({ server, actor }) {
      const key = await newKey(server);
      await server.change(async (tx) => {
        await lockServer(tx);
        await tx
          .updateTable('signing_keys')
          .set({ retired: server.now(), sealed: '' })
          .where('retired', 'is', null)
          .execute();
        await tx.insertInto('signing_keys').values(key).execute();
        await audit(server, tx, actor, 'signing-key.rotate', { target: key.id });
      });
      return { id: key.id };
    },
  }),
  route({
    method: 'POST',
    url: `${STACK_URL}/job/identity`,
    summary: "Give a trusted job a token for each cloud that its stack's environments name",
    access: 'report',
    params: IN_STACK,
    body: Fields({
      /** Those that the stack file names. */
      environments: Type.Array(Text(200), { maxItems: 100 }),
    }),
    response: Described<CloudTokens>('The identity and the token for each cloud'),
    async handle({ server, actor, params, body }) {
      const stack = await findStack(server.db, params);
      if (!actor.job || !getsIdentity(actor, stack)) {
        throw new Refusal(403, 'forbidden', 'only a trusted job of a real stack gets tokens for the clouds');
      }
      const { applies, run } = actor.job;
      const names = [...body.environments, ...(JSON.parse(stack.environments) as string[])];
      const environments = await resolveEnvironments(server, server.db, params, names);
      const identity = identityOf(
        environments.map(({ definition }) => definition.identity),
        applies,
      );
      // Whatever a plan is for, nobody has approved it yet.
      const operation = applies ? actor.job.operation : 'preview';
      const sub = `stack:${stack.id}:operation:${operation}`;
      const sign = (aud: string): Promise<string> =>
        signToken(server, { iss: server.url, sub, aud, jti: randomUUID(), ...params, operation, run: run?.toString() });
      const { aws, azure, google } = identity;
      const tokens = {
        ...(aws && { aws: await sign('sts.amazonaws.com') }),
        ...(azure && { azure: await sign('api://AzureADTokenExchange') }),
        ...(google && { google: await sign(`https://iam.googleapis.com/${google.provider}`) }),
      };
      const details = { subject: sub, clouds: Object.keys(tokens) };
      await server.change((tx) => audit(server, tx, actor, 'identity.issue', { ...params, details }));
      return { identity, tokens, run, renewSeconds: TOKEN_SECONDS / 12 };
    },
  }),
];
