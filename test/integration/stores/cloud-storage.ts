// The part of Cloud Storage's JSON API that state needs. It refuses any route or parameter that it does not know.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

type Stored = { body: Buffer; generation: number; updated: string };
type Reply = [status: number, body?: object];

/** The parameters that each method takes here. A test holds them against Google's discovery document. */
export const PARAMETERS = {
  list: ['prefix', 'pageToken'],
  get: ['alt'],
  insert: ['uploadType', 'name', 'ifGenerationMatch'],
  delete: [],
};
/** The real service may end a page anywhere, so a small one makes every client page. */
const PAGE = 7;

const refusal = (code: number, reason: string, message: string): Reply => [
  code,
  { error: { code, message, errors: [{ domain: 'global', reason, message }] } },
];

/** The second part of a multipart upload. The first is the object's metadata. */
function mediaOf(request: IncomingMessage, body: Buffer) {
  const boundary = /^multipart\/related; *boundary="?([^";]+)/.exec(request.headers['content-type'] ?? '')?.[1];
  const parts = `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`);
  if (parts.length !== 4 || !parts[3]!.startsWith('--')) return undefined;
  return Buffer.from(parts[2]!.slice(parts[2]!.indexOf('\r\n\r\n') + 4), 'latin1');
}

export async function startCloudStorage(bucketName: string) {
  const objects = new Map<string, Stored>();
  let generations = 0;
  const describe = (name: string) => {
    const { body, generation, updated } = objects.get(name)!;
    return {
      kind: 'storage#object',
      bucket: bucketName,
      name,
      generation: String(generation),
      size: String(body.length),
      updated,
    };
  };

  function list(query: URLSearchParams): Reply {
    const after = Buffer.from(query.get('pageToken') ?? '', 'base64').toString();
    const names = [...objects.keys()]
      .filter((name) => name.startsWith(query.get('prefix') ?? '') && name > after)
      .sort();
    const items = names.length > 0 ? names.slice(0, PAGE).map(describe) : undefined;
    const nextPageToken = names.length > PAGE ? Buffer.from(names[PAGE - 1]!).toString('base64') : undefined;
    return [200, { kind: 'storage#objects', items, nextPageToken }];
  }

  function insert(query: URLSearchParams, body: Buffer | undefined): Reply {
    const [name, wanted] = [query.get('name'), query.get('ifGenerationMatch')];
    if (!name || !body || query.get('uploadType') !== 'multipart')
      return refusal(400, 'invalid', 'Not a multipart upload.');
    if (wanted !== null && wanted !== String(objects.get(name)?.generation ?? 0)) {
      return refusal(412, 'conditionNotMet', 'At least one of the pre-conditions you specified did not hold.');
    }
    objects.set(name, { body, generation: ++generations, updated: new Date().toISOString() });
    return [200, describe(name)];
  }

  function answer(request: IncomingMessage, body: Buffer): Reply {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://127.0.0.1');
    const [, upload = '', bucket, encoded] =
      /^(\/upload)?\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/.exec(pathname) ?? [];
    const routes = { GET: 'list', 'GET object': 'get', 'DELETE object': 'delete', 'POST/upload': 'insert' } as const;
    const method = routes[`${request.method}${upload}${encoded ? ' object' : ''}` as keyof typeof routes];
    if (!bucket || !method) return refusal(400, 'invalid', `No such method: ${request.method} ${pathname}`);
    const unknown = [...query.keys()].find((key) => !(PARAMETERS[method] as string[]).includes(key));
    if (unknown) return refusal(400, 'invalidParameter', `Unknown parameter ${unknown}`);
    if (request.headers.authorization) return refusal(400, 'invalid', 'A token was sent to an emulator.');
    if (bucket !== bucketName) return refusal(404, 'notFound', 'The specified bucket does not exist.');
    if (method === 'list') return list(query);
    if (method === 'insert') return insert(query, mediaOf(request, body));

    const name = decodeURIComponent(encoded!);
    if (!objects.has(name)) return refusal(404, 'notFound', `No such object: ${bucket}/${name}`);
    if (method === 'get') return [200, query.get('alt') === 'media' ? objects.get(name)!.body : describe(name)];
    objects.delete(name);
    return [204];
  }

  const server = createServer((request, response) => {
    buffer(request).then(
      (sent) => {
        const [status, body] = answer(request, sent);
        response.writeHead(status, { 'content-type': Buffer.isBuffer(body) ? 'text/plain' : 'application/json' });
        response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
      },
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, stop: () => server.close().closeAllConnections() };
}
