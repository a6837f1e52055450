import { setMaxListeners } from 'node:events';
import type { Address } from '../../core/address.js';
import { Failure, hasErrors, isError, type Diagnostic } from '../../core/diagnostic.js';
import type { LookupNode, NodeId, NodeValues, ProviderNode } from '../../core/graph.js';
import { containsUnknown, identical, sameValue, UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import type { Journal, ObjectKey, ProviderBinding } from '../../state/index.js';
import { describePlace } from '../connections.js';
import type { EngineContext } from '../context.js';
import { lookUp } from '../look-up.js';
import { bind, type Connected } from '../plan/instances.js';
import type { Decision, Plan } from '../plan/plan.js';
import { diagnose } from '../diagnose.js';

export function outdated(cause: string): Diagnostic {
  return {
    code: 'plan-outdated',
    message: cause,
    hint: 'Drystone does only what was approved. Run the command again to see a plan that takes this in.',
  };
}

/** Judges a resource's value, before its step and after it. An error fails the step. */
export type Inspector = (address: Address, value: Mapping, values: NodeValues) => Promise<readonly Diagnostic[]>;

/** Ends a step that had not made its call when the run stopped. The step counts as never started. */
export class NotStarted extends Error {}

/** What the steps of one apply share. A step that cannot go on throws a `Failure`. */
export class Run {
  readonly plan: Plan;
  readonly journal: Journal;
  readonly context: EngineContext;
  /** Set after a failure or an interruption. Calls that are running may end, and no other starts. */
  stopped = false;
  /** The values of the nodes that are done, and of those that have been tried. */
  readonly final = new Map<NodeId, Value>();
  readonly tentative = new Map<NodeId, Value>();
  readonly values: NodeValues = {
    get: (id) =>
      (this.final.has(id) ? this.final : this.tentative.has(id) ? this.tentative : this.plan.graph.values).get(id),
    lookUp: async (node) => {
      const config = this.providers.get(node.provider)?.config;
      return { value: !config || containsUnknown(config) ? UNKNOWN : await this.lookUp(node), diagnostics: [] };
    },
  };
  /** Provider nodes, with the settings that they turned out to have. */
  readonly providers: Map<NodeId, ProviderBinding>;
  /** Resources whose planned replacement has turned out not to be needed. */
  readonly spared = new Set<Address>();
  /** A result was allowed to differ from its plan, and did, so what was planned from it may be wrong. */
  hasStrayed = false;
  /** The delete steps that were left out, because the program has declared more than the plan had. */
  readonly postponed = new Set<string>();
  /** What each put has turned out to do. */
  readonly actions = new Map<Address, Decision['action']>();
  /** The type and id of each object that has been deleted. */
  readonly deleted = new Set<string>();
  /** The records that were dropped with no delete, because another one stands for the same object. */
  readonly forgotten = new Set<ObjectKey>();
  readonly diagnostics: Diagnostic[] = [];
  /** For calls that must be allowed to end. */
  readonly neverAborted: AbortSignal = new AbortController().signal;
  readonly #inspector: Inspector | undefined;
  readonly #connected = new Map<ProviderBinding, Promise<Connected>>();
  readonly #recordKeys = new Map<ProviderBinding, string>();

  constructor(plan: Plan, journal: Journal, context: EngineContext, inspector: Inspector | undefined) {
    setMaxListeners(0, this.neverAborted);
    this.#inspector = inspector;
    this.plan = plan;
    this.journal = journal;
    this.context = context;
    this.providers = new Map(plan.providers);
  }

  throwIfStopped(): void {
    if (this.stopped) throw new NotStarted();
  }

  async inspect(address: Address, value: Mapping): Promise<void> {
    const diagnostics = (await this.#inspector?.(address, value, this.values)) ?? [];
    if (hasErrors(diagnostics)) throw new Failure(diagnostics);
    this.diagnostics.push(...diagnostics);
  }

  async lookUp(node: LookupNode): Promise<Value> {
    this.throwIfStopped();
    const { value: inputs, diagnostics } = await node.inputs(this.values);
    if (hasErrors(diagnostics)) throw new Failure(diagnostics.filter(isError));
    this.context.redactor.learn(inputs);
    const connected = await this.connectNode(node.provider, node.id);
    const { allowInSandbox } = this.plan.graph.nodes.get(node.provider) as ProviderNode;
    const answer = await lookUp(node, inputs, { ...connected, allowInSandbox }, this.context);
    if (!answer.ok) throw new Failure(diagnose(answer.problems, node));
    return answer.value;
  }

  failure(problems: readonly Diagnostic[], address: Address): Failure {
    return new Failure(this.diagnose(problems, address));
  }

  diagnose(problems: readonly Diagnostic[], address: Address): Diagnostic[] {
    return diagnose(problems, this.plan.graph.nodes.get(address), address);
  }

  /** The connection of a provider node. */
  connectNode(id: NodeId, address: Address): Promise<Connected> {
    return this.#connect(this.providers.get(id), address);
  }

  /** The connection that reaches the objects of a provider record. */
  connectRecord(key: string, address: Address): Promise<Connected> {
    return this.#connect(this.plan.recordBindings.get(key) ?? this.journal.state.provider(key), address);
  }

  /** The key of the binding's record in state, which is written if it is new or its settings have changed. */
  recordProvider(binding: ProviderBinding): string {
    let key = this.#recordKeys.get(binding);
    if (key !== undefined) return key;
    const { name, source, version, config, simulated, real } = binding;
    const namesakes = [...this.journal.state.providers()].filter(
      (one) => one.name === name && one.source === source && one.simulated === simulated,
    );
    // A place that could not be asked for this time is not forgotten.
    const place = binding.place ?? namesakes.find((other) => other.place && sameValue(other.config, config))?.place;
    const old = namesakes.find((other) => sameValue(other.place, place));
    key = old?.key ?? this.context.newKey();
    if (
      !old ||
      old.version !== version ||
      old.real !== real ||
      !identical([old.config, old.place ?? null], [config, place ?? null])
    ) {
      this.journal.record({
        kind: 'provider',
        provider: { key, name, source, version, config, place, simulated, real },
      });
    }
    this.#recordKeys.set(binding, key);
    return key;
  }

  #connect(binding: ProviderBinding | undefined, address: Address): Promise<Connected> {
    if (!binding) throw new Error(`${address} has no provider in the plan`);
    const connected = this.#connected.get(binding) ?? this.#open(binding, address);
    this.#connected.set(binding, connected);
    return connected;
  }

  async #open(binding: ProviderBinding, address: Address): Promise<Connected> {
    const answer = await this.context.connections.connect(binding);
    if (!answer.ok) throw this.failure(answer.problems, address);
    const connected = bind(binding, answer.value);
    const { place } = connected.binding;
    if (binding.place && !sameValue(binding.place, place)) {
      const cause = `the plan was made for ${describePlace(binding.place)}, but ${binding.name} now points at ${describePlace(place)}`;
      throw this.failure([outdated(cause)], address);
    }
    return connected;
  }
}
