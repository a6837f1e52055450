/** Makes the graph's nodes for the calls of a program. */
import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated, GraphNode, LookupNode, NodeId, NodeValues, ResourceNode } from '../../core/graph.js';
import { valueAt } from '../../core/path.js';
import { containsSecret, entriesOf, isList, isMapping, keysOf, mapChildren, mappingOf } from '../../core/value.js';
import { reveal, secret, UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import type { LiveCatalog, LiveType } from '../../evaluator/index.js';
import { addressOfUrn, nameFor } from '../../pulumi/addresses.js';
import { configNameFor } from '../../pulumi/config-keys.js';
import { AZURE_LOCATION_KEY, locationRuleOf, mapType, type Translated } from '../../pulumi/names/index.js';
import { assetOptions } from './assets.js';
import { findPackage, findType } from './find-type.js';
import { withLocation } from './location.js';
import { resourceOptions, secretOutputsOf, type Typed } from './options.js';
import type { Call } from './process/call.js';
import type { Runs } from './runs.js';

export interface Declaration {
  readonly call: Call;
  readonly nodes: readonly GraphNode[];
  /** The node whose value answers the call. Left out for a component, and after a mistake. */
  readonly id?: NodeId | undefined;
  /** What depending on it means. */
  readonly standsFor: readonly NodeId[];
  /** That value as the program expects it. Outputs that are left out are unknown to it. */
  readonly answer: (value: Mapping) => Mapping;
}

/** Gives a call as the program makes it with these values. */
export type Recall = (call: Call, dependsOn: readonly NodeId[], values: NodeValues) => Promise<Evaluated<Call>>;

const STACK_REFERENCE = 'pulumi:pulumi:StackReference';
/** Pulumi's provider takes the resource's name for a missing `key`. */
const NAME_IS_KEY = /^aws:s3\/\w+:BucketObject(?:v2)?$/;
/** Shorter secrets turn up in other values by chance. */
const [SHORTEST_IN_VALUE, SHORTEST_IN_NAME] = [4, 12];
/** A secret config value of this form is no plain word, such as `postgres`, that a name may have by chance. */
const SHORT_PASSWORD = /^(?![A-Z]?[a-z-]+$).{6}/;

function textsIn(value: Value): string[] {
  if (typeof value === 'string') return [value, ...value.split(/[\s"',/]+/)];
  return isList(value) || isMapping(value) ? Object.values<Value>(value).flatMap(textsIn) : [];
}

/** Every output that the type has is named, since one that is left out is unknown. */
function withNulls({ type: { schema }, translator }: Typed): Declaration['answer'] {
  const names = [...keysOf(schema.inputs), ...keysOf(schema.outputs)];
  const all = translator.outputs(mappingOf(names.map((name) => [name, UNKNOWN])));
  const nulls = mapChildren(all, () => null) as Mapping;
  return (value) => ({ ...nulls, ...translator.outputs(value), id: value.id ?? UNKNOWN });
}

export class Declarer {
  readonly #runs: Runs;
  readonly #catalog: LiveCatalog;
  readonly #recall: Recall;
  readonly #byKey = new Map<string, Declaration>();
  readonly #ids = new Set<NodeId>();
  /** The resources that have been answered, by their ids and names. */
  readonly #byName = new Map<string, ResourceNode[]>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(runs: Runs, catalog: LiveCatalog, recall: Recall) {
    this.#runs = runs;
    this.#catalog = catalog;
    this.#recall = recall;
    for (const { node } of catalog.declared) if (node) this.#ids.add(node);
  }

  get(key: string): Declaration | undefined {
    return this.#byKey.get(key);
  }

  /**
   * Takes one call at a time, in order. The nodes include those of the providers that the call is the first to need.
   * A call that the graph lacks is declared `anew`, since each run may make it with other values.
   */
  declare(call: Call, anew = false): Promise<Evaluated<Declaration>> {
    const declared = this.#last.then(async () => {
      if (anew) this.#ids.delete(this.#byKey.get(call.key)?.id ?? '');
      const known = anew ? undefined : this.#byKey.get(call.key);
      const made = known ?? (await this.#declare(call)) ?? { call, nodes: [], standsFor: [], answer: () => ({}) };
      const { value: providers, diagnostics } = await this.#catalog.take();
      this.#byKey.set(call.key, made);
      return { value: { ...made, nodes: [...providers, ...made.nodes] }, diagnostics };
    });
    this.#last = declared;
    return declared;
  }

  /**
   * Pulumi records no dependency for a resource that is made inside `apply()`. It needs none, since it makes that call
   * only once the other resource exists. Here the call may come while planning, so the dependency is found by value.
   */
  noteAnswer({ nodes }: Declaration, value: Mapping): void {
    const node = nodes.at(-1);
    if (node?.kind !== 'resource') return;
    const names = entriesOf(value).filter(([key]) => /^(?:id|arn|name|bucket|identifier)$|_name$/.test(key));
    for (const [, name] of names) {
      if (typeof name === 'string' && name !== '') this.#byName.set(name, [...(this.#byName.get(name) ?? []), node]);
    }
  }

  #nodesOf(urns: readonly string[]): NodeId[] {
    return [...new Set(urns.flatMap((urn) => this.#byKey.get(urn)?.standsFor ?? []))].sort();
  }

  #namedIn(call: Call, type: LiveType): NodeId[] {
    const own = entriesOf(call.properties).filter(([name]) => !call.propertyDependencies?.get(name)?.length);
    const named = own.flatMap(([, value]) => textsIn(value)).flatMap((text) => this.#byName.get(text)?.[0] ?? []);
    return named.filter((node) => node.type !== type.text).map(({ id }) => id);
  }

  #take(id: NodeId, { urn, span }: Call): boolean {
    const ofConfig = Object.values(this.#runs.setting.request.config).map((value) => reveal(value));
    const isTelling = (text: string): boolean =>
      text.length >= SHORTEST_IN_NAME || (ofConfig.includes(text) && SHORT_PASSWORD.test(text));
    if (this.#runs.secrets.foundIn(urn.name).some(isTelling)) {
      const hint = 'Names are shown in plans, and are not encrypted in state.';
      this.#catalog.report(error('secret-not-allowed', `the name of a ${urn.type} holds a secret`, { hint, span }));
      return false;
    }
    if (!this.#ids.has(id)) return Boolean(this.#ids.add(id));
    const hint = 'Give one of them another name.';
    this.#catalog.report(error('duplicate-name', `two things would both be called ${id}`, { hint, span }));
    return false;
  }

  /** The properties of a node, from the call as it is made with the given values. */
  #evaluator(
    call: Call,
    dependsOn: readonly NodeId[],
    translate: (call: Call, values: NodeValues) => Translated,
    conform: (given: Evaluated<Value>) => Evaluated<Mapping>,
  ): (values: NodeValues) => Promise<Evaluated<Mapping>> {
    const located = (problem: Diagnostic): Diagnostic => ({ ...problem, path: undefined, span: call.span });
    return async (values) => {
      const recalled = await this.#recall(call, dependsOn, values);
      if (recalled.diagnostics.length > 0) return { value: {}, diagnostics: recalled.diagnostics };
      try {
        const { value, problems } = translate(recalled.value, values);
        if (problems.length > 0) return { value: {}, diagnostics: problems.map(located) };
        return conform({
          value: mapChildren(value, (part) => this.#runs.secrets.mark(part, SHORTEST_IN_VALUE)),
          diagnostics: [],
        });
      } catch (thrown) {
        if (!(thrown instanceof Failure)) throw thrown;
        return { value: {}, diagnostics: thrown.diagnostics.map(located) };
      }
    };
  }

  async #declare(call: Call): Promise<Declaration | undefined> {
    const { kind, urn, span } = call;
    if (kind === 'component') return { call, nodes: [], standsFor: this.#nodesOf(call.dependsOn), answer: () => ({}) };
    if (kind === 'inputs') return { call, id: call.key, nodes: [], standsFor: [call.key], answer: (value) => value };
    if (kind === 'provider') return this.#provider(call);
    if (urn.type === STACK_REFERENCE) return this.#stackReference(call);
    const typed = await findType(this.#catalog, urn.type, kind === 'invoke' ? 'lookup' : 'resource', span);
    if (!typed) return undefined;
    const { type, translator, names } = typed;
    const provider = call.provider
      ? this.#byKey.get(call.provider)?.id
      : await this.#catalog.usualProvider(type, names, () => span);
    const id = addressOfUrn(kind === 'invoke' ? { ...urn, name: String(this.#runs.numberOf(call)) } : urn);
    if (!provider || !this.#take(id, call)) return undefined;

    const defaults: Mapping = NAME_IS_KEY.test(urn.type) ? { key: urn.name } : {};
    const inputs = ({ properties }: Call): Translated =>
      translator.inputs(
        (properties.key ?? null) === null ? { ...properties, ...defaults } : properties,
        assetOptions(this.#runs, properties),
      );
    if (kind === 'invoke') {
      const node: LookupNode = { kind: 'lookup', ...this.#typed(call, id, type, [provider], inputs) };
      return { call, id, nodes: [node], standsFor: [], answer: (value) => translator.outputs(value) };
    }
    const dependsOn = [provider, ...this.#nodesOf(call.dependsOn)];
    if (kind === 'read') {
      const asItIs: LiveType = { ...type, conform: ({ value }) => ({ value: value as Mapping, diagnostics: [] }) };
      const idOnly = ({ properties }: Call): Translated => ({ value: properties, problems: [] });
      const node: LookupNode = { kind: 'lookup', existing: true, ...this.#typed(call, id, asItIs, dependsOn, idOnly) };
      const [hidden, answer] = [secretOutputsOf(call, typed), withNulls(typed)];
      const marked = (value: Mapping): Value =>
        mapChildren(value, (part, name) => (hidden.includes(String(name)) ? secret(part) : part));
      return { call, id, nodes: [node], standsFor: [id], answer: (value) => answer(marked(value) as Mapping) };
    }

    const trigger = await this.#trigger(call, id, dependsOn.slice(1));
    const named = this.#nodesOf(call.options.replaceWith ?? []).filter((one) => !one.startsWith('provider:'));
    const replaceWith = [...named, ...trigger.map((one) => one.id)];
    const all = [...new Set([...dependsOn, ...replaceWith, ...this.#namedIn(call, type)])];
    const locate = this.#locator(call, type, provider);
    const located = (now: Call, values: NodeValues): Translated =>
      inputs({ ...now, properties: locate(now.properties, values) });
    const options = resourceOptions(call, typed, replaceWith, this.#catalog);
    const node: ResourceNode = { kind: 'resource', ...this.#typed(call, id, type, all, located), options };
    return { call, id, nodes: [...trigger, node], standsFor: [id], answer: withNulls(typed) };
  }

  #locator(call: Call, type: LiveType, provider: NodeId): (properties: Mapping, values: NodeValues) => Mapping {
    const rule = locationRuleOf(call.urn.type, type.schema);
    if (!rule) return (properties) => properties;
    const name = call.properties['resourceGroupName'];
    const sources = call.propertyDependencies?.get('resourceGroupName') ?? [];
    const nodes =
      sources.length > 0
        ? sources.flatMap((urn) => this.#byKey.get(urn)?.nodes ?? [])
        : this.#byName.get(name as string);
    const group = nodes?.find((node) => 'type' in node && node.type === rule.groupType);
    const { request, project } = this.#runs.setting;
    return (properties, values) =>
      withLocation(properties, rule, type.text, {
        group: group && (values.get(group.id) ?? UNKNOWN),
        setting: rule.hasSetting
          ? valueAt(values.get(provider) ?? null, ['location'])
          : request.config[configNameFor(AZURE_LOCATION_KEY, project.name)],
      });
  }

  /** What resources and lookups have in common. The first of `dependsOn` is the provider. */
  #typed(
    call: Call,
    id: NodeId,
    type: LiveType,
    dependsOn: readonly NodeId[],
    translate: (call: Call, values: NodeValues) => Translated,
  ): Omit<LookupNode, 'kind'> {
    const locate = (): Call['span'] => call.span;
    return {
      id,
      type: type.text,
      providerType: type.providerType,
      provider: dependsOn[0] ?? '',
      dependsOn,
      locate,
      outputs: type.schema.outputs,
      inputs: this.#evaluator(call, dependsOn, translate, (given) => type.conform(given, locate)),
    };
  }

  async #builtIn(kind: 'resource' | 'lookup', text: string, { span }: Call): Promise<[LiveType, NodeId] | undefined> {
    const type = await this.#catalog.type(kind, text, span);
    const provider = type && (await this.#catalog.usualProvider(type, ['core'], () => span));
    return type && provider ? [type, provider] : undefined;
  }

  /** The option `replacementTrigger` is a value in state, with which the resource is replaced. */
  async #trigger(call: Call, owner: NodeId, dependsOn: readonly NodeId[]): Promise<ResourceNode[]> {
    const found =
      call.options.replacementTrigger === undefined ? undefined : await this.#builtIn('resource', 'core:Value', call);
    if (!found) return [];
    const inputs = ({ options }: Call): Translated => ({
      value: { triggers: options.replacementTrigger ?? null },
      problems: [],
    });
    const aliases = call.options.aliases
      ?.map((alias) => triggerOf(addressOfUrn(alias)))
      .filter((one) => one !== triggerOf(owner));
    const typed = this.#typed(call, triggerOf(owner), found[0], [found[1], ...dependsOn], inputs);
    return [{ kind: 'resource', ...typed, options: { aliases: [...new Set(aliases)] } }];
  }

  async #provider(call: Call): Promise<Declaration | undefined> {
    const { urn, span } = call;
    const pack = urn.type.split(':')[2] ?? '';
    const found = findPackage(this.#catalog, pack);
    if (!found) {
      const refusal = mapType(`${pack}:index:Provider`, 'resource');
      return refusal.ok ? undefined : this.#catalog.report({ ...(refusal.problems[0] as Diagnostic), span });
    }
    const { source, version } = found;
    const [model] = await this.#catalog.instancesOf({ name: found.name, source, version, span });
    const settings = model?.provider && (await this.#catalog.settingsOf(model.source));
    const name = nameFor([...urn.parents, pack, urn.name].join('-'));
    const id = `provider:${name}`;
    if (!settings || !this.#take(id, call)) return undefined;
    const [dependsOn, locate] = [this.#nodesOf(call.dependsOn), (): Call['span'] => span];
    const config = this.#evaluator(
      call,
      dependsOn,
      ({ properties }) => found.settings(properties, settings.own),
      (given) => this.#catalog.conformSettings(name, given, settings.checked, locate),
    );
    const { allowInSandbox = false, markObjects } = model.block ?? {};
    const node: GraphNode = {
      kind: 'provider',
      id,
      name,
      source: model.source,
      allowInSandbox,
      markObjects,
      dependsOn,
      locate,
      config,
    };
    return { call, id, nodes: [node], standsFor: [id], answer: () => ({}) };
  }

  /** `org/project/stack` is read by the lookup `org-project-stack` if there is one, or else from the project's folder. */
  async #stackReference(call: Call): Promise<Declaration | undefined> {
    const name = reveal(call.properties.id ?? UNKNOWN);
    if (typeof name !== 'string') {
      const message = 'the name of a stack reference must be known when planning';
      return this.#catalog.report(
        error('not-known-yet', message, { hint: 'Compute it from config.', span: call.span }),
      );
    }
    const answer = (value: Mapping): Mapping => {
      const outputs = valueAt(value, ['outputs']) ?? {};
      const all = reveal(outputs);
      const secretOutputNames = keysOf(isMapping(all) ? all : {}).filter((key) =>
        containsSecret(valueAt(outputs, [key])),
      );
      return { name, outputs, secretOutputNames };
    };
    const declared = this.#catalog.nodeCalled(nameFor(name));
    if (declared) return { call, id: declared, nodes: [], standsFor: [], answer };

    const found = await this.#builtIn('lookup', 'core:Stack', call);
    const id = addressOfUrn(call.urn);
    if (!found || !this.#take(id, call)) return undefined;
    const parts = name.split('/');
    const project = parts.length > 2 && parts[1] !== call.urn.project ? parts[1] : undefined;
    const value = { stack: parts.at(-1) ?? '', ...(project && { path: `../${project}` }) };
    const node: LookupNode = {
      kind: 'lookup',
      ...this.#typed(call, id, found[0], [found[1]], () => ({ value, problems: [] })),
    };
    return { call, id, nodes: [node], standsFor: [id], answer };
  }
}

const triggerOf = (address: NodeId): NodeId => `${address}/replacementTrigger`;
