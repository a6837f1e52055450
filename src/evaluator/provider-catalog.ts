import { error, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { didYouMean, listWords, nearest } from '../core/spelling.js';
import { toValue, type ProviderBlock } from '../language/index.js';
import { isPath, nameOfSource, providerOfVendorType, schemeOf, writtenType } from '../plugin/plugin-loader.js';
import type { Provider, TypeSchema } from '../plugin/provider-contract.js';
import { pluginDiagnostic, pluginSource } from './plugin-source.js';
import type { Compiler } from './compiler.js';
import type { ProviderInstance } from './provider-instance.js';
import { gatherNeeds, refusalOfNeed, sourceKey, wishesFor, type ProviderNeed } from './provider-needs.js';
import { cloudOf, terraformPeersOf } from './provider-peers.js';
import { looksLikeTerraformType, widenInputs, widenSettings } from './terraform-providers.js';

export type Kind = 'resource' | 'lookup';

/** `aws:dynamodb:Table` is the prefix `aws` and the name `dynamodb:Table`. `aws_vpc` is `aws` and `aws_vpc`. */
export interface SplitType {
  readonly kind: Kind;
  readonly text: string;
  readonly prefix: string;
  readonly name: string;
}

export function schemaIn({ provider }: ProviderInstance, { kind, name }: SplitType): TypeSchema | undefined {
  const schema = kind === 'resource' ? provider?.resourceSchema(name) : provider?.lookupSchema(name);
  return schema && provider?.traits.looseInputs
    ? { inputs: widenInputs(schema.inputs), outputs: schema.outputs }
    : schema;
}

const hasWholeTypeNames = (source: string): boolean => schemeOf(source).wholeTypeNames;

/** The program's provider instances. A built-in one that is not declared is there too, and loads on first need. */
export class ProviderCatalog {
  readonly #compiler: Compiler;
  readonly #instances = new Map<string, ProviderInstance>();
  /** By source and leader. Only those that a resource gets without a pick are also in `#instances`. */
  readonly #followers = new Map<string, ProviderInstance>();
  #needs: ProviderNeed[] = [];

  constructor(compiler: Compiler) {
    this.#compiler = compiler;
  }

  get declared(): ProviderInstance[] {
    return [...this.#instances.values()].filter(({ block }) => block);
  }

  get names(): string[] {
    return [...new Set([...this.#instances.keys(), ...this.#compiler.request.plugins.builtInProviders])];
  }

  /** Loads the providers that the program declares, and then those that its components bring. */
  async loadDeclared(): Promise<void> {
    const { program, files } = this.#compiler.request;
    const needs = await gatherNeeds(program, this.#compiler.request);
    this.#needs = [...needs];
    for (const block of program.providers.values()) {
      const source = pluginSource(block.source?.text ?? block.name, block.file.path, files.dir);
      const refusal = this.#refusalOf(block);
      if (refusal && !block.broken) this.#compiler.report(refusal);
      let provider = refusal ? undefined : await this.#load(source, block.source?.span ?? block.nameSpan);
      if (provider?.traits.looseInputs)
        provider = { ...provider, settings: widenSettings(provider.settings, block.config) };
      this.#instances.set(block.name, { name: block.name, source, block, provider });
    }
    await this.bring(needs);
  }

  /** Adds an instance for each need that no instance meets. */
  async bring(needs: readonly ProviderNeed[]): Promise<void> {
    for (const need of needs) {
      const { source, version, span } = need;
      const refusal = refusalOfNeed(need, this.#compiler.request.plugins.builtInProviders);
      if (refusal) this.#compiler.report(refusal);
      if (!schemeOf(source).downloaded) continue;
      this.#compiler.request.onNeed?.(need);
      const isLate = !this.#needs.some((one) => one.source === source && one.version === version);
      if (isLate) this.#needs.push(need);
      const cloud = cloudOf(source);
      if (cloud) await this.loadForPrefix(cloud, span);
      const [present] = this.ofSource(source);
      if (present && isLate) this.#checkVersion(present, need);
      if (present) continue;

      const provider = await this.#load(source, span);
      const settings = provider && widenSettings(provider.settings, undefined);
      const model = { source, provider: provider && settings && { ...provider, settings } };
      const leaders = cloud ? this.builtInsBeside(undefined, this.#usualBuiltIns(cloud)) : [];
      for (const leader of leaders.length > 0 ? leaders : [undefined]) {
        const instance = this.follower(model, leader, leaders.length < 2);
        this.#instances.set(instance.name, instance);
      }
    }
  }

  /** For a component that a `build` function adds, whose needs were not known when the version was chosen. */
  #checkVersion({ source, provider }: ProviderInstance, { version, span }: ProviderNeed): void {
    if (!version || provider?.satisfies?.(version) !== false) return;
    const message = `a component needs ${source} ${version}, but the project uses ${provider.version}`;
    const hint = 'Add this provider and version to "providers" of the TypeScript component that uses it.';
    this.#compiler.report(error('provider-not-installed', message, { hint, span }));
  }

  ofSource(source: string): ProviderInstance[] {
    return [...this.#instances.values()].filter((instance) => sourceKey(instance.source) === sourceKey(source));
  }

  /** The one declared built-in provider that a Terraform provider with no settings has to agree with, if any. */
  leaderOfBare({ source, block }: ProviderInstance): ProviderInstance | undefined {
    const cloud = cloudOf(source);
    const isNeeded = this.#needs.some((need) => sourceKey(need.source) === sourceKey(source));
    const [leader, other] = cloud && isNeeded && !block?.config ? this.#usualBuiltIns(cloud) : [];
    return leader?.block && !other ? leader : undefined;
  }

  #usualBuiltIns(cloud: string): ProviderInstance[] {
    return this.#usual(cloud, this.ofSource(cloud));
  }

  /**
   * The built-in providers for a component that lists its providers. They follow the picked Terraform providers, or
   * else the declared ones if `usual` is not declared.
   */
  builtInsBeside(
    picked: readonly ProviderInstance[] | undefined,
    usual: readonly ProviderInstance[],
  ): readonly ProviderInstance[] {
    const undeclared = usual.find(({ block }) => !block);
    const leaders = picked ?? (undeclared ? terraformPeersOf(undeclared.source, this.declared) : []);
    return leaders.length > 0 ? leaders.map((leader) => this.builtInOf(leader, usual[0])) : usual;
  }

  /** The built-in provider that acts where `instance` does. `model` is any instance of that built-in provider. */
  builtInOf(instance: ProviderInstance, model = this.ofSource(cloudOf(instance.source) ?? '')[0]): ProviderInstance {
    if (!model || instance.source === model.source) return instance;
    return instance.follows ?? this.follower(model, instance);
  }

  /** The instance of the model's source that takes its settings from `leader`. Its name hides no other provider. */
  follower(
    { source, provider }: Pick<ProviderInstance, 'source' | 'provider'>,
    leader: ProviderInstance | undefined,
    isOnlyOne = false,
  ): ProviderInstance {
    const key = `${sourceKey(source)} ${leader?.name}`;
    const known = this.#followers.get(key);
    if (known) return known;
    const short = nameOfSource(source).toLowerCase();
    const isTaken = this.#compiler.request.plugins.builtInProviders.includes(short) && short !== source;
    const wanted = `${isTaken ? 'tf-' : ''}${short}${isOnlyOne ? '' : `-for-${leader?.name}`}`;
    const taken = new Set([...this.names, ...Array.from(this.#followers.values(), ({ name }) => name)]);
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}-${count}`;
    const instance: ProviderInstance = { name, source, block: undefined, provider, brought: true, follows: leader };
    this.#followers.set(key, instance);
    return instance;
  }

  #refusalOf({ name, nameSpan, source: written }: ProviderBlock): Diagnostic | undefined {
    const builtIn = this.#compiler.request.plugins.builtInProviders;
    if (written || builtIn.includes(name)) return undefined;
    const cloud = Object.entries({ aws: /^amazon/i, azure: /^microsoft/i, gcp: /^g(?:oogle|cloud)/i }).find(
      ([, other]) => other.test(name),
    )?.[0];
    const hint =
      didYouMean(name, builtIn) ??
      `${cloud ? `Did you mean "${cloud}"? That is the built-in one. To use another provider:\n` : ''}Add "source:" with a file, an npm package, or one of ${listWords(builtIn, 'or')}. For a Terraform provider, write "source: terraform:OWNER/${name}".`;
    return error('unknown-provider', `there is no built-in provider called ${JSON.stringify(name)}`, {
      hint,
      span: nameSpan,
    });
  }

  async #load(source: string, span: SourceSpan | undefined): Promise<Provider | undefined> {
    const { plugins, program } = this.#compiler.request;
    const { constraint, spans } = wishesFor(source, program, this.#needs);
    const answer = await plugins.provider(source, { constraint });
    if (answer.ok) return answer.value;
    const related = spans.map((wish) => ({ message: 'a version is asked for here', span: wish }));
    for (const problem of answer.problems)
      this.#compiler.report({ ...pluginDiagnostic(problem, span), ...(related.length > 1 && { related }) });
    return undefined;
  }

  loaded(name: string): ProviderInstance | undefined {
    return this.#instances.get(name);
  }

  async named(name: string, span: SourceSpan | undefined): Promise<ProviderInstance | undefined> {
    if (!this.#instances.has(name) && this.#compiler.request.plugins.builtInProviders.includes(name)) {
      this.#instances.set(name, { name, source: name, block: undefined, provider: await this.#load(name, span) });
    }
    return this.#instances.get(name);
  }

  /** A Terraform provider called `random` does not hide the built-in types that start with `random:`. */
  async loadForPrefix(prefix: string, span: SourceSpan | undefined): Promise<void> {
    const namesake = await this.named(prefix, span);
    const hidden =
      hasWholeTypeNames(namesake?.source ?? '') && this.#compiler.request.plugins.builtInProviders.includes(prefix);
    if (!hidden || [...this.#instances.values()].some(({ source }) => source === prefix)) return;
    const name = `built-in-${prefix}`;
    this.#instances.set(name, { name, source: prefix, block: undefined, provider: await this.#load(prefix, span) });
  }

  /** Every instance of one source goes by the names of all of them, and by the name of the source. */
  #goesBy({ name, source }: ProviderInstance, prefix: string): boolean {
    return name === prefix || this.#instances.get(prefix)?.source === source || nameOfSource(source) === prefix;
  }

  offers(instance: ProviderInstance, type: SplitType): boolean {
    const vendor = providerOfVendorType(type.name);
    const named = hasWholeTypeNames(instance.source)
      ? type.text === type.name
      : type.text === type.name
        ? vendor === instance.source
        : vendor !== instance.source && this.#goesBy(instance, type.prefix);
    return named && schemaIn(instance, type) !== undefined;
  }

  /** Those that a resource without `options.provider` could use. Call `loadForPrefix` for the prefix first. */
  candidates(type: SplitType): ProviderInstance[] {
    const offering = [...this.#instances.values()].filter((instance) => this.offers(instance, type));
    const own = offering.filter(({ brought }) => !brought);
    return this.#usual(type.prefix, own.length > 0 ? own : offering);
  }

  #usual(prefix: string, offering: ProviderInstance[]): ProviderInstance[] {
    const namesake = this.#instances.get(prefix);
    if (!namesake || !offering.includes(namesake)) return offering;
    // A built-in provider that is declared under another name, and that nothing picks, is meant as the default.
    const standIns = namesake.block ? [] : offering.filter(({ block, name }) => block && !this.#isPicked(name));
    return standIns.length > 0 ? standIns : [namesake];
  }

  #isPicked(name: string): boolean {
    const { resources, lookups } = this.#compiler.request.program;
    return [...resources.values(), ...lookups.values()].some(
      ({ options: { provider } }) =>
        provider &&
        JSON.stringify(toValue(provider))
          .split(/[^\w-]+/)
          .includes(name),
    );
  }

  /** True if a provider that failed to load may be the one that offers the type. */
  mayHaveFailed(type: string): boolean {
    const [prefix = '', rest] = type.split(':');
    return [...this.#instances.values()].some((instance) => {
      if (instance.provider) return false;
      if (hasWholeTypeNames(instance.source))
        return rest === undefined && (looksLikeTerraformType(type) || type === nameOfSource(instance.source));
      const misspelt =
        !instance.block?.source && !isPath(instance.source) && nearest(instance.name, [prefix]) !== undefined;
      const ofTerraform = rest === undefined && this.#goesBy(instance, type.split('_')[0] ?? '');
      return misspelt || ofTerraform || this.#goesBy(instance, prefix);
    });
  }

  /** The resource types that start as `type` does: with `aws:`, or with `aws_`. None if no such provider is here. */
  async resourceTypesBeside(type: string): Promise<string[]> {
    const vendor = providerOfVendorType(type);
    if (vendor) return this.#generatedBeside(vendor, type);
    const [prefix = '', rest] = type.split(':');
    if (rest === undefined) {
      const start = `${type.split('_')[0]}_`;
      return [...this.#instances.values()]
        .flatMap(({ source, provider }) => (provider && hasWholeTypeNames(source) ? provider.resourceTypes : []))
        .filter((name) => name.startsWith(start));
    }
    await this.loadForPrefix(prefix, undefined);
    const listed = [...this.#instances.values()]
      .filter((instance) => !hasWholeTypeNames(instance.source) && this.#goesBy(instance, prefix))
      .flatMap(({ provider }) => provider?.resourceTypes.map((name) => `${prefix}:${name}`) ?? []);
    return listed.length > 0 ? listed : this.#generatedBeside(prefix, type);
  }

  /** A pattern may be meant for a type that is not shipped, such as a custom resource. It then gives one such type too. */
  async #generatedBeside(source: string, pattern: string): Promise<string[]> {
    const provider = await this.#builtIn(source);
    const names = (provider?.generatedTypes?.() ?? []).map(({ name }) => writtenType(source, source, name));
    const sample = pattern.replaceAll('*', 'xx');
    const isUnlisted =
      names.length > 0 && !nearest(pattern, names) && provider?.resourceSchema(sample.replace(`${source}:`, ''));
    return isUnlisted || (names.length > 0 && pattern.includes('@')) ? [...names, sample] : names;
  }

  async #builtIn(source: string): Promise<Provider | undefined> {
    const { plugins } = this.#compiler.request;
    const answer = plugins.builtInProviders.includes(source) ? await plugins.provider(source) : undefined;
    return answer?.ok ? answer.value : undefined;
  }

  /** The shipped types that the built-in providers make from their vendors' specifications. */
  async generatedTypeNames(): Promise<string[]> {
    const sources = this.#compiler.request.plugins.builtInProviders;
    return (await Promise.all(sources.map((source) => this.#generatedBeside(source, '')))).flat();
  }

  /** Every type that a misspelt one may have meant. */
  async typeNames(kind: Kind, prefix: string): Promise<string[]> {
    const close = nearest(prefix, this.names);
    const names: string[] = [];
    for (const { source, provider } of this.#instances.values()) {
      if (provider && hasWholeTypeNames(source))
        names.push(...(kind === 'resource' ? provider.resourceTypes : provider.lookupTypes));
    }
    for (const name of close === undefined ? this.names : [close]) {
      if (hasWholeTypeNames(this.#instances.get(name)?.source ?? '')) continue;
      const answer = this.#instances.has(name) ? undefined : await this.#compiler.request.plugins.provider(name);
      const provider = answer?.ok ? answer.value : this.#instances.get(name)?.provider;
      for (const type of (kind === 'resource' ? provider?.resourceTypes : provider?.lookupTypes) ?? [])
        names.push(`${name}:${type}`);
    }
    return names;
  }
}
