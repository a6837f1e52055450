import { randomBytes } from 'node:crypto';
import { conformFields } from '../core/conform.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { Secret, entriesOf, mappingOf, sameValue, UNKNOWN, type Mapping, type Value } from '../core/value.js';
import type { Untyped } from '../plugin/define-resource.js';
import type {
  ApplyRequest,
  Connection,
  PlannedObject,
  Provider,
  ProviderContext,
  RealObject,
  TypeSchema,
} from '../plugin/provider-contract.js';
import type { SandboxStorage } from '../plugin/sandbox.js';
import { toPlugin } from '../providers/typescript/plugin-values.js';
import { differences } from './differences.js';
import type { FaultySandbox, RecordedRequest } from './faulty-sandbox.js';
import { HarnessError, valueOf } from './harness-error.js';

/** Properties as a program would give them. Any part may be `secret(...)`, and in a plan `UNKNOWN`. */
export type Inputs = Readonly<Record<string, unknown>>;

/** An object as state would record it, with secrets in plain. */
export interface TestObject {
  readonly type: string;
  readonly mark: string;
  readonly id: string;
  readonly inputs: Readonly<Record<string, Untyped>>;
  readonly outputs: Readonly<Record<string, Untyped>>;
  /** The same with its secret marks. */
  readonly marked: RealObject;
}

interface Parts {
  readonly provider: Provider;
  readonly config: Mapping;
  readonly context: ProviderContext;
  readonly connection: Connection;
  readonly sandbox: FaultySandbox;
  readonly storage: SandboxStorage;
}

type Step<Request = ApplyRequest> = Request extends unknown
  ? Omit<Request, 'signal' | 'progress' | 'checkpoint'>
  : never;

/** After this many runs that a lost reply spoilt, the faults stop, and the next run has to succeed. */
const STORMY_RUNS = 3;

function valueOfInput(input: unknown): Value {
  if (typeof input !== 'object' || input === null || input === UNKNOWN || input instanceof Secret) {
    return (input ?? null) as Value;
  }
  return Array.isArray(input) ? input.map(valueOfInput) : mappingOfInputs(input as Inputs);
}

export function mappingOfInputs(inputs: Inputs): Mapping {
  const given = entriesOf(inputs).filter(([, value]) => value !== undefined);
  return mappingOf(given.map(([key, value]) => [key, valueOfInput(value)]));
}

export function newMark(): string {
  return randomBytes(12).toString('hex');
}

function testObject(type: string, mark: string, marked: RealObject): TestObject {
  const { id, inputs, outputs } = marked;
  return { type, mark, id: toPlugin(id) as string, inputs: toPlugin(inputs), outputs: toPlugin(outputs), marked };
}

/**
 * Drives one provider as the engine would. Type names are without the provider's prefix. A failure throws a
 * `HarnessError`, save one that an injected lost reply caused: that is settled as the next run would settle it.
 */
export class ProviderHarness {
  readonly provider: Provider;
  /** The engine's own contract, for what the methods below do not reach. */
  readonly connection: Connection;
  readonly sandbox: FaultySandbox;
  readonly storage: SandboxStorage;
  /** What the provider has said that it is waiting for. */
  readonly progress: string[] = [];
  /** What the calls have passed to `warn`. */
  readonly warned: string[] = [];
  readonly #config: Mapping;
  readonly #context: ProviderContext;
  /** By mark, oldest first. */
  readonly #alive = new Map<string, TestObject>();

  /** What each create has saved of its operation, by mark. */
  readonly #operations = new Map<string, string>();

  constructor(parts: Parts) {
    ({ provider: this.provider, connection: this.connection, sandbox: this.sandbox, storage: this.storage } = parts);
    ({ config: this.#config, context: this.#context } = parts);
  }

  /** The sandbox's address, if one was started. */
  get url(): string | undefined {
    return this.sandbox.url;
  }

  /** Every request that the sandbox has had, oldest first. Empty it with `length = 0`. */
  get requests(): RecordedRequest[] {
    return this.sandbox.requests;
  }

  /** The errors and warnings that `drystone validate` would give. */
  async validate(type: string, given: Inputs): Promise<readonly Diagnostic[]> {
    const { value: inputs, problems } = this.#conform(type, given, this.provider.resourceSchema(type));
    if (problems.length > 0) return problems;
    const planner = this.provider.offline(this.#config, this.#context);
    const answer = await planner.plan({ type, address: 'sample', inputs, mark: newMark() });
    return answer.ok ? answer.value.warnings : answer.problems;
  }

  /** Plans a new object, or a change to `prior`. */
  async plan(type: string, given: Inputs, prior?: TestObject, mark = prior?.mark ?? newMark()): Promise<PlannedObject> {
    const inputs = this.#checked(type, given, this.provider.resourceSchema(type));
    return valueOf(await this.connection.plan({ type, address: 'sample', inputs, prior: prior?.marked, mark }));
  }

  /** The same `mark` gives the same generated name, as in a create that is tried again. */
  async create(type: string, given: Inputs, { mark = newMark() }: { mark?: string } = {}): Promise<TestObject> {
    const planned = await this.plan(type, given, undefined, mark);
    return this.#persist(async (last) => {
      const tracked = last?.outcome === 'partial' ? this.#alive.get(mark) : undefined;
      let existing = tracked && (await this.read(tracked));
      if (last && !existing) {
        const found = valueOf(await this.#find(type, planned.inputs, mark));
        if (found.status === 'cannot-tell' && last.outcome === 'uncertain') {
          throw new Error(`The reply to a create of ${type} was lost, and it has no "find" to tell what became of it`);
        }
        if (found.status === 'found') {
          existing = this.#track(testObject(type, mark, found.object));
          if (last.outcome === 'failed') throw new Error(`A create of ${type} that counted as failed made an object`);
          if (found.complete) return existing;
        }
      }
      if (existing && planned.resumable) {
        const resumed = await this.plan(type, given, existing);
        if (resumed.action !== 'replace') {
          return this.#put({ action: 'resume', type, mark, prior: existing.marked, planned: resumed });
        }
      }
      if (existing) await this.delete(existing);
      return this.#put({ action: 'create', type, mark, planned });
    });
  }

  /** Changes an object in place. It throws if the plan is a replacement. */
  async update(object: TestObject, given: Inputs): Promise<TestObject> {
    const { type, mark } = object;
    return this.#persist(async (last) => {
      const prior = last ? await this.read(object) : object;
      if (!prior) throw new Error(`The ${type} vanished during an update`);
      const planned = await this.plan(type, given, prior);
      if (planned.action === 'replace') {
        throw new Error(`The plan for ${type} is a replacement, because of ${JSON.stringify(planned.replaceCauses)}`);
      }
      if (planned.action !== 'none') return this.#put({ action: 'update', type, mark, prior: prior.marked, planned });
      return this.#track(
        testObject(type, mark, { id: prior.marked.id, inputs: planned.inputs, outputs: planned.outputs }),
      );
    });
  }

  /** Makes a new object in the place of an old one, which goes first only if the two cannot coexist. */
  async replace(object: TestObject, given: Inputs): Promise<TestObject> {
    const { type } = object;
    const mark = newMark();
    const planned = await this.plan(type, given, undefined, mark);
    const { inputs } = object.marked;
    const old = valueOf(await this.connection.plan({ type, address: 'sample', inputs, mark: object.mark }));
    const deleteFirst = planned.deleteFirst || (planned.claim !== undefined && sameValue(planned.claim, old.claim));
    if (deleteFirst) await this.delete(object);
    const created = await this.create(type, given, { mark });
    if (!deleteFirst) await this.delete(object);
    return created;
  }

  /** Undefined if it is gone. */
  async read({ type, mark, marked: prior }: TestObject): Promise<TestObject | undefined> {
    const { signal } = this.#context;
    const real = await this.#persist(async () => valueOf(await this.connection.read({ type, prior, mark, signal })));
    return real && testObject(type, mark, real);
  }

  async delete({ type, mark, marked: prior }: TestObject): Promise<void> {
    await this.#persist(() => this.#apply({ action: 'delete', type, mark, prior }));
    this.#alive.delete(mark);
  }

  /** What a create with these inputs and this mark made, as after a crash. Undefined if it made nothing. */
  async find(type: string, given: Inputs, mark: string): Promise<TestObject | undefined> {
    const { inputs } = await this.plan(type, given, undefined, mark);
    const found = await this.#persist(async () => valueOf(await this.#find(type, inputs, mark)));
    if (found.status === 'cannot-tell') throw new Error(`${type} has no "find"`);
    return found.status === 'found' ? testObject(type, mark, found.object) : undefined;
  }

  /** Undefined if there is no such object. The result has a new mark, which the real object does not carry. */
  async import(type: string, id: string, given?: Inputs): Promise<TestObject | undefined> {
    const inputs = given && this.#checked(type, given, this.provider.resourceSchema(type));
    const { signal } = this.#context;
    const real = await this.#persist(async () => valueOf(await this.connection.import({ type, id, inputs, signal })));
    return real && testObject(type, newMark(), real);
  }

  /** The lookup's inputs and outputs in one mapping, with secrets in plain. */
  async lookup(type: string, given: Inputs = {}): Promise<Readonly<Record<string, Untyped>>> {
    const inputs = this.#checked(type, given, this.provider.lookupSchema(type));
    const { signal } = this.#context;
    return toPlugin(await this.#persist(async () => valueOf(await this.connection.lookup({ type, inputs, signal }))));
  }

  /** Deletes all that was made through this harness and is still there, newest first. */
  async deleteAll(): Promise<void> {
    for (const object of [...this.#alive.values()].reverse()) await this.delete(object);
  }

  async close(): Promise<void> {
    await this.connection.close();
    await this.sandbox.close();
  }

  #conform(
    type: string,
    given: Inputs,
    schema: TypeSchema | undefined,
  ): { value: Mapping; problems: readonly Diagnostic[] } {
    if (!schema) throw new Error(`The provider has no type ${type} of that kind`);
    return conformFields(mappingOfInputs(given), schema.inputs, `${this.#context.name}:${type}`);
  }

  #checked(type: string, given: Inputs, schema: TypeSchema | undefined): Mapping {
    const { value, problems } = this.#conform(type, given, schema);
    if (problems.length > 0) throw new HarnessError(problems);
    return value;
  }

  #find(type: string, inputs: Mapping, mark: string): ReturnType<Connection['find']> {
    return this.connection.find({
      type,
      inputs,
      mark,
      operation: this.#operations.get(mark),
      signal: this.#context.signal,
    });
  }

  #track(object: TestObject): TestObject {
    this.#alive.set(object.mark, object);
    return object;
  }

  async #apply(step: Step): Promise<TestObject | undefined> {
    const result = await this.connection.apply({
      ...step,
      signal: this.#context.signal,
      progress: (message) => void this.progress.push(message),
      warn: (message) => void this.warned.push(message),
      operation: this.#operations.get(step.mark),
      checkpoint: (reached) => {
        if (typeof reached !== 'string') this.#operations.set(step.mark, reached.operation);
        return Promise.resolve();
      },
    });
    const real = 'object' in result ? result.object : undefined;
    const object = real && this.#track(testObject(step.type, step.mark, real));
    if (result.outcome !== 'done') throw new HarnessError(result.problems, result.outcome);
    return object;
  }

  async #put(step: Step & { readonly planned: PlannedObject }): Promise<TestObject> {
    const object = await this.#apply(step);
    if (!object) throw new Error(`The ${step.action} of ${step.type} gave no object`);
    const { id, outputs } = step.planned;
    const broken = differences({ id, outputs }, { id: object.marked.id, outputs: object.marked.outputs });
    if (broken.length > 0) throw new Error(`The ${step.action} of ${step.type} broke its plan: ${broken.join('; ')}`);
    return object;
  }

  /** Runs again, as a user would, while lost replies are to blame. `last` is the latest step that went wrong. */
  async #persist<T>(run: (last: HarnessError | undefined) => Promise<T>): Promise<T> {
    const { sandbox } = this;
    const { calm } = sandbox;
    let last: HarnessError | undefined;
    try {
      for (let runs = 1; ; runs++) {
        const lostBefore = sandbox.lostReplies;
        try {
          return await run(last);
        } catch (thrown) {
          const excused = sandbox.lostReplies > lostBefore && runs <= STORMY_RUNS;
          if (!(thrown instanceof HarnessError) || !excused) throw thrown;
          if (thrown.outcome && (thrown.outcome !== 'failed' || !last)) last = thrown;
          sandbox.calm ||= runs === STORMY_RUNS;
        }
      }
    } finally {
      sandbox.calm = calm;
    }
  }
}
