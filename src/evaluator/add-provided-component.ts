/** A component that its provider builds. It runs while the graph is walked, as a live program does. */
import type { Address } from '../core/address.js';
import type { Evaluated, GraphNode, NodeId, NodeValues, ResourceNode } from '../core/graph.js';
import type { SourceSpan } from '../core/source.js';
import { keysOf } from '../core/value.js';
import type { ProvidedType } from './block.js';
import { conformComputed, type Fields } from './check-properties.js';
import { chooseProvider } from './choose-provider.js';
import { LiveCatalog, type LiveType, type Started } from './live-program.js';
import { patternsFor } from './passed-ignore-changes.js';
import type { ProgramHost } from './program-host.js';
import type { ProviderInstance } from './provider-instance.js';
import { readOptions, type Item, type Options } from './read-options.js';
import type { CompileRequest } from './request.js';
import { FAILED, settle, type Source, type Work } from './source.js';
import { emitValue, NOT_KNOWN, waitForValues } from './value-now.js';
import { evaluate, wire } from './wire.js';

type Expander = Started['expander'];

/** One use of such a component. */
export interface ComponentUse {
  readonly request: CompileRequest;
  readonly host: ProgramHost;
  readonly address: Address;
  /** Its earlier addresses. */
  readonly aliases: readonly Address[];
  readonly span: SourceSpan;
  /** As its provider knows it. */
  readonly type: string;
  readonly instance: ProviderInstance;
  /** The nodes of its provider and of its inputs. */
  readonly provider: NodeId;
  readonly inputs: NodeId;
  /** The id of the node that is to give its outputs, once all its children are done. */
  readonly outputs: NodeId;
  readonly catalog: ComponentCatalog;
  /** Gives a child the options that it inherits. */
  readonly adopt: (child: ResourceNode) => ResourceNode;
}

/** Gives the first nodes of one walk. */
export type BuildComponent = (use: ComponentUse, values: NodeValues) => Promise<Evaluated<readonly GraphNode[]>>;

/** Children use the component's own provider instance, and those that were picked for it or around it. */
class ComponentCatalog extends LiveCatalog {
  picks: readonly ProviderInstance[] = [];
  /** The nodes that have turned up and are not the component's own. They still have to be added to the graph. */
  readonly others: GraphNode[] = [];

  override async take(): Promise<Evaluated<GraphNode[]>> {
    const { value, diagnostics } = await super.take();
    for (const node of value) this.others.push(node);
    return { value: [], diagnostics };
  }

  override usualProvider(...[type, ...rest]: Parameters<LiveCatalog['usualProvider']>): Promise<NodeId | undefined> {
    const pick = this.picks.find(({ source }) => source === type.candidates[0]?.source);
    const narrowed: LiveType = pick ? { ...type, candidates: [pick] } : type;
    return super.usualProvider(narrowed, ...rest);
  }
}

function adopter({ library }: Expander, { scope }: Item, options: Options): ComponentUse['adopt'] {
  const { protect, retainOnDelete, protectOwner } = options;
  return (child) => {
    const typeName = {
      kind: 'resource',
      text: child.type,
      prefix: child.type.split(/[:_]/)[0] ?? '',
      name: child.providerType,
    } as const;
    const inputs = library.providers.candidates(typeName)[0]?.provider?.resourceSchema(child.providerType)?.inputs;
    const passed = inputs ? patternsFor({ inputs }, options.ignoreChanges) : options.ignoreChanges;
    const ignoreChanges = [...(child.options.ignoreChanges ?? []), ...passed];
    const inherited = {
      ...(protect && { protect }),
      ...(retainOnDelete && { retainOnDelete }),
      ...(passed.length > 0 && { ignoreChanges }),
    };
    const usedAt = scope.frame.usedAt;
    return {
      ...child,
      usedAt,
      protectOwner: child.options.protect ? undefined : protectOwner,
      options: { ...child.options, ...inherited },
    };
  };
}

export function* addProvidedComponent(
  expander: Expander,
  buildComponent: BuildComponent | undefined,
  type: ProvidedType,
  item: Item,
): Work<Source> {
  const { block, address, scope, order } = item;
  const { frame } = scope;
  const { compiler } = frame;
  const { request } = compiler;
  const { locate, broken } = block;
  if (!compiler.count('components', 1, () => locate([]))) return FAILED;
  const options = yield* readOptions(expander.library, item);
  const wired = yield* wire(block.properties, scope);
  // Its option `provider` may also name providers for its children.
  const instance = options.picked && chooseProvider(expander.library.providers, type, item, { ...options, picked: [] });
  const provider =
    instance && (yield* settle(expander.needProvider(instance, locate), { weak: false, span: () => locate(['type']) }));
  const fields: Fields = { subject: type.text, declarations: type.inputs, noun: 'input', locate, usedAt: frame.usedAt };
  const { host } = request;
  const span = locate([]);
  if (!instance || provider?.kind !== 'node' || broken || wired.broken || !host || !buildComponent || !span) {
    emitValue(compiler.freshId('check'), wired, (evaluated) => conformComputed(evaluated, fields, broken));
    return !host || (request.validating && !options.picked) ? NOT_KNOWN : FAILED;
  }
  // The first round's nodes serve every walk, and these belong to one.
  yield* waitForValues(frame, [provider.id]);

  const [inputs, outputs] = [`inputs:${address}`, `outputs:${address}`];
  const conformed: GraphNode = {
    kind: 'value',
    id: inputs,
    dependsOn: [...new Set([provider.id, ...wired.dependsOn, ...options.dependsOn])],
    evaluate: async (values) => conformComputed(await evaluate(wired, values), fields, broken),
  };
  const catalog = new ComponentCatalog({ compiler, expander, frame });
  catalog.picks = [instance, ...options.providers];
  const use: ComponentUse = {
    request,
    host,
    address,
    aliases: options.aliases,
    span,
    type: type.typeName.name,
    instance,
    provider: provider.id,
    inputs,
    outputs,
    catalog,
    adopt: adopter(expander, item, options),
  };
  compiler.emit(conformed, order);
  compiler.emit(
    {
      kind: 'expansion',
      id: `build:${address}`,
      dependsOn: [provider.id, inputs],
      expand: (values) => buildComponent(use, values),
    },
    order,
  );
  const parts = new Map(
    keysOf(type.outputs).map((name): [string, Source] => [name, { kind: 'node', id: outputs, path: [name] }]),
  );
  const children = new Map<string, Source>([['', { kind: 'node', id: outputs }]]);
  return { kind: 'group', parts, component: { type: type.text, children } };
}
