/** List Blobs, and List Directories and Files, at `/account/name` as in Azurite. The provider makes no other data call. */
import type { SandboxRequest, SandboxResponse, SandboxStorage } from '../../../../src/plugin/index.js';
import { accountKey, childrenKey, load, type Account, type Child } from './records.js';

const CONTAINER = { service: 'blob', noun: 'Container', list: 'Blobs' };
const SHARE = { service: 'file', noun: 'Share', list: 'Entries' };

export function isForContents({ url }: SandboxRequest): boolean {
  return url.searchParams.has('restype');
}

function xmlReply(status: number, xml: string, headers: Record<string, string> = {}): SandboxResponse {
  const body = `<?xml version="1.0" encoding="utf-8"?>${xml}`;
  return { status, headers: { 'content-type': 'application/xml', ...headers }, body };
}

export function xmlError(status: number, code: string, message: string): SandboxResponse {
  const xml = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  return xmlReply(status, xml, { 'x-ms-error-code': code });
}

/** Nothing can write a blob or a file to the sandbox, so a container or share that exists is empty. */
export function listContents({ method, url, headers }: SandboxRequest, storage: SandboxStorage): SandboxResponse {
  if (method !== 'GET' || url.searchParams.get('comp') !== 'list') {
    return xmlError(400, 'UnsupportedQueryParameter', 'The sandbox only lists blobs and files.');
  }
  const [, name = '', child = ''] = url.pathname.replace('%24', '$').split('/');
  const account = load<Account>(storage, accountKey(name));
  const { authorization = '' } = headers;
  const withKey = authorization.startsWith(`SharedKey ${name}:`);
  if (!account || !(withKey || /^Bearer \S/.test(authorization))) {
    return xmlError(403, 'AuthenticationFailed', 'Server failed to authenticate the request.');
  }
  if (withKey && account.properties.allowSharedKeyAccess === false) {
    const message = 'Key based authentication is not permitted on this storage account.';
    return xmlError(403, 'KeyBasedAuthenticationNotPermitted', message);
  }
  const { service, noun, list } = url.searchParams.get('restype') === 'directory' ? SHARE : CONTAINER;
  if (!load<Child>(storage, `${childrenKey(name)}${service}/${child}`)) {
    return xmlError(404, `${noun}NotFound`, `The specified ${noun.toLowerCase()} does not exist.`);
  }
  return xmlReply(200, `<EnumerationResults ${noun}Name="${child}"><${list} /><NextMarker /></EnumerationResults>`);
}
