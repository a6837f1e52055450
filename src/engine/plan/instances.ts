import { hasErrors, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated, NodeId, NodeValues, ProviderNode, ResourceNode } from '../../core/graph.js';
import { Redactor } from '../../core/redaction.js';
import { containsUnknown, entriesOf, mapChildren, mappingOf, type Mapping, type Value } from '../../core/value.js';
import type { Connection, Planner, Provider } from '../../plugin/provider-contract.js';
import type { ProviderBinding } from '../../state/index.js';
import type { EngineContext } from '../context.js';
import { diagnose } from '../diagnose.js';
import type { TypeInfo } from './plan.js';

/** A provider node whose settings have been evaluated. */
export interface Instance {
  readonly node: ProviderNode;
  readonly provider: Provider;
  readonly config: Mapping;
  readonly simulated: true | undefined;
  /** False while a setting waits for the apply. */
  readonly known: boolean;
}

export function typeInfo({ provider, node }: Instance, type: string): TypeInfo {
  return { schema: provider.resourceSchema(type), traits: provider.traits, markObjects: node.markObjects };
}

export interface Connected {
  readonly connection: Connection;
  readonly binding: ProviderBinding;
}

export function bind(instance: Omit<ProviderBinding, 'place'>, connection: Connection): Connected {
  const redactor = new Redactor(instance.config);
  const place = connection.place && (mapChildren(connection.place, (part) => redactor.mark(part)) as Mapping);
  return { connection, binding: { ...instance, place } };
}

/** The program's provider instances. Each connects when it is first needed, and its failure is reported once. */
export class Instances {
  readonly diagnostics: Diagnostic[] = [];
  /** With the place, for those that have connected. */
  readonly bindings = new Map<NodeId, ProviderBinding>();
  readonly #context: EngineContext;
  readonly #instances = new Map<NodeId, Instance>();
  readonly #connected = new Map<Instance, Promise<Connected | undefined>>();
  readonly #offline = new Map<Instance, Promise<Planner>>();

  constructor(context: EngineContext) {
    this.#context = context;
  }

  /** Undefined if the node failed. */
  get(id: NodeId): Instance | undefined {
    return this.#instances.get(id);
  }

  all(): Instance[] {
    return [...this.#instances.values()];
  }

  async visit(node: ProviderNode, values: NodeValues): Promise<Evaluated<Value>> {
    const { value: written, diagnostics } = await node.config(values);
    this.#context.redactor.learn(written);
    if (hasErrors(diagnostics)) return { value: null, diagnostics };
    const loaded = await this.#context.connections.host.load(node.source);
    if (!loaded.ok) return { value: null, diagnostics: diagnose(loaded.problems, node) };

    const provider = loaded.value;
    const simulated = (this.#context.sandbox && !provider.sandbox && !node.allowInSandbox) || undefined;
    const used = simulated && provider.simulator?.settings;
    const config = used ? mappingOf(entriesOf(written).filter(([name]) => used.includes(name))) : written;
    const real = (this.#context.sandbox && !provider.sandbox && node.allowInSandbox) || undefined;
    this.#instances.set(node.id, { node, provider, config, simulated, known: !containsUnknown(config) });
    const binding = { name: node.name, source: node.source, version: provider.version, config };
    this.bindings.set(node.id, { ...binding, ...(simulated && { simulated }), ...(real && { real }) });
    return { value: config, diagnostics };
  }

  /** In a sandbox stack, refuses a type that acts on the real world, and warns of `sandboxOutputs` that have no effect. */
  admit(node: ResourceNode, { provider, simulated, node: providerNode }: Instance): Diagnostic[] {
    if (!this.#context.sandbox || simulated || providerNode.allowInSandbox) return [];
    if (provider.resourceSchema(node.providerType)?.escapesSandbox)
      return diagnose([refusal(node, providerNode)], node);
    if (!node.sandboxOutputs) return [];
    const message = `sandboxOutputs has no effect on ${node.id}, because ${node.type} gives its own outputs in a sandbox`;
    const span = node.locate(['options', 'sandboxOutputs'], true);
    return [warning('invalid-option', message, { hint: 'Remove it.', address: node.id, span })];
  }

  /** Undefined if it cannot connect, or its settings are not known. */
  connect(instance: Instance): Promise<Connected | undefined> {
    const connected = this.#connected.get(instance) ?? this.#connect(instance);
    this.#connected.set(instance, connected);
    return connected;
  }

  offline(instance: Instance): Promise<Planner> {
    const { node, provider, config } = instance;
    const planner =
      this.#offline.get(instance) ??
      this.#context.connections.host
        .context({ ...node, simulated: undefined }, provider, false)
        .then((context) => provider.offline(config, context));
    this.#offline.set(instance, planner);
    return planner;
  }

  async #connect({ node, known }: Instance): Promise<Connected | undefined> {
    const unplaced = this.bindings.get(node.id);
    if (!known || !unplaced) return undefined;
    const answer = await this.#context.connections.connect(unplaced);
    if (!answer.ok) {
      this.diagnostics.push(...diagnose(answer.problems, node));
      return undefined;
    }
    const connected = bind(unplaced, answer.value);
    this.bindings.set(node.id, connected.binding);
    return connected;
  }
}

function refusal({ type }: ResourceNode, { name }: ProviderNode): Diagnostic {
  return {
    code: 'sandbox-refused',
    message: `${type} acts on the real world, and this stack is a sandbox`,
    hint: `To let it run for real even here, set allowInSandbox: true on ${name} under providers.`,
  };
}
