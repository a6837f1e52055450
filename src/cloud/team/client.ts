/** Calls a team server. A token goes only to the server that it is for, and no redirect is followed. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, error, Failure, messageOf } from '../../core/diagnostic.js';
import type { Environment } from '../../core/environment.js';
import { proxiedFetch } from '../proxy.js';
import { isTransient } from '../token-cache.js';
import { parseServerUrl, type Login } from './address.js';
import { savedToken } from './logins.js';
import { PROOF_ID_LENGTH, PROOF_URL, proofOf, tokenHash } from './proof.js';
import type { Refused } from './protocol.js';

const TIMEOUT_MS = 60_000;
const TRIES = 7;
/** About half a minute, so that a job outlasts a restart of its server. */
export const JOB_TRIES = 21;
const LONGEST_PAUSE_MS = 2000;

/** A request that failed. `status` is 0 if nothing answered, and `code` is the server's own. */
export class ServerError extends Failure {
  readonly status: number;
  readonly code: string;

  constructor(status: number, { code, message, hint }: Refused['error']) {
    const own = ({ 401: 'no-credentials', 403: 'permission-denied' } as const)[status];
    super(error(own ?? (isTransient(status) ? 'server-unavailable' : 'server-refused'), message, { hint }));
    this.status = status;
    this.code = code;
  }
}

export interface RequestOptions {
  /** Takes the place of the limit of one minute. */
  readonly signal?: AbortSignal | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

/** Each method tries once, and throws a `ServerError` unless the server answers with success. */
export interface TeamClient {
  /** Gives the answer's JSON. */
  call<T>(this: void, method: string, path: string, body?: unknown, options?: RequestOptions): Promise<T>;
  /** For an answer that is a stream or a file. A body of bytes is sent as it is, and any other as JSON. */
  send(this: void, method: string, path: string, body?: unknown, options?: RequestOptions): Promise<Response>;
}

function unreachable(origin: string, thrown: unknown): ServerError {
  const cause = codeOf((thrown as Error).cause) ?? messageOf((thrown as Error).cause ?? thrown);
  const hint = 'Check the address and the network connection, then run the command again.';
  return new ServerError(0, { code: 'unreachable', message: `the server ${origin} does not answer (${cause})`, hint });
}

function strangeAnswer(origin: string, status: number): ServerError {
  const message = `${origin} did not answer as a Drystone server does (status ${status})`;
  return new ServerError(status, {
    code: 'not-a-server',
    message,
    hint: 'Check the address, and that the server is running.',
  });
}

function clientWith(origin: string, env: Environment, tokenOf: () => Promise<string | undefined>): TeamClient {
  const send: TeamClient['send'] = async (method, path, body, { signal, headers } = {}) => {
    const token = await tokenOf();
    const isJson = body !== undefined && !(body instanceof Uint8Array);
    const request: RequestInit = {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(isJson && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: isJson ? JSON.stringify(body) : (body as RequestInit['body']),
      redirect: 'manual',
      signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
    };
    const response = await proxiedFetch(origin + path, request, env).catch((thrown: unknown) => {
      throw unreachable(origin, thrown);
    });
    if (response.ok) return response;
    const { error: refusal } = ((await response.json().catch(() => undefined)) ?? {}) as Partial<Refused>;
    const isRefusal = typeof refusal?.message === 'string' && typeof (refusal.hint ?? '') === 'string';
    throw isRefusal ? new ServerError(response.status, refusal) : strangeAnswer(origin, response.status);
  };
  return {
    send,
    async call<T>(...request: Parameters<TeamClient['send']>) {
      const response = await send(...request);
      return (await response.json().catch((thrown: unknown) => {
        throw thrown instanceof SyntaxError ? strangeAnswer(origin, response.status) : unreachable(origin, thrown);
      })) as T;
    },
  };
}

/** Throws unless it is an address that a token can safely be sent to. */
export function serverOrigin(url: string): string {
  const origin = parseServerUrl(url)?.origin;
  if (origin) return origin;
  const hint = 'Write it like https://HOST. Only a server on this computer may use http://.';
  throw new Failure(error('invalid-value', 'the address of the server cannot be used', { hint }));
}

function checkToken(token: string): string {
  if (/^[!-~]+$/.test(token.trim())) return token.trim();
  const message = 'the token holds a space or a character that no token has';
  throw new Failure(error('no-credentials', message, { hint: 'Copy it again, with nothing around it.' }));
}

/** For a token that was given together with its server's address. Without one, it calls only public routes. */
export function clientWithToken(url: string, token: string | undefined, env: Environment): TeamClient {
  return clientWith(serverOrigin(url), env, async () => token && checkToken(token));
}

/** Has the server at `url` prove that it issued the token, and that `origin` is its own address. */
async function requireProof(url: string, origin: string, token: string, name: string, env: Environment): Promise<void> {
  const hash = tokenHash(checkToken(token));
  const challenge = { id: hash.slice(0, PROOF_ID_LENGTH), origin, nonce: randomBytes(16).toString('hex') };
  const answer = await clientWithToken(url, undefined, env).call<{ proof?: string } | null>(
    'POST',
    PROOF_URL,
    challenge,
  );
  if (answer?.proof === proofOf(hash, challenge)) return;
  const message = `${origin} does not know ${name}, so it was not sent there`;
  const instead = ` To use a login instead, unset DRYSTONE_TOKEN and run: drystone login ${origin}`;
  const hint = `The token has expired, was revoked, or is for another server. Check the address.${token === env.DRYSTONE_TOKEN ? instead : ''}`;
  throw new ServerError(401, { code: 'not-signed-in', message, hint });
}

/**
 * For an address that may come from a project's files. It uses a job's login or the token from a provider's settings,
 * else `DRYSTONE_TOKEN`, else the saved login for that address.
 */
export function teamClient(url: string, env: Environment, own?: Login | string): TeamClient {
  const origin = serverOrigin(url);
  const [login, setting] = typeof own === 'string' ? [undefined, own] : [own];
  const target = login ? serverOrigin(login.url) : origin;
  async function findToken(): Promise<string> {
    const given = login?.token ?? setting ?? env.DRYSTONE_TOKEN;
    if (given && (!login || target !== origin)) {
      const name = login
        ? "this job's token"
        : `the token in ${setting ? "the provider's settings" : 'DRYSTONE_TOKEN'}`;
      await requireProof(target, origin, given, name, env);
    }
    const token = given || savedToken(env, origin);
    if (token) return checkToken(token);
    const hint = `Run: drystone login ${origin}\nIn a script, put a token into DRYSTONE_TOKEN.`;
    throw new ServerError(401, { code: 'not-signed-in', message: `you are not signed in to ${origin}`, hint });
  }
  let found: Promise<string> | undefined;
  const forget = (thrown: unknown): never => {
    found = undefined;
    throw thrown;
  };
  return clientWith(target, env, () => (found ??= findToken().catch(forget)));
}

/** Tries again for some seconds while the server is away or busy. The request must be safe to repeat. */
export async function retrying<T>(request: () => Promise<T>, most = TRIES): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (thrown) {
      if (!(thrown instanceof ServerError && isTransient(thrown.status)) || tries === most) throw thrown;
      await sleep(Math.min(25 * 2 ** tries, LONGEST_PAUSE_MS) * (0.5 + Math.random()));
    }
  }
}
