/** The one call of the blob service that the provider makes: List Blobs, at `/account/container` as in Azurite. */
import type { SandboxRequest, SandboxResponse, SandboxStorage } from '../../../../src/plugin/index.js';
import { accountKey, childrenKey, load, type Account, type Child } from './records.js';

export function isForBlobs({ url }: SandboxRequest): boolean {
  return url.searchParams.get('restype') === 'container';
}

function xmlReply(status: number, xml: string, headers: Record<string, string> = {}): SandboxResponse {
  const body = `<?xml version="1.0" encoding="utf-8"?>${xml}`;
  return { status, headers: { 'content-type': 'application/xml', ...headers }, body };
}

export function blobError(status: number, code: string, message: string): SandboxResponse {
  const xml = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  return xmlReply(status, xml, { 'x-ms-error-code': code });
}

/** Nothing can write a blob to the sandbox, so a container that exists is empty. */
export function listBlobs({ method, url, headers }: SandboxRequest, storage: SandboxStorage): SandboxResponse {
  if (method !== 'GET' || url.searchParams.get('comp') !== 'list') {
    return blobError(400, 'UnsupportedQueryParameter', 'The sandbox only lists blobs.');
  }
  const [, name = '', container = ''] = url.pathname.replace('%24', '$').split('/');
  const account = load<Account>(storage, accountKey(name));
  const { authorization = '' } = headers;
  const withKey = authorization.startsWith(`SharedKey ${name}:`);
  if (!account || !(withKey || /^Bearer \S/.test(authorization))) {
    return blobError(403, 'AuthenticationFailed', 'Server failed to authenticate the request.');
  }
  if (withKey && account.properties.allowSharedKeyAccess === false) {
    const message = 'Key based authentication is not permitted on this storage account.';
    return blobError(403, 'KeyBasedAuthenticationNotPermitted', message);
  }
  if (!load<Child>(storage, `${childrenKey(name)}blob/${container}`)) {
    return blobError(404, 'ContainerNotFound', 'The specified container does not exist.');
  }
  return xmlReply(200, `<EnumerationResults ContainerName="${container}"><Blobs /><NextMarker /></EnumerationResults>`);
}
