/** Lets a live program run, and ends its processes with the operation that they serve. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../core/environment.js';
import type { ProjectFiles } from '../core/files.js';
import type { Redactor } from '../core/redaction.js';
import type { ProgramHost } from '../evaluator/index.js';
import { BEFORE_PLUGIN, type RunHost } from '../report/run-host.js';
import { followPluginFiles } from './plugins/follow-plugin-files.js';
import { ensureDataFolder } from './project-folder.js';

interface Handle {
  readonly env: Environment;
  readonly host: RunHost;
  readonly login?: object | undefined;
}

interface Operation {
  readonly signal: AbortSignal;
  readonly variables: () => Promise<Environment>;
}

export class ProgramProcesses implements ProgramHost {
  readonly env: Environment;
  readonly installs: boolean;
  readonly redactor: Redactor;
  readonly print: (text: string) => void;
  readonly #host: RunHost;
  readonly #files: ProjectFiles;
  #operation: Operation | undefined;

  constructor({ env, host, login }: Handle, files: ProjectFiles, redactor: Redactor, print: (text: string) => void) {
    this.env = env;
    this.installs = login !== undefined;
    this.redactor = redactor;
    this.print = print;
    this.#host = host;
    this.#files = files;
  }

  /** Starts an operation. The result ends it. */
  allow(signal: AbortSignal, variables: Operation['variables']): () => void {
    const [outer, ending] = [this.#operation, new AbortController()];
    this.#operation = { signal: AbortSignal.any([signal, ending.signal]), variables };
    return () => {
      ending.abort();
      this.#operation = outer;
    };
  }

  async beforeCode(): Promise<void> {
    await this.#host[BEFORE_PLUGIN]?.();
  }

  async variables(): Promise<Environment> {
    return (await this.#operation?.variables()) ?? {};
  }

  followImports(file: string): void {
    followPluginFiles(file, this.#files.dir, (path) => {
      try {
        return this.#files.read(path);
      } catch {
        // Most of the files that an import might mean do not exist.
        return undefined;
      }
    });
  }

  buildFolder(): string {
    ensureDataFolder(this.#files.dir);
    const folder = join(this.#files.dir, '.drystone', '.build');
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  onEnd(stop: () => void): () => void {
    const signal = this.#operation?.signal;
    if (signal?.aborted) queueMicrotask(stop);
    signal?.addEventListener('abort', stop);
    return () => signal?.removeEventListener('abort', stop);
  }
}
