/** Where the server listens, and how. Passwords and tokens never cross a network in the clear by default. */
import { readFileSync } from 'node:fs';
import type { Server as HttpsServer } from 'node:https';
import { isIP, isIPv6 } from 'node:net';
import { createSecureContext } from 'node:tls';
import type { FastifyInstance } from 'fastify';
import ipaddr from 'ipaddr.js';
import { isLoopback } from '../../cloud/proxy.js';
import { parseServerUrl } from '../../cloud/team/address.js';
import { codeOf, messageOf } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import { cannotUse, type ServerOptions } from '../options.js';
import { repeat } from '../repeat.js';
import type { Server } from '../server.js';

const LOOPBACK = '127.0.0.1';
const RENEWAL_MS = 60_000;
const URL_HINT = 'For example: --url https://drystone.example.com';

const isRange = (text: string): boolean =>
  isIP(text.replace(/\/\d+$/, '')) > 0 && (isIP(text) > 0 || ipaddr.isValidCIDR(text));
const isHost = (text: string): boolean => isIP(text) > 0 || /^[\w.-]+$/.test(text);

function checkUrl(url: string, hasTls: boolean): void {
  const parsed = parseServerUrl(url);
  if (!parsed) throw cannotUse('--url needs a plain https:// address, or http:// on this computer', URL_HINT);
  if (parsed.pathname !== '/')
    throw cannotUse('--url cannot have a path: the server needs a host of its own', URL_HINT);
  if (hasTls && parsed.protocol !== 'https:')
    throw cannotUse('with --tls-cert, --url must start with https://', URL_HINT);
}

export function checkAddresses({
  host = LOOPBACK,
  url,
  tlsCert,
  trustProxy = [],
  allowNetwork = [],
}: ServerOptions): void {
  const own = `http://${isIPv6(host) ? `[${host}]` : host}`;
  if (!isHost(host) || !URL.canParse(own)) {
    throw cannotUse('--host needs an IP address or a name, with no port', 'For example: --host 0.0.0.0 --port 7700');
  }
  if (url !== undefined) checkUrl(url, tlsCert !== undefined);
  if (!trustProxy.every((proxy) => isRange(proxy) && !proxy.endsWith('/0'))) {
    throw cannotUse(
      "--trust-proxy needs the proxy's own IP address or range",
      'For example: --trust-proxy 10.0.0.0/24',
    );
  }
  if (!allowNetwork.every((entry) => isHost(entry) || isRange(entry))) {
    const hint = 'For example: --allow-network git.example.com --allow-network 10.0.0.0/24';
    throw cannotUse("--allow-network needs a host's name, an IP address or a range", hint);
  }
  const isLocal = isLoopback(new URL(own));
  if (!isLocal && tlsCert === undefined && trustProxy.length === 0) {
    const hint = 'Add --tls-cert and --tls-key. If a proxy provides https, name it with --trust-proxy.';
    throw cannotUse(`on ${host}, passwords and tokens would cross the network without encryption`, hint);
  }
  if (url === undefined && (!isLocal || trustProxy.length > 0)) {
    throw cannotUse('the server needs to know the address at which people reach it', URL_HINT);
  }
}

export function readCertificate({ tlsCert, tlsKey }: ServerOptions): { cert: string; key: string } | undefined {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  const hint = 'Give --tls-cert the certificate and --tls-key its private key, both as PEM and with no passphrase.';
  if (!tlsCert || !tlsKey) throw cannotUse('https needs both --tls-cert and --tls-key', hint);
  try {
    const pair = { cert: decodeText(readFileSync(tlsCert)).text, key: decodeText(readFileSync(tlsKey)).text };
    if (!pair.cert || !pair.key) throw new Error('a file is empty');
    createSecureContext(pair);
    return pair;
  } catch (thrown) {
    throw cannotUse(`${tlsCert} and ${tlsKey} cannot be used for https (${messageOf(thrown)})`, hint);
  }
}

/** A renewed certificate needs no restart. Files that cannot be used are logged, and the old one stays. */
export function keepCertificateFresh(server: Server, app: FastifyInstance): Promise<void> {
  const listener = app.server as HttpsServer;
  return repeat(server, RENEWAL_MS, async () => listener.setSecureContext({ ...readCertificate(server.options) }));
}

const LISTEN_FAULTS: Readonly<Record<string, readonly [string, string]>> = {
  EADDRINUSE: ['another program uses that port', 'Stop that program, or choose another --port.'],
  EACCES: ['this user may not use that port', 'Choose a --port above 1023.'],
  EADDRNOTAVAIL: ['this computer does not have that address', 'For all of its addresses, use --host 0.0.0.0.'],
};

export async function listen(app: FastifyInstance, { host = LOOPBACK, port }: ServerOptions): Promise<void> {
  await app.ready();
  await app.listen({ host, port }).catch((thrown: unknown) => {
    const [cause, hint] = LISTEN_FAULTS[codeOf(thrown) ?? ''] ?? [messageOf(thrown), 'Check --host and --port.'];
    throw cannotUse(`the server cannot listen on port ${port} of ${host}: ${cause}`, hint);
  });
}
