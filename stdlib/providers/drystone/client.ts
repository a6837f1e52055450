/** The connection to a team server. It never has a job's token, which is no part of a provider's context. */
import { retrying, ServerError, serverOrigin, teamClient } from '../../../src/cloud/team/client.js';
import { isTransient } from '../../../src/cloud/token-cache.js';
import { ProviderError, type ConnectContext, type Connected } from '../../../src/plugin/index.js';

export interface Settings {
  readonly url: string;
  readonly token?: string | undefined;
}

export interface Client {
  /** Undefined only if the server says that there is no such thing. */
  get<T>(path: string): Promise<T | undefined>;
  /** It tries once, since the request may have taken effect without an answer. */
  change<T>(method: string, path: string, body?: object): Promise<T>;
  /** It succeeds if there is no such thing. */
  delete(path: string): Promise<void>;
}

const CODES = { 400: 'invalid-value', 401: 'no-credentials', 403: 'permission-denied', 404: 'not-found' } as const;

function fail(thrown: unknown): never {
  if (!(thrown instanceof ServerError)) throw thrown;
  const { status, diagnostics } = thrown;
  const { message, hint } = diagnostics[0] ?? { message: thrown.message };
  const uncertain = isTransient(status) || thrown.code === 'not-a-server' || status >= 500;
  throw new ProviderError(message, { code: CODES[status as keyof typeof CODES], hint, uncertain, cause: thrown });
}

const unlessMissing = (thrown: unknown): undefined =>
  thrown instanceof ServerError && thrown.code === 'not-found' ? undefined : fail(thrown);

export async function connect({ config, env }: ConnectContext<Settings>): Promise<Connected<Client>> {
  const { call } = teamClient(config.url, env, config.token);
  const { name } = await retrying(() => call<{ name: string }>('GET', '/api/me'));
  const client: Client = {
    get: <T>(path: string) => retrying(() => call<T>('GET', path)).catch(unlessMissing),
    change: <T>(method: string, path: string, body?: object) => call<T>(method, path, body).catch(fail),
    async delete(path) {
      await retrying(() => call('DELETE', path)).catch(unlessMissing);
    },
  };
  return { client, place: { server: serverOrigin(config.url) }, identity: name };
}
