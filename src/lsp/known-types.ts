import type { Declarations } from '../core/declaration.js';
import { pluginSource } from '../evaluator/plugin-source.js';
import {
  Catalog,
  generatedMeanings,
  generatedTypes,
  namesModule,
  STANDARD_MODULES,
  type CatalogProvider,
  type Meanings,
  type Section,
} from '../features/editor/catalog.js';
import type { Program } from '../language/index.js';
import type { ProjectHandle, Workspace } from '../project/workspace.js';

/** The types, components and policies that a project can name. */
export class KnownTypes {
  readonly providers: readonly CatalogProvider[];
  readonly #catalog: Catalog;
  readonly #dir: string;
  readonly #meanings = new Map<string, Promise<Meanings | undefined>>();
  #generated: ReadonlyMap<string, string> | undefined;

  private constructor(catalog: Catalog, providers: readonly CatalogProvider[], dir: string) {
    this.#catalog = catalog;
    this.providers = providers;
    this.#dir = dir;
  }

  static async load(workspace: Workspace<ProjectHandle>, program: Program): Promise<KnownTypes> {
    const catalog = new Catalog(workspace);
    return new KnownTypes(catalog, await catalog.providers(program), workspace.files.dir);
  }

  /** `from` is the file that names the type, where a path starts. */
  meaningsOf(type: string, from: string): Promise<Meanings | undefined> {
    const source = pluginSource(type, from, this.#dir);
    const meanings = this.#meanings.get(source) ?? this.#find(type, source);
    this.#meanings.set(source, meanings);
    return meanings;
  }

  /** `source` is as the program spells it. */
  settingsOf(source: string): Declarations | undefined {
    return this.providers.find((provider) => provider.source === source)?.settings;
  }

  /** The names of the providers' types, and of the standard components and policies. */
  names(): string[] {
    return [...this.providers.flatMap(({ types }) => [...types.keys()]), ...STANDARD_MODULES];
  }

  /** The descriptions of the generated types, by name. None of them is read. */
  generated(): ReadonlyMap<string, string> {
    return (this.#generated ??= generatedTypes(this.providers));
  }

  /** Reading all the types of a large provider would take too long for a keystroke. */
  isOfLargeProvider(type: string): boolean {
    return this.providers.some(({ large, types }) => large && types.has(type));
  }

  /** Whether a provider has the type for this section. It does not read the type. */
  offers(type: string, section: Section): boolean {
    return section !== 'policies' && this.providers.some(({ offered }) => offered[section].has(type));
  }

  async #find(type: string, source: string): Promise<Meanings | undefined> {
    if (namesModule(type, this.providers)) return (await this.#catalog.module(source))?.meanings;
    const listed = this.providers.find(({ types }) => types.has(type));
    return listed ? listed.types.get(type)?.() : generatedMeanings(type, this.providers);
  }
}
