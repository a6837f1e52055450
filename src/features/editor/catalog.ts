/** Everything that a program may name as a `type` or a `source`, for `explain`, the editor schemas and the reference. */
import { resolve } from 'node:path';
import { builtIn } from '../../../stdlib/index.js';
import type { Declarations } from '../../core/declaration.js';
import { Failure, type Diagnostic } from '../../core/diagnostic.js';
import type { SourceSpan } from '../../core/source.js';
import { mappingOf } from '../../core/value.js';
import { pluginDiagnostic, pluginSource, projectPath } from '../../evaluator/plugin-source.js';
import { gatherNeeds, sourceKey, wishesFor } from '../../evaluator/provider-needs.js';
import { readComponent, type Body, type Program, type Text } from '../../language/index.js';
import { isComponent } from '../../plugin/define-component.js';
import { isPolicy } from '../../plugin/define-policy.js';
import { isGitAddress, isPath, providerOfVendorType, schemeOf, writtenType } from '../../plugin/plugin-loader.js';
import type { Provider, TypeSchema } from '../../plugin/provider-contract.js';
import type { ProjectOptions } from '../../project/options.js';
import type { ProjectHandle, Workspace } from '../../project/workspace.js';
import { projectHandle } from '../../project/stack-names.js';

export const SECTIONS = ['resources', 'lookups', 'policies'] as const;
export type Section = (typeof SECTIONS)[number];
/** What one name means in each section where it may stand. The settings of a policy are its `inputs`. */
export type Meanings = Readonly<Partial<Record<Section, TypeSchema | undefined>>>;

/** The types that a provider makes from a vendor's specification. */
export interface CatalogGenerated {
  /** What their names start with. It is empty if they go by the vendor's own names. */
  readonly prefix: string;
  /** The descriptions of those that are shipped, by their whole names. */
  readonly list: () => ReadonlyMap<string, string>;
  /** It also reads one that is not listed, such as another version. */
  readonly read: (type: string) => Meanings | undefined;
}

export interface CatalogProvider {
  readonly name: string;
  /** As the program spells it. */
  readonly source: string;
  readonly settings: Declarations;
  readonly description: string | undefined;
  readonly looseInputs: boolean;
  /** It has so many types that each is only read when it is asked for. */
  readonly large: boolean;
  /** By their whole names. */
  readonly types: ReadonlyMap<string, () => Meanings>;
  /** The whole names of those that fit each section. */
  readonly offered: Readonly<Record<'resources' | 'lookups', ReadonlySet<string>>>;
  /** They are in neither `types` nor `offered`. */
  readonly generated: CatalogGenerated | undefined;
}

/** A component or a policy. */
export interface CatalogModule {
  readonly meanings: Meanings;
  /** Of a YAML component. */
  readonly body?: Body;
}

const MANY_TYPES = 100;
const VENDOR_NAMED = ['aws', 'azure'];

export const STANDARD_MODULES: readonly string[] = Object.keys(builtIn.modules).map((name) => `std:${name}`);

/** A project with nothing in it, which sees only what is built in. */
export function emptyProject({ dir = '.', env = process.env, host = {} }: ProjectOptions): ProjectHandle {
  return { dir: resolve(dir), program: {}, env, host };
}

export function projectIfAny(options: ProjectOptions): ProjectHandle {
  try {
    return projectHandle(options);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    return emptyProject(options);
  }
}

/** Tells a component's `type` from a provider's, such as `aws:s3:Bucket` or `aws_vpc`. */
export function namesModule(type: string, providers: readonly CatalogProvider[]): boolean {
  if (isPath(type) || isGitAddress(type) || type.startsWith('std:')) return true;
  return !type.includes(':') && !providerOfVendorType(type) && !providers.some(({ types }) => types.has(type));
}

export function generatedMeanings(type: string, providers: readonly CatalogProvider[]): Meanings | undefined {
  if (providers.some(({ types }) => types.has(type))) return undefined;
  return providers.map(({ generated }) => generated?.read(type)).find(Boolean);
}

/** The descriptions of all generated types that are shipped, by their whole names. */
export function generatedTypes(providers: readonly CatalogProvider[]): Map<string, string> {
  return new Map(providers.flatMap(({ generated }) => [...(generated?.list() ?? [])]));
}

function describeGenerated(name: string, source: string, provider: Provider): CatalogGenerated | undefined {
  const { generatedTypes: listed } = provider;
  if (!listed) return undefined;
  const prefix = VENDOR_NAMED.includes(source) ? '' : `${name}:`;
  return {
    prefix,
    list: () => new Map(listed().map((type) => [writtenType(source, name, type.name), type.description ?? ''])),
    read(written) {
      const type = written.slice(prefix.length);
      const resources = writtenType(source, name, type) === written ? provider.resourceSchema(type) : undefined;
      return resources && { resources, lookups: provider.lookupSchema(type) };
    },
  };
}

function describeProvider(name: string, source: string, provider: Provider): CatalogProvider {
  const prefix = schemeOf(source).wholeTypeNames ? '' : `${name}:`;
  const types = new Map<string, () => Meanings>();
  for (const type of [...provider.resourceTypes, ...provider.lookupTypes]) {
    types.set(prefix + type, () => ({
      resources: provider.resourceSchema(type),
      lookups: provider.lookupSchema(type),
    }));
  }
  const { settings, description } = provider;
  const { looseInputs } = provider.traits;
  const whole = (names: readonly string[]): Set<string> => new Set(names.map((type) => prefix + type));
  const offered = { resources: whole(provider.resourceTypes), lookups: whole(provider.lookupTypes) };
  const generated = describeGenerated(name, source, provider);
  return {
    name,
    source,
    settings,
    description,
    looseInputs,
    large: types.size > MANY_TYPES,
    types,
    offered,
    generated,
  };
}

/** Loads plugins to describe them. What does not load is left out, and noted in `diagnostics`. */
export class Catalog {
  readonly diagnostics: Diagnostic[] = [];
  readonly #workspace: Workspace<ProjectHandle>;

  constructor(workspace: Workspace<ProjectHandle>) {
    this.#workspace = workspace;
  }

  /** A written source as the loader takes it. */
  sourceOf({ text, span }: Text): string {
    return pluginSource(text, span.file.path, this.#workspace.files.dir);
  }

  /** The built-in providers then the program's, then those that its components bring, each source once. */
  async providers(program: Program, { download = true } = {}): Promise<CatalogProvider[]> {
    const { plugins } = this.#workspace;
    const wanted = new Map<string, { name: string; written?: Text }>();
    for (const name of plugins.builtInProviders) wanted.set(name, { name });
    for (const { name, source } of program.providers.values()) {
      if (source && !wanted.has(this.sourceOf(source))) wanted.set(this.sourceOf(source), { name, written: source });
    }
    const needs = download ? await gatherNeeds(program, this.#workspace) : [];
    for (const { name, source, span } of needs) {
      const isThere = [...wanted.keys()].some((other) => sourceKey(other) === sourceKey(source));
      if (!isThere) wanted.set(source, { name, written: span && { text: source, span } });
    }
    const providers: CatalogProvider[] = [];
    for (const [source, { name, written }] of wanted) {
      if (!download && schemeOf(source).downloaded) continue;
      const loaded = await plugins.provider(source, { constraint: wishesFor(source, program, needs).constraint });
      if (loaded.ok) providers.push(describeProvider(name, written?.text ?? source, loaded.value));
      else this.#note(loaded.problems, written?.span);
    }
    return providers;
  }

  /** `source` is as the loader takes it. Undefined if it does not load, or is neither a component nor a policy. */
  async module(source: string, namedAt?: SourceSpan): Promise<CatalogModule | undefined> {
    const loaded = await this.#workspace.plugins.module(source);
    if (!loaded.ok) {
      this.#note(loaded.problems, namedAt);
      return undefined;
    }
    if (loaded.value.kind === 'yaml') return this.#yamlComponent(loaded.value.file, namedAt);
    const { value } = loaded.value;
    if (isComponent(value)) {
      const { description, example, inputs = {} } = value;
      return { meanings: { resources: { description, example, inputs, outputs: {} } } };
    }
    if (!isPolicy(value)) return undefined;
    return { meanings: { policies: { description: value.description, inputs: value.config ?? {}, outputs: {} } } };
  }

  #yamlComponent(file: string, namedAt: SourceSpan | undefined): CatalogModule | undefined {
    const { files } = this.#workspace;
    const { value: body, diagnostics } = readComponent(files, projectPath(files.dir, file), namedAt);
    for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
    if (!body.complete) return undefined;
    const outputs = mappingOf([...body.outputs.keys()].map((name) => [name, 'any'] as const));
    return { body, meanings: { resources: { description: body.description, inputs: body.declarations, outputs } } };
  }

  #note(problems: readonly Diagnostic[], namedAt: SourceSpan | undefined): void {
    for (const problem of problems) this.diagnostics.push(pluginDiagnostic(problem, namedAt));
  }
}
