/**
 * A connection that reaches no service. The provider's rehearsal plans each change and invents its result, and the
 * objects are kept in the sandbox's storage, from where they are read, found, imported and looked up.
 */
import { conform } from '../../core/conform.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { valueAt } from '../../core/path.js';
import { secretTexts } from '../../core/redaction.js';
import {
  containsUnknown,
  display,
  entriesOf,
  fieldOf,
  isList,
  isMapping,
  keysOf,
  mappingOf,
  reveal,
  sameValue,
  secret,
  UNKNOWN,
  withFields,
} from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';
import type {
  Answer,
  ApplyRequest,
  ApplyResult,
  Connection,
  Existing,
  FindRequest,
  Found,
  LookupRequest,
  PlannedObject,
  PlanRequest,
  Provider,
  ProviderContext,
  RealObject,
  Rehearsal,
  SimulationHost,
} from '../../plugin/provider-contract.js';
import { createCounterpart, deleteCounterpart } from './counterparts.js';
import { rehearseFromSchema } from './from-schema.js';
import { hexOf } from './invent.js';
import { fillFrom, layOver, pathsWhere } from './layers.js';
import { ObjectStore, type SimulatedObject } from './object-store.js';
import { planSimulated, withGiven } from './plan-simulated.js';

const SEED_LENGTH = 32;

const ok = <T>(value: T): Promise<Answer<T>> => Promise.resolve({ ok: true, value });

function visible({ object, given, seed }: SimulatedObject): RealObject {
  return { ...withGiven(object, given), ownership: { origin: seed } };
}

/** True if everything that `wanted` says is so in `value`. */
function includes(value: Value | undefined, wanted: Value): boolean {
  if (!isMapping(wanted)) return sameValue(value, wanted);
  const inner = isList(value) ? value[0] : value;
  return entriesOf(wanted).every(([key, part]) => includes(valueAt(inner, [key]), part));
}

class Simulation implements Connection {
  readonly place: Connection['place'];
  readonly #provider: Provider;
  readonly #rehearsal: Rehearsal;
  readonly #context: ProviderContext;
  readonly #host: SimulationHost;
  readonly #store: ObjectStore;
  readonly #here: string;
  /** The seeds that this run has used or freed. A replacement gets other values than the object that it replaces. */
  readonly #spent = new Set<string>();
  /** The texts that were invented for lookups. */
  readonly #lookedUp = new Set<string>();

  constructor(provider: Provider, rehearsal: Rehearsal, context: ProviderContext, host: SimulationHost) {
    this.place = rehearsal.place;
    this.#provider = provider;
    this.#rehearsal = rehearsal;
    this.#context = context;
    this.#host = host;
    this.#store = new ObjectStore(host.storage());
    this.#here = JSON.stringify(rehearsal.place ?? {});
  }

  async plan(request: PlanRequest): Promise<Answer<PlannedObject>> {
    const answer = await planSimulated(
      this.#rehearsal,
      request,
      this.#storedFor(request),
      (text) => this.#lookedUp.has(text) && !Object.values(this.place ?? {}).includes(text),
    );
    return answer.ok ? answer : { ok: false, problems: answer.problems.map((one) => explained(one, request.inputs)) };
  }

  async apply(request: ApplyRequest): Promise<ApplyResult> {
    const stored = this.#storedFor(request);
    if (request.action === 'delete') return this.#delete(request, stored);
    const { type, mark, signal, sandboxOutputs: given = {} } = request;
    if (request.action !== 'create' && !stored) {
      const message = `this ${type} no longer exists in the sandbox`;
      return {
        outcome: 'failed',
        problems: [{ code: 'not-found', message, hint: 'Run the command again, without --no-refresh.' }],
      };
    }

    const seed = stored?.seed ?? this.#newSeed(type, request.address ?? mark);
    const hidden = keysOf(given).flatMap((key) =>
      Object.hasOwn(request.planned.outputs, key) ? [[key, UNKNOWN] as const] : [],
    );
    const planned = {
      ...request.planned,
      outputs: withFields(request.planned.outputs, hidden),
      ...(given['id'] && { id: UNKNOWN }),
    };
    const answer = await this.#rehearsal.invent({ type, planned, prior: stored?.object, seed, signal });
    if (!answer.ok) return { outcome: 'failed', problems: answer.problems };

    const object = { ...answer.value, outputs: fillFrom(planned.outputs, answer.value.outputs) };
    const paths = [...(stored?.invented ?? []), ...pathsWhere(reveal(planned.outputs), (part) => part === UNKNOWN)];
    const invented = [...new Map(paths.map((path) => [path.join('\n'), path])).values()].filter(
      (path) => valueAt(planned.inputs, path) === undefined,
    );
    const claim = this.factsOf(type, object)?.claim ?? planned.claim ?? null;
    const wanted = stored ? undefined : this.#rehearsal.counterpartOf?.(type, object.outputs);
    const counterpart = wanted ? await createCounterpart(this.#host, wanted, request) : stored?.counterpart;
    const made = {
      type,
      seed,
      mark,
      place: this.#here,
      claim: containsUnknown(claim) ? null : claim,
      object,
      invented,
      given,
      counterpart,
    };
    this.#store.put(made);
    return { outcome: 'done', object: visible(made) };
  }

  read(request: { readonly type: string; readonly prior: RealObject }): Promise<Answer<RealObject | undefined>> {
    const stored = this.#storedFor(request);
    const found = stored && visible(stored);
    const { prior } = request;
    // The state may have the inputs in a newer spelling, which took no call.
    const isSame = found?.private && sameValue([found.private, found.outputs], [prior.private ?? null, prior.outputs]);
    return ok(isSame ? { ...found, inputs: prior.inputs } : found);
  }

  find({ type, mark }: FindRequest): Promise<Answer<Found>> {
    const stored = this.#store.ofType(type).find((one) => one.mark === mark);
    return ok<Found>(stored ? { status: 'found', object: visible(stored), complete: true } : { status: 'absent' });
  }

  import({
    type,
    id,
    inputs = {},
  }: {
    readonly type: string;
    readonly id: string;
    readonly inputs?: Mapping;
  }): Promise<Answer<RealObject | undefined>> {
    const found = this.#nearby(type).filter((one) => sameValue(one.id, id));
    // Objects with different parents may have the same id.
    return ok(found.find((one) => includes(reveal(one.inputs), reveal(inputs))) ?? found[0]);
  }

  findExisting({
    type,
    planned,
  }: {
    readonly type: string;
    readonly planned: PlannedObject;
  }): Promise<Existing | undefined> {
    const { claim, inputs } = planned;
    const canTell = claim && !containsUnknown(claim) && !this.#rehearsal.overwrites?.(type, inputs);
    const stored = canTell ? this.#store.withClaim(claim) : undefined;
    const object = stored?.type === type ? visible(stored) : undefined;
    return Promise.resolve(
      object && { object, within: {}, importId: () => Promise.resolve(display(object.id) as string) },
    );
  }

  async lookup({ type, inputs, sandboxOutputs, signal }: LookupRequest): Promise<Answer<Mapping>> {
    // A flag seldom picks another object, so writing one out keeps the answer.
    const seed = hexOf(
      this.#here,
      type,
      display(mappingOf(entriesOf(inputs).filter(([, input]) => typeof input !== 'boolean'))),
    );
    const answer = await this.#rehearsal.lookup({ type, inputs, seed, signal });
    if (!answer.ok) return { ok: false, problems: answer.problems.map((one) => explained(one, inputs)) };
    const described = this.#describedBy(type, inputs);
    const known = { ...inputs, ...described };
    for (const [name, value] of this.#rehearsal.computes?.(type) ? [] : entriesOf(answer.value)) {
      if (!Object.hasOwn(known, name)) secretTexts(secret(value), this.#lookedUp);
    }
    return { ok: true, value: layOver({ ...answer.value, ...described }, sandboxOutputs) };
  }

  sameObject(_type: string, a: RealObject, b: RealObject): Promise<boolean> {
    return Promise.resolve(a.ownership?.origin === b.ownership?.origin);
  }

  factsOf(type: string, object: RealObject): ReturnType<NonNullable<Connection['factsOf']>> {
    return this.#rehearsal.factsOf?.(type, object);
  }

  close(): Promise<void> {
    return this.#rehearsal.close();
  }

  async #delete(request: ApplyRequest, stored: SimulatedObject | undefined): Promise<ApplyResult> {
    if (!stored) return { outcome: 'done' };
    const problems = stored.counterpart ? await deleteCounterpart(this.#host, stored.counterpart, request) : [];
    if (problems.length > 0) return { outcome: 'failed', problems };
    this.#spent.add(stored.seed);
    this.#store.delete(stored);
    return { outcome: 'done' };
  }

  #storedFor({
    type,
    prior,
  }: {
    readonly type: string;
    readonly prior?: RealObject | undefined;
  }): SimulatedObject | undefined {
    return prior && this.#store.get(type, prior.ownership?.origin);
  }

  #nearby(type: string): RealObject[] {
    return this.#store.ofType(type).flatMap((one) => (one.place === this.#here ? visible(one) : []));
  }

  #newSeed(type: string, address: string): string {
    const { project, stack } = this.#context;
    for (let count = 0; ; count++) {
      const seed = hexOf(project, stack, this.#here, type, address, count).slice(0, SEED_LENGTH);
      if (this.#spent.has(seed) || this.#store.get(type, seed)) continue;
      this.#spent.add(seed);
      return seed;
    }
  }

  /** The outputs that a lookup takes from the one simulated resource that its inputs name. */
  #describedBy(type: string, inputs: Mapping): Mapping {
    const plain = reveal(inputs) as Mapping;
    const wanted = this.#rehearsal.criteriaOf?.(plain) ?? plain;
    const values = this.#nearby(type).map(({ id, inputs: own, outputs }): Mapping => ({ id, ...own, ...outputs }));
    const [found, another] = values.filter((value) => includes(reveal(value), wanted));
    if (!found || another || keysOf(wanted).length === 0) return {};
    const declared = entriesOf(this.#provider.lookupSchema(type)?.outputs ?? {});
    return mappingOf(
      declared.flatMap(([name, declaration]) => {
        // A lookup may give as a list what the resource has as a single block.
        const own = fieldOf(found, name) ?? null;
        const fitting = [own, [own]]
          .map((form) => conform(form, declaration, name))
          .find(({ problems }) => problems.length === 0);
        return own === null || fitting?.value === undefined ? [] : [[name, fitting.value] as const];
      }),
    );
  }
}

/** Adds the remedy to a problem with a value that looks like one of the placeholders. */
function explained(problem: Diagnostic, inputs: Mapping): Diagnostic {
  const texts = [...secretTexts(secret(valueAt(inputs, problem.path ?? []) ?? null))];
  if (!texts.some((text) => /\bsandbox-[\da-f]{8}\b|\.sandbox\.invalid\b/.test(text))) return problem;
  const advice =
    'The sandbox may have invented this value. To choose it, give the resource or lookup that it comes from the option sandboxOutputs.';
  return { ...problem, hint: problem.hint ? `${problem.hint}\n${advice}` : advice };
}

export async function simulate(
  provider: Provider,
  config: Mapping,
  context: ProviderContext,
  host: SimulationHost,
): Promise<Answer<Connection>> {
  const opened = await (provider.simulator?.open(config, context) ?? ok(rehearseFromSchema(provider, config, context)));
  if (!opened.ok) return opened;
  try {
    return { ok: true, value: new Simulation(provider, opened.value, context, host) };
  } catch (thrown) {
    await opened.value.close();
    throw thrown;
  }
}
