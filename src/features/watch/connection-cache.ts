import type { ProjectFiles } from '../../core/files.js';
import { identical } from '../../core/value.js';
import type { PluginLoader } from '../../plugin/plugin-loader.js';
import type { Answer, Connection } from '../../plugin/provider-contract.js';
import type { StackHandle } from '../../project/workspace.js';
import type { EngineOptions } from '../../project/with-engine.js';
import { CachedConnection, type ConnectionSetting } from './cached-connection.js';
import { overriding } from '../../project/plugins/overriding.js';
import { unlessAborted } from './unless-aborted.js';
import { wrapProviders } from '../../project/plugins/wrap-providers.js';

export interface PreviewSetting {
  readonly handle: StackHandle;
  readonly files: ProjectFiles;
  /** Known only once the program has been read, which is before anything connects. */
  readonly engine: () => EngineOptions;
  readonly signal: AbortSignal;
}

/** A connection is closed when it has not been used for more than this many successful plans. */
const MAX_IDLE_PLANS = 3;

const STOPPED: Answer<never> = { ok: false, problems: [{ code: 'interrupted', message: 'stopped while connecting' }] };

/** Keeps providers' connections open from one preview to the next. */
export class ConnectionCache {
  readonly #connections = new Set<CachedConnection>();
  readonly #closing = new Set<Promise<unknown>>();

  /** A loader whose providers connect through this cache. */
  loaderFor(loader: PluginLoader, preview: PreviewSetting): PluginLoader {
    return wrapProviders(loader, (provider, source) =>
      overriding(provider, {
        // A cached connection has its own emulator, so the plan need not start one.
        sandbox: provider.sandbox && 'not-needed',
        connect: (config, { name, files, simulation }) =>
          this.#connect({ provider, source, name, config, simulated: simulation && true }, { ...preview, files }),
      }),
    );
  }

  /** Call after each successful plan, to close what has gone unused. */
  age(): void {
    for (const cached of this.#connections) {
      cached.age();
      if (cached.idle > MAX_IDLE_PLANS) this.#drop(cached);
    }
  }

  async clear(): Promise<void> {
    for (const cached of this.#connections) this.#drop(cached);
    await Promise.all(this.#closing);
  }

  async #connect(setting: ConnectionSetting, preview: PreviewSetting): Promise<Answer<Connection>> {
    const { handle, files, engine, signal } = preview;
    if (signal.aborted) return STOPPED;
    const fits = ({ setting: { provider, name, config, simulated } }: CachedConnection): boolean =>
      provider === setting.provider &&
      name === setting.name &&
      simulated === setting.simulated &&
      identical(config, setting.config);
    const cached =
      [...this.#connections].find(fits) ?? this.#open(new CachedConnection(setting, handle, files, engine()));
    cached.use(files);
    return unlessAborted(cached.answer, signal, STOPPED);
  }

  #open(cached: CachedConnection): CachedConnection {
    this.#connections.add(cached);
    const drop = (): void => this.#drop(cached);
    cached.answer.then(({ ok }) => ok || drop(), drop);
    return cached;
  }

  #drop(cached: CachedConnection): void {
    if (!this.#connections.delete(cached)) return;
    const closing: Promise<unknown> = Promise.allSettled([cached.close()]).then(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
