/** One attempt to deliver. Nothing of the answer but its status is kept, since it may repeat the secret address. */
import { request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { Webhook } from 'standardwebhooks';
import Type, { type Static } from 'typebox';
import { allowedAddress } from '../../cloud/address-guard.js';
import { proxyAgent } from '../../cloud/proxy.js';
import { codeOf, Failure } from '../../core/diagnostic.js';
import { Count, Fields, Time, timeOf } from '../http/schemas.js';
import type { Server } from '../server.js';
import type { Endpoint } from './webhooks.js';

export const TIMEOUT_SECONDS = 15;
export const SECRET_PREFIX = 'whsec_';

export const Attempt = Fields({
  time: Time,
  /** The HTTP status, if there was an answer. */
  status: Type.Optional(Count),
  /** Left out if it was delivered. */
  problem: Type.Optional(Type.String()),
});
export type Attempt = Static<typeof Attempt>;

/** A secret with the standard's prefix is base64, and any other is used as it is. Throws on bad base64. */
export function signerFor(secret: string): Webhook {
  return secret.startsWith(SECRET_PREFIX) ? new Webhook(secret) : new Webhook(Buffer.from(secret), { format: 'raw' });
}

/** Connects to the address that the guard has checked. The certificate is checked against the Host header. */
async function send(
  { options }: Server,
  url: URL,
  headers: object,
  body: string,
  signal: AbortSignal,
): Promise<number> {
  const hostname = await allowedAddress(url.hostname, options.allowNetwork ?? []);
  const agent = await proxyAgent(url, options.env);
  const how = { method: 'POST', hostname, agent: agent ?? false, signal, headers: { ...headers, host: url.host } };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? requestHttps : requestHttp)(url, how, (answer) => {
      resolve(answer.statusCode ?? 0);
      answer.destroy();
    });
    // Waiting for a proxy is not ended by the signal.
    signal.addEventListener('abort', reject);
    request.on('error', reject).on('close', reject).end(body);
  });
}

function problemOf(thrown: unknown): string {
  if (thrown instanceof Failure) return `${thrown.message}. ${thrown.diagnostics[0]?.hint}`;
  return `the connection failed (${codeOf(thrown) ?? 'no answer'})`;
}

export async function post(server: Server, { url, secret }: Endpoint, id: string, body: string): Promise<Attempt> {
  const now = server.now();
  const time = timeOf(now);
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'drystone',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': signerFor(secret).sign(id, new Date(now), body),
  };
  const stop = new AbortController();
  const stopWith = (reason: string) => (): void => stop.abort(reason);
  const timer = setTimeout(stopWith(`there was no answer within ${TIMEOUT_SECONDS} seconds`), TIMEOUT_SECONDS * 1000);
  const onClosing = stopWith('the server was stopped');
  server.closing.addEventListener('abort', onClosing);
  try {
    const status = await send(server, new URL(url), headers, body, stop.signal);
    if (status >= 200 && status < 300) return { time, status };
    const advice = status >= 300 && status < 400 ? ', and redirects are not followed. Give the final address' : '';
    return { time, status, problem: `the answer was HTTP ${status}${advice}` };
  } catch (thrown) {
    return { time, problem: stop.signal.aborted ? String(stop.signal.reason) : problemOf(thrown) };
  } finally {
    clearTimeout(timer);
    server.closing.removeEventListener('abort', onClosing);
  }
}
