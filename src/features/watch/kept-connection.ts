import { setMaxListeners } from 'node:events';
import type { ProjectFiles } from '../../core/files.js';
import type { Mapping, Value } from '../../core/value.js';
import type { InstanceName } from '../../engine/index.js';
import type { Answer, Connection, PlanRequest, Provider } from '../../plugin/provider-contract.js';
import { Workspace, type StackHandle } from '../../project/workspace.js';
import { providerHost, type EngineOptions, type OpenProviderHost } from '../../project/with-engine.js';
import { KeptAnswers, type Asked } from './kept-answers.js';
import { overriding } from '../../project/plugins/overriding.js';
import { mapAnswer } from '../../project/plugins/wrap-providers.js';

export interface ConnectionSetting extends InstanceName {
  readonly provider: Provider;
  readonly config: Mapping;
}

/** What comes from the real world is kept for long enough that undoing an edit asks nothing again. */
const ofWorld = (key: string, question: Value = null): Asked => ({ key, question, life: 20 });

function ofPlan({ type, address, inputs, prior, mark, generatedName, markObjects = false }: PlanRequest): Asked {
  const before = prior ? [prior.id, prior.inputs, prior.outputs, prior.private ?? null] : null;
  return { key: address, question: [type, mark, generatedName ?? null, markObjects, inputs, before], life: 1 };
}

function remembering(real: Connection, answers: KeptAnswers): Connection {
  return overriding(real, {
    plan: (request) => answers.ask(ofPlan(request), () => real.plan(request)),
    // A mark stands for all that state has on the object, since no connection is kept past a change of state.
    read: (request) => answers.ask(ofWorld(`read ${request.mark}`), () => real.read(request)),
    find: (request) => answers.ask(ofWorld(`find ${request.mark}`), () => real.find(request)),
    import: (request) =>
      answers.ask(ofWorld(`import ${request.type} ${request.id}`, request.inputs), () => real.import(request)),
    lookup: (request) =>
      answers.ask(ofWorld(`lookup ${request.type} ${JSON.stringify(request.inputs)}`, request.inputs), () =>
        real.lookup(request),
      ),
    ...(real.findExisting && {
      findExisting: async (request) => {
        const asked = ofWorld(`existing ${request.type}`, request.planned.inputs);
        const answer = await answers.ask(asked, async () => ({ ok: true, value: await real.findExisting?.(request) }));
        return answer.ok ? answer.value : undefined;
      },
    }),
    inherited: (request) =>
      answers.ask(
        ofWorld(`inherited ${request.type}`, [request.inputs, request.parent ?? null]),
        async () => (await real.inherited?.(request)) ?? { ok: true, value: [] },
      ),
    close: () => Promise.resolve(),
  });
}

/** A connection that serves one preview after another, with its own emulator in a sandbox. */
export class KeptConnection {
  readonly setting: ConnectionSetting;
  readonly answer: Promise<Answer<Connection>>;
  /** How many good plans have ended since one began to use it. */
  idle = 0;
  readonly #real: Promise<Answer<Connection>>;
  readonly #answers: KeptAnswers;
  readonly #host: OpenProviderHost;
  readonly #stop = new AbortController();

  constructor(setting: ConnectionSetting, handle: StackHandle, files: ProjectFiles, options: EngineOptions) {
    const { provider, config } = setting;
    this.setting = setting;
    this.#answers = new KeptAnswers(files);
    setMaxListeners(0, this.#stop.signal);
    this.#host = providerHost(new Workspace(handle, { files: this.#answers.files }), options, this.#stop.signal);
    this.#real = this.#host.context(setting, provider, true).then((context) => provider.connect(config, context));
    this.answer = this.#real.then((answer) => mapAnswer(answer, (real) => remembering(real, this.#answers)));
  }

  /** From now on, its provider reads these files. */
  use(files: ProjectFiles): void {
    this.#answers.current = files;
    this.idle = 0;
  }

  /** Counts a good plan. */
  age(): void {
    this.idle++;
    this.#answers.age();
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled([this.#real.then((answer) => (answer.ok ? answer.value.close() : undefined))]);
    await this.#host.close();
  }
}
