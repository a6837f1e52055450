import type { Json, JsonObject, SandboxRequest, SandboxStorage } from '../../../../src/plugin/index.js';

export interface Exchange {
  readonly request: SandboxRequest;
  readonly query: URLSearchParams;
  readonly storage: SandboxStorage;
}

export interface Route {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Each `*` matches one step, which `handle` gets decoded. */
  readonly path: string;
  readonly query?: readonly string[];
  /** Undefined for a reply with no content. */
  readonly handle: (exchange: Exchange, ...names: string[]) => Json | undefined;
}

export class Refusal extends Error {
  readonly status: number;
  readonly reason: string;

  constructor(status: number, reason: string, message: string) {
    super(message);
    this.status = status;
    this.reason = reason;
  }
}

export function invalid(message: string): Refusal {
  return new Refusal(400, 'invalid', message);
}

export function required(what: string): Refusal {
  return new Refusal(400, 'required', `Required parameter is missing: ${what}`);
}

/** Milliseconds since 1970 that never repeat, so that they can tell versions and recreated objects apart. */
export function tick(storage: SandboxStorage): number {
  const now = Math.max(Date.now(), Number(storage.get('clock') ?? 0) + 1);
  storage.set('clock', now);
  return now;
}

export function etagOf(version: number | string): string {
  return Buffer.from(String(version)).toString('base64');
}

/** Google may send fewer items than were asked for. Small pages make every client follow the tokens. */
const PAGE_SIZE = 50;

/** One page of sorted keys, as `field`. Like Google, it leaves an empty list out. */
export function pageOf(
  { query }: Exchange,
  keys: readonly string[],
  field: string,
  item: (key: string) => Json,
): JsonObject {
  const asked = query.get('maxResults') ?? '0';
  if (!/^\d+$/.test(asked)) throw invalid(`Invalid value for maxResults: ${asked}`);
  const token = query.get('pageToken');
  const after = token ? Buffer.from(token, 'base64url').toString() : '>';
  if (!after.startsWith('>')) throw invalid('Invalid page token.');

  const rest = keys.filter((key) => `>${key}` > after);
  const page = rest.slice(0, Math.min(Number(asked) || PAGE_SIZE, PAGE_SIZE));
  return {
    ...(page.length > 0 ? { [field]: page.map(item) } : {}),
    ...(page.length < rest.length ? { nextPageToken: Buffer.from(`>${page.at(-1)}`).toString('base64url') } : {}),
  };
}
