/**
 * A live program runs in a process of its own while the graph is walked, and declares each resource when it gets to
 * it. It builds its nodes itself, with the same providers, types and checks as YAML.
 */
import type { Declarations } from '../core/declaration.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { Evaluated, GraphNode, Located, NodeId } from '../core/graph.js';
import type { SourceSpan } from '../core/source.js';
import { listWords } from '../core/spelling.js';
import type { Mapping, Value } from '../core/value.js';
import type { OptionName } from '../language/index.js';
import { schemeOf } from '../plugin/plugin-loader.js';
import type { TypeSchema } from '../plugin/provider-contract.js';
import type { NeedProvider } from './add-provider.js';
import type { ProvidedType } from './block.js';
import type { Library } from './check-body.js';
import { conformComputed } from './check-properties.js';
import type { Compiler } from './compiler.js';
import type { Frame } from './frame.js';
import { convertOption, type OptionValues } from './option-values.js';
import type { Kind } from './provider-catalog.js';
import type { ProviderInstance } from './provider-instance.js';
import type { ProviderNeed } from './request.js';
import { peek } from './source.js';
import { widenSettings } from './terraform-providers.js';

/** Gives the first nodes of one walk, which end in an expansion. */
export type LiveProgram = (catalog: LiveCatalog) => readonly GraphNode[];

/** The parts of a compilation that its catalog uses. */
export interface Started {
  readonly compiler: Compiler;
  readonly expander: { readonly library: Library; readonly needProvider: NeedProvider };
  /** The program's own. */
  readonly frame: Frame;
}

export interface LiveType {
  readonly text: string;
  readonly providerType: string;
  /** As its provider declares it. */
  readonly schema: TypeSchema;
  /** The instances that may serve it when the program picks none. */
  readonly candidates: readonly ProviderInstance[];
  conform(given: Evaluated<Value>, locate: Located['locate']): Evaluated<Mapping>;
  option(name: OptionName, given: Value, locate: Located['locate']): OptionValues | undefined;
}

/** The providers and types of one walk. Its methods give undefined after a mistake, which `take` then has. */
export class LiveCatalog {
  readonly #started: Started;
  #nodes: GraphNode[] = [];
  #diagnostics: Diagnostic[] = [];

  constructor(started: Started) {
    this.#started = started;
  }

  /** The providers of drystone.yaml. One that could not be loaded has no node. */
  get declared(): { readonly instance: ProviderInstance; readonly node: NodeId | undefined }[] {
    const { library, needProvider } = this.#started.expander;
    return library.providers.declared.map((instance) => {
      const source = peek(needProvider(instance, () => undefined));
      return { instance, node: source?.kind === 'node' ? source.id : undefined };
    });
  }

  /** The node of a resource or lookup of drystone.yaml. */
  nodeCalled(name: string): NodeId | undefined {
    const source = peek(this.#started.frame.children.get(name));
    return source?.kind === 'node' ? source.id : undefined;
  }

  report(diagnostic: Diagnostic): undefined {
    this.#diagnostics.push(diagnostic);
  }

  /** The instances of a source. If the project declares none, one is brought in, as for a component. */
  async instancesOf(need: ProviderNeed): Promise<ProviderInstance[]> {
    const { providers } = this.#started.expander.library;
    if (providers.ofSource(need.source).length === 0) {
      if (schemeOf(need.source).downloaded) await providers.bring([need]);
      else await providers.loadForPrefix(need.source, need.span);
    }
    return providers.ofSource(need.source);
  }

  /** The settings that a further instance of a source takes. */
  async settingsOf(source: string): Promise<{ own: Declarations; checked: Declarations } | undefined> {
    const loaded = await this.#started.compiler.request.plugins.provider(source);
    if (!loaded.ok) return undefined;
    const { settings, traits } = loaded.value;
    return { own: settings, checked: traits.looseInputs ? widenSettings(settings, undefined) : settings };
  }

  conformSettings(
    name: string,
    given: Evaluated<Value>,
    declarations: Declarations,
    locate: Located['locate'],
  ): Evaluated<Mapping> {
    return conformComputed(given, { subject: `the provider ${name}`, declarations, noun: 'setting', locate }, false);
  }

  async type(kind: Kind, text: string, span: SourceSpan | undefined): Promise<LiveType | undefined> {
    const { compiler, expander } = this.#started;
    const report = (diagnostic: Diagnostic): void => this.report(diagnostic);
    const use = { kind, text, file: compiler.request.program.file.path, span: () => span, report };
    const type = (await expander.library.types.resolve(use)) as ProvidedType | undefined;
    const { provider } = type?.candidates[0] ?? {};
    if (!type || !provider) return undefined;
    const providerType = type.typeName.name;
    const schema = kind === 'resource' ? provider.resourceSchema(providerType) : provider.lookupSchema(providerType);
    return {
      text,
      providerType,
      schema: schema ?? type,
      candidates: type.candidates,
      conform: (given, locate) =>
        conformComputed(given, { subject: text, declarations: type.inputs, noun: 'property', locate }, false),
      option: (name, given, locate) => convertOption(name, given, { type, locate, report }),
    };
  }

  /** The node of the only candidate, or else of the one with one of these names. */
  async usualProvider(
    type: LiveType,
    names: readonly string[],
    locate: Located['locate'],
  ): Promise<NodeId | undefined> {
    const { text, candidates } = type;
    const instance = candidates.length > 1 ? candidates.find(({ name }) => names.includes(name)) : candidates[0];
    if (!instance) {
      const message = `${listWords(candidates.map(({ name }) => name))} each offer ${text}`;
      const hint = `Under "providers:", call the one that the program is to use ${names[0]}.`;
      return this.report(error('ambiguous-provider', message, { hint, span: locate([]) }));
    }
    const task = this.#started.expander.needProvider(instance, locate);
    if (!peek(task)) await this.#collect();
    const source = peek(task);
    return source?.kind === 'node' ? source.id : undefined;
  }

  /** The provider nodes that have been added, and the mistakes that have been found, since the last call. */
  async take(): Promise<Evaluated<GraphNode[]>> {
    await this.#collect();
    return { value: this.#nodes.splice(0), diagnostics: this.#diagnostics.splice(0) };
  }

  async #collect(): Promise<void> {
    const { nodes, diagnostics } = await this.#started.compiler.round();
    this.#nodes.push(...nodes);
    this.#diagnostics.push(...diagnostics);
  }
}
