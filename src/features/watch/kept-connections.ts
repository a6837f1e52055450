import type { ProjectFiles } from '../../core/files.js';
import { identical } from '../../core/value.js';
import type { PluginLoader } from '../../plugin/plugin-loader.js';
import type { Answer, Connection } from '../../plugin/provider-contract.js';
import type { StackHandle } from '../../project/workspace.js';
import type { EngineOptions } from '../../project/with-engine.js';
import { KeptConnection, type ConnectionSetting } from './kept-connection.js';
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

/** A connection outlives this many good plans without use. */
const CONNECTION_LIFE = 3;

const STOPPED: Answer<never> = { ok: false, problems: [{ code: 'interrupted', message: 'stopped while connecting' }] };

/** The connections of previews, kept from one to the next. */
export class KeptConnections {
  readonly #kept = new Set<KeptConnection>();
  readonly #closing = new Set<Promise<unknown>>();

  /** A loader whose providers connect through this. */
  loaderFor(loader: PluginLoader, preview: PreviewSetting): PluginLoader {
    return wrapProviders(loader, (provider, source) =>
      overriding(provider, {
        // A kept connection has its own emulator, so the plan need not start one.
        sandbox: provider.sandbox && 'not-needed',
        connect: (config, { name, files }) => this.#connect({ provider, source, name, config }, { ...preview, files }),
      }),
    );
  }

  /** Counts a good plan. */
  age(): void {
    for (const kept of this.#kept) {
      kept.age();
      if (kept.idle > CONNECTION_LIFE) this.#drop(kept);
    }
  }

  async clear(): Promise<void> {
    for (const kept of this.#kept) this.#drop(kept);
    await Promise.all(this.#closing);
  }

  async #connect(setting: ConnectionSetting, preview: PreviewSetting): Promise<Answer<Connection>> {
    const { handle, files, engine, signal } = preview;
    if (signal.aborted) return STOPPED;
    const fits = ({ setting: { provider, name, config } }: KeptConnection): boolean =>
      provider === setting.provider && name === setting.name && identical(config, setting.config);
    const kept = [...this.#kept].find(fits) ?? this.#open(new KeptConnection(setting, handle, files, engine()));
    kept.use(files);
    return unlessAborted(kept.answer, signal, STOPPED);
  }

  #open(kept: KeptConnection): KeptConnection {
    this.#kept.add(kept);
    const drop = (): void => this.#drop(kept);
    kept.answer.then(({ ok }) => ok || drop(), drop);
    return kept;
  }

  #drop(kept: KeptConnection): void {
    if (!this.#kept.delete(kept)) return;
    const closing: Promise<unknown> = Promise.allSettled([kept.close()]).then(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
