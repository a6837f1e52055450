import { setMaxListeners } from 'node:events';
import type { ProjectFiles } from '../../core/files.js';
import { MultiMap } from '../../core/multi-map.js';
import { identical, type Mapping, type Value } from '../../core/value.js';
import type { Instance } from '../../engine/connections.js';
import type { Answer, Connection, Provider } from '../../plugin/provider-contract.js';
import { Session, type StackHandle } from '../session.js';
import { providerHost, type EngineOptions, type OpenProviderHost } from '../with-engine.js';
import { overriding } from './overriding.js';
import { contentOf, sameContent, type Content } from './sighting.js';
import { mapAnswer } from './wrap-providers.js';

export interface ConnectionSetting extends Instance {
  readonly provider: Provider;
  readonly config: Mapping;
}

/** What a call learnt from the project's files. Its answer holds only while they say the same. */
type FilesRead = Map<string, Content>;

interface Remembered {
  readonly question: Value;
  readonly answer: Answer<unknown>;
  readonly read: FilesRead;
  lastUsed: number;
}

/** An answer outlives this many good plans without use, so that undoing an edit asks nothing again. */
const ANSWER_LIFE = 20;

/** A connection for previews, which asks the real world each question once. A failure is asked again. */
export class KeptConnection {
  readonly setting: ConnectionSetting;
  readonly answer: Promise<Answer<Connection>>;
  /** How many good plans there have been since one used it. */
  idle = 0;
  readonly #host: OpenProviderHost;
  readonly #stop = new AbortController();
  readonly #remembered = new MultiMap<string, Remembered>();
  readonly #all = new Map<Remembered, string>();
  readonly #running = new Set<FilesRead>();
  #files: ProjectFiles;
  #inPlanningHook = false;
  #plans = 0;

  constructor(setting: ConnectionSetting, handle: StackHandle, files: ProjectFiles, options: EngineOptions) {
    this.setting = setting;
    this.#files = files;
    setMaxListeners(0, this.#stop.signal);
    const current: ProjectFiles = {
      dir: files.dir,
      read: (path, maxBytes) => this.#read(path, maxBytes),
      glob: (pattern) => this.#files.glob(pattern),
    };
    this.#host = providerHost(new Session(handle, { files: current }), options, this.#stop.signal);
    this.answer = this.#connect();
  }

  /** From now on, its provider reads these files. */
  use(files: ProjectFiles): void {
    this.#files = files;
    this.idle = 0;
  }

  /** Counts a good plan, and lets go of the answers that have long been out of use. */
  age(): void {
    this.idle++;
    this.#plans++;
    for (const [one, key] of this.#all) if (this.#plans - one.lastUsed > ANSWER_LIFE) this.#forget(key, one);
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled([this.answer.then((answer) => (answer.ok ? answer.value.close() : undefined))]);
    await this.#host.close();
  }

  async #connect(): Promise<Answer<Connection>> {
    const { provider, config } = this.setting;
    const context = await this.#host.context(this.setting, provider, true);
    return mapAnswer(await provider.connect(config, context), (connection) => this.#remembering(connection));
  }

  #remembering(real: Connection): Connection {
    return overriding(real, {
      plan: (request) => {
        this.#inPlanningHook = true;
        try {
          return real.plan(request);
        } finally {
          this.#inPlanningHook = false;
        }
      },
      // A mark stands for all that state has on the object, since no connection is kept past a change of state.
      read: (request) => this.#ask(`read ${request.mark}`, null, () => real.read(request)),
      find: (request) => this.#ask(`find ${request.mark}`, null, () => real.find(request)),
      import: (request) =>
        this.#ask(`import ${request.type} ${request.id}`, request.inputs ?? null, () => real.import(request)),
      lookup: (request) =>
        this.#ask(`lookup ${request.type} ${JSON.stringify(request.inputs)}`, request.inputs, () =>
          real.lookup(request),
        ),
      close: () => Promise.resolve(),
    });
  }

  async #ask<T>(key: string, question: Value, call: () => Promise<Answer<T>>): Promise<Answer<T>> {
    for (const one of this.#remembered.get(key)) {
      if (!identical(one.question, question)) continue;
      if ([...one.read].every(([path, content]) => sameContent(content, this.#contentOf(path)))) {
        one.lastUsed = this.#plans;
        return one.answer as Answer<T>;
      }
      this.#forget(key, one);
    }
    const read: FilesRead = new Map();
    this.#running.add(read);
    const answer = await call().finally(() => this.#running.delete(read));
    if (!answer.ok) return answer;
    const one = { question, answer, read, lastUsed: this.#plans };
    this.#remembered.add(key, one);
    this.#all.set(one, key);
    return answer;
  }

  #forget(key: string, one: Remembered): void {
    this.#remembered.delete(key, one);
    this.#all.delete(one);
  }

  #contentOf(path: string, maxBytes?: number): Content {
    return contentOf(() => this.#files.read(path, maxBytes));
  }

  /** There is no telling which of the running calls is reading, so the file counts for them all. */
  #read(path: string, maxBytes: number | undefined): Uint8Array {
    if (!this.#inPlanningHook) for (const read of this.#running) read.set(path, this.#contentOf(path, maxBytes));
    return this.#files.read(path, maxBytes);
  }
}
