// Stand-ins for Key Vault (REST 7.5) and Cloud KMS (v1) that refuse whatever their specifications do not allow.
import {
  createCipheriv,
  createDecipheriv,
  generateKeyPairSync,
  privateDecrypt,
  publicEncrypt,
  randomBytes,
} from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Call {
  path: string;
  authorization: string | undefined;
  request: Record<string, string>;
  status: number;
  reply: object;
}
type Answer = [status: number, reply: object, headers?: Record<string, string>];

export async function serve(answer: (url: URL, call: Call) => Answer) {
  const calls: Call[] = [];
  /** Answers that come before the real ones. */
  const faults: Answer[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const isJson = request.method === 'POST' && /json/.test(request.headers['content-type'] ?? '');
      const call: Call = {
        path: request.url!,
        authorization: request.headers.authorization,
        request: isJson ? JSON.parse(body) : {},
        status: 0,
        reply: {},
      };
      const [status, reply, headers] =
        faults.shift() ?? (isJson ? answer(new URL(`http://127.0.0.1${request.url}`), call) : [415, {}]);
      calls.push({ ...call, status, reply });
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(reply));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, calls, faults };
}

const hasOnly = (request: object, fields: string[]) => Object.keys(request).every((field) => fields.includes(field));

export async function keyVault() {
  const keys = new Map<string, { version: string; pair: ReturnType<typeof newPair> }[]>();
  const newPair = () => generateKeyPairSync('rsa', { modulusLength: 2048 });
  const newVersion = (name = 'shop') =>
    void keys.set(name, [...(keys.get(name) ?? []), { version: randomBytes(16).toString('hex'), pair: newPair() }]);
  const control = { disabled: false, mayWrap: true, mayUnwrap: true };
  const refuse = (status: number, code: string, message: string, inner?: string): Answer => [
    status,
    { error: { code, message, innererror: inner && { code: inner } } },
  ];

  const server = await serve((url, { authorization, request }) => {
    if (!authorization?.startsWith('Bearer ')) return refuse(401, 'Unauthorized', 'The request has no token.');
    if (url.search !== '?api-version=7.5') return refuse(400, 'BadParameter', 'The api-version is not known.');
    const [, name = '', version, operation] =
      /^\/keys\/([\w-]+)\/([\da-f]{32})?\/(wrapkey|unwrapkey)$/.exec(url.pathname) ?? [];
    if (!operation) return refuse(400, 'BadParameter', 'There is no such operation.');
    const wraps = operation === 'wrapkey';
    if (!(wraps ? control.mayWrap : control.mayUnwrap))
      return refuse(403, 'Forbidden', 'The caller lacks the action.\r\nCaller: someone', 'ForbiddenByRbac');
    const key = keys.get(name)?.findLast((each) => (version ?? each.version) === each.version);
    if (!key) return refuse(404, 'KeyNotFound', `No key ${name} is in this vault.`);
    // The real service still wraps with a disabled key.
    if (control.disabled && !wraps)
      return refuse(403, 'Forbidden', 'The operation is not allowed on a disabled key.', 'KeyDisabled');
    const { alg, value = '' } = request;
    if (alg !== 'RSA-OAEP-256' || !/^[\w-]+$/.test(value) || !hasOnly(request, ['alg', 'value']))
      return refuse(400, 'BadParameter', 'The body is not valid.');
    try {
      const bytes = Buffer.from(value, 'base64url');
      const result = wraps
        ? publicEncrypt({ key: key.pair.publicKey, oaepHash: 'sha256' }, bytes)
        : privateDecrypt({ key: key.pair.privateKey, oaepHash: 'sha256' }, bytes);
      return [
        200,
        { kid: `https://team.vault.azure.net/keys/${name}/${key.version}`, value: result.toString('base64url') },
      ];
    } catch {
      return refuse(400, 'BadParameter', 'The value cannot be decrypted.');
    }
  });
  newVersion();
  const address = (name = 'shop') => `azurekeyvault://team.vault.azure.net/keys/${name}?endpoint=${server.url}`;
  return { ...server, control, newVersion, address };
}

export async function cloudKms() {
  const RING = 'projects/team/locations/global/keyRings/main/cryptoKeys';
  const keys = new Map<string, Buffer[]>();
  const newVersion = (name = 'shop') =>
    void keys.set(`${RING}/${name}`, [...(keys.get(`${RING}/${name}`) ?? []), randomBytes(32)]);
  const control = { disabled: false, mayWrap: true, mayUnwrap: true };
  const refuse = (code: number, status: string, message: string): Answer => [
    code,
    { error: { code, message, status } },
  ];

  const server = await serve((url, { authorization, request }) => {
    if (!authorization?.startsWith('Bearer ')) return refuse(401, 'UNAUTHENTICATED', 'The request has no token.');
    const [, name = '', method] = /^\/v1\/([^:]+):(encrypt|decrypt)$/.exec(url.pathname) ?? [];
    if (!method || url.search) return refuse(400, 'INVALID_ARGUMENT', 'There is no such method.');
    const field = method === 'encrypt' ? 'plaintext' : 'ciphertext';
    const isBase64 = Object.values(request).every((value) => Buffer.from(value, 'base64').toString('base64') === value);
    if (!request[field] || !isBase64 || !hasOnly(request, [field, 'additionalAuthenticatedData']))
      return refuse(400, 'INVALID_ARGUMENT', 'The body is not valid.');
    if (!(method === 'encrypt' ? control.mayWrap : control.mayUnwrap))
      return refuse(403, 'PERMISSION_DENIED', `Permission denied on resource '${name}'.`);
    const versions = keys.get(name);
    if (!versions) return refuse(404, 'NOT_FOUND', `CryptoKey ${name} not found.`);
    if (control.disabled)
      return refuse(
        400,
        'FAILED_PRECONDITION',
        `${name}/cryptoKeyVersions/1 is not enabled, current state is: DISABLED.`,
      );

    const bytes = Buffer.from(request[field], 'base64');
    const bound = Buffer.from(request.additionalAuthenticatedData ?? '', 'base64');
    if (method === 'encrypt') {
      const nonce = randomBytes(12);
      const cipher = createCipheriv('aes-256-gcm', versions.at(-1)!, nonce).setAAD(bound);
      const sealed = Buffer.concat([
        Buffer.of(versions.length),
        nonce,
        cipher.update(bytes),
        cipher.final(),
        cipher.getAuthTag(),
      ]);
      return [
        200,
        {
          name: `${name}/cryptoKeyVersions/${versions.length}`,
          ciphertext: sealed.toString('base64'),
          protectionLevel: 'SOFTWARE',
        },
      ];
    }
    try {
      const decipher = createDecipheriv('aes-256-gcm', versions[bytes[0]! - 1]!, bytes.subarray(1, 13))
        .setAAD(bound)
        .setAuthTag(bytes.subarray(-16));
      const plain = Buffer.concat([decipher.update(bytes.subarray(13, -16)), decipher.final()]);
      return [
        200,
        { plaintext: plain.toString('base64'), usedPrimary: bytes[0] === versions.length, protectionLevel: 'SOFTWARE' },
      ];
    } catch {
      return refuse(400, 'INVALID_ARGUMENT', 'Decryption failed.');
    }
  });
  newVersion();
  return {
    ...server,
    control,
    newVersion,
    address: (name = 'shop') => `gcpkms://${RING}/${name}?endpoint=${server.url}`,
  };
}
