import type { SandboxResponse } from '../../../../src/plugin/index.js';
import type { Exchange } from './exchange.js';

/** Far below Azure's, so that a client that ignores `nextLink` goes wrong early. */
const PAGE_SIZE = 5;

export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function jsonReply(status: number, body: object, headers: Record<string, string> = {}): SandboxResponse {
  return {
    status,
    headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
    body: JSON.stringify(body),
  };
}

export function errorReply({ status, code, message }: Refusal, headers?: Record<string, string>): SandboxResponse {
  return jsonReply(status, { error: { code, message } }, headers);
}

/** One page of a list. `keys` are sorted, and a page goes on after the last key of the one before. */
export function pageReply(
  { request }: Exchange,
  keys: readonly string[],
  show: (key: string) => object,
): SandboxResponse {
  const after = Buffer.from(request.url.searchParams.get('$skipToken') ?? '', 'base64url').toString();
  const rest = keys.filter((key) => key > after);
  const page = rest.slice(0, PAGE_SIZE);
  const value = page.map(show);
  if (page.length === rest.length) return jsonReply(200, { value });
  const version = request.url.searchParams.get('api-version');
  const token = Buffer.from(page.at(-1) ?? '').toString('base64url');
  const { origin, pathname } = request.url;
  return jsonReply(200, { value, nextLink: `${origin}${pathname}?api-version=${version}&$skipToken=${token}` });
}
