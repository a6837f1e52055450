import type { Address } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { MultiMap } from '../../core/multi-map.js';
import { copyMarks } from '../../core/redaction.js';
import { limiter, type Limiter } from '../../core/scheduler.js';
import { identical, sameValue } from '../../core/value.js';
import type { Problems } from '../../plugin/provider-contract.js';
import type { CreateIntent, Entry, ObjectKey, State, StateObject } from '../../state/records.js';
import { Reducer } from '../../state/reducer.js';
import type { EngineContext } from '../context.js';
import { lookForCreate, recordCreated } from '../recovery.js';
import { markNewText, markResult } from '../secret-marks.js';
import type { Connected, Instance } from './instances.js';
import type { Drift } from './plan.js';
import type { Reach } from './reach.js';

type Subject = StateObject | CreateIntent;

/**
 * Brings a private copy of state up to date with the real world: it settles open intents, and refreshes. Each
 * provider's objects are queued for reading as soon as it can be reached, whether or not the graph has got to them.
 */
export class Observer {
  /** With the findings applied. */
  readonly state: Reducer;
  readonly findings: Entry[] = [];
  readonly drift: Drift[] = [];
  readonly failures: { readonly address: Address; readonly problems: Problems }[] = [];
  /** Creates of which nothing was found, and those that the provider cannot look for. */
  readonly absent = new Map<ObjectKey, CreateIntent>();
  readonly blocked = new Map<ObjectKey, CreateIntent>();
  /** Whatever else calls a provider while planning shares this with the reads. */
  readonly limit: Limiter;
  readonly #context: EngineContext;
  readonly #reach: Reach;
  readonly #refresh: boolean;
  readonly #byAddress = new MultiMap<Address, Subject>();
  readonly #byProvider = new MultiMap<string, Subject>();
  readonly #started = new Set<string>();
  readonly #observed = new Map<ObjectKey, Promise<boolean>>();

  constructor(context: EngineContext, state: State, reach: Reach, refresh: boolean) {
    this.#context = context;
    this.#reach = reach;
    this.#refresh = refresh;
    this.limit = limiter(context.parallel);
    this.state = new Reducer(state);
    for (const subject of [...state.objects, ...state.intents.filter((intent) => intent.action === 'create')]) {
      this.#byAddress.add(subject.address, subject);
      this.#byProvider.add(subject.provider, subject);
    }
  }

  /** What state had at an address before this run. */
  recordedAt(address: Address): ReadonlySet<Subject> {
    return this.#byAddress.get(address);
  }

  /** Starts on the objects that were made through an instance of this name. */
  begin(instance: Instance): void {
    for (const { key, name } of this.state.providers()) if (name === instance.node.name) this.#start(key, [instance]);
  }

  /** Waits for all that is at an address. False if some of it could not be read. */
  async at(address: Address, instance: Instance): Promise<boolean> {
    let whole = true;
    for (const { key, provider } of this.#byAddress.get(address)) {
      this.#start(provider, [instance]);
      whole = (await this.#observed.get(key)) === true && whole;
    }
    return whole;
  }

  async finish(instances: readonly Instance[]): Promise<void> {
    for (const { key } of this.state.providers()) this.#start(key, instances);
    await Promise.all(this.#observed.values());
  }

  /** A provider that cannot say where it points, and has lost all of several objects, is likely pointing elsewhere. */
  suspectLosses(): Diagnostic[] {
    const gone = new Set(this.drift.flatMap(({ before, after }) => (after ? [] : before.key)));
    return [...this.state.providers()].flatMap(({ key, name, place }) => {
      const objects = [...this.#byProvider.get(key)].filter((subject) => !('action' in subject));
      if (place || objects.length < 2 || !objects.every((object) => gone.has(object.key))) return [];
      return error('all-vanished', `all ${objects.length} resources of the provider ${name} seem to be gone`, {
        hint: 'Check that its settings and credentials point at the right place. If they really are gone, run: drystone refresh',
      });
    });
  }

  #start(provider: string, candidates: readonly Instance[]): void {
    if (this.#started.has(provider)) return;
    this.#started.add(provider);
    const reached = this.#reach.record(this.state.provider(provider), candidates);
    for (const subject of this.#byProvider.get(provider)) {
      const observed = reached.then((connected) => connected !== undefined && this.#observe(subject, connected));
      // It is awaited later, which is when a bug in it should surface.
      observed.catch(() => undefined);
      this.#observed.set(subject.key, observed);
    }
  }

  #observe(subject: Subject, connected: Connected): Promise<boolean> | boolean {
    if (!('action' in subject) && !this.#refresh && !this.state.intent(subject.key)) return true;
    return this.limit(async () => {
      if (this.#context.signal.aborted) return false;
      const problems = await ('action' in subject ? this.#settle(subject, connected) : this.#read(subject, connected));
      if (problems) this.failures.push({ address: subject.address, problems });
      return !problems;
    });
  }

  #record(entry: Entry): void {
    if (entry.kind === 'put')
      this.#context.redactor.learn([entry.object.id, entry.object.inputs, entry.object.outputs]);
    this.state.apply(entry);
    this.findings.push(entry);
  }

  async #settle(intent: CreateIntent, { connection }: Connected): Promise<Problems | undefined> {
    const answer = await lookForCreate(intent, connection, this.#context.signal);
    if (!answer.ok) return answer.problems;
    const found = answer.value;
    if (found.status === 'found') this.#record(recordCreated(this.state, intent, found.object, found));
    else (found.status === 'absent' ? this.absent : this.blocked).set(intent.key, intent);
    return undefined;
  }

  async #read(before: StateObject, { connection, binding }: Connected): Promise<Problems | undefined> {
    const { key, providerType: type, secretOutputs } = before;
    const { signal, redactor } = this.#context;
    const answer = await connection.read({ type, prior: before, mark: key, signal });
    if (!answer.ok) return answer.problems;

    const intent = this.state.intent(key);
    // A recovered replacement may have retired it while it was being read.
    const latest = this.state.object(key) ?? before;
    if (!answer.value) {
      this.#record({ kind: 'remove', key });
      if (intent?.action !== 'delete') this.drift.push({ before, after: undefined });
      return undefined;
    }

    const tried = intent?.action === 'update' ? intent : undefined;
    const sent = copyMarks(before.inputs, tried?.inputs);
    const real = markResult(answer.value, { inputs: sent, config: binding.config, prior: before, secretOutputs });
    const inputs = markNewText(copyMarks(real.inputs, tried?.inputs), before.inputs, redactor);
    const outputs = markNewText(real.outputs, before.outputs, redactor);
    const same = identical(
      [real.id, inputs, outputs, real.private ?? null],
      [before.id, before.inputs, before.outputs, before.private ?? null],
    );
    if (same && !intent) return undefined;

    // An update that may have happened leaves the object using what it used before, what it was to use, or both.
    const dependencies = [...new Set([...latest.dependencies, ...(tried?.dependencies ?? [])])];
    const after = { ...latest, id: real.id, inputs, outputs, private: real.private, dependencies };
    this.#record({ kind: 'put', object: after });
    const drifted = !sameValue([before.inputs, before.outputs], [inputs, outputs]);
    if (drifted && !intent && !before.incomplete) this.drift.push({ before, after });
    return undefined;
  }
}
