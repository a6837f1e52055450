import type { Socket } from 'node:net';
import Type from 'typebox';
import { isLoopback } from '../../cloud/proxy.js';
import { PROOF_ID_LENGTH, PROOF_URL, proofOf } from '../../cloud/team/proof.js';
import { invalid } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Fields, Text } from '../http/schemas.js';

const plain = (origin: string): string => origin.replace(/^(https?:\/\/)localhost(?=:|$)/, '$1127.0.0.1');

/** Its public address, or the one on this computer that the request came to. */
function isOwnAddress(origin: string, url: string, { localAddress = '', localPort }: Socket): boolean {
  const host = localAddress.replace(/^::ffff:/, '').replace(/^.*:.*$/, '[$&]');
  const local = ['http', 'https'].map((scheme) => new URL(`${scheme}://${host.replace(/%.*\]/, ']')}:${localPort}`));
  const own = [url, ...local.filter(isLoopback).map((one) => one.origin)];
  return own.some((one) => [plain(one), one.replace('[::1]', '127.0.0.1')].includes(plain(origin)));
}

export const PROOF_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: PROOF_URL,
    summary: 'Have the server prove that it issued a token, before the token is sent to it',
    access: 'public',
    body: Fields({
      id: Type.String({
        pattern: `^[0-9a-f]{${PROOF_ID_LENGTH}}$`,
        description: "The start of the token's SHA-256, in hex",
      }),
      origin: Text(300),
      nonce: Text(100),
    }),
    response: Fields({
      proof: Type.Optional(
        Type.String({ description: 'HMAC-SHA256 of origin and nonce, on two lines, under the hash in hex' }),
      ),
    }),
    async handle({ server, request, body }) {
      if (!isOwnAddress(body.origin, server.url, request.socket)) {
        const hint = `Use that address. If ${body.origin} is meant to be right, start the server with it as --url.`;
        throw invalid(`this server's address is ${server.url}, so the token was not sent to ${body.origin}`, hint);
      }
      const token = await server.db
        .selectFrom('tokens')
        .select('hash')
        .where('hash', '>', body.id)
        .where('hash', '<', `${body.id}g`)
        .executeTakeFirst();
      return token ? { proof: proofOf(token.hash, body) } : {};
    },
  }),
];
