/** Finds a type by its name or by words, in the project's catalog and in the index of Terraform types. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ERROR_CODES } from '../../core/codes/index.js';
import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import { didYouMean, nearest } from '../../core/spelling.js';
import { pluginSource } from '../../evaluator/plugin-source.js';
import { fromYaml, toYaml, type Program } from '../../language/index.js';
import { isGitAddress, providerOfVendorType, TERRAFORM_PREFIX } from '../../plugin/plugin-loader.js';
import { programOf } from '../../project/load-stack.js';
import type { ProjectHandle, Workspace } from '../../project/workspace.js';
import { COMMON_TYPES } from '../../search/common-types.js';
import { INDEXED_TYPES, installCommand, type IndexedType } from '../../search/indexed-types.js';
import { splitType, typesSpelled } from '../../search/other-spellings.js';
import { searchTypes, type Searchable } from '../../search/search-types.js';
import { adviceOn, generatedTwins, terraformTwin } from '../../search/twins.js';
import { cloudNamed } from '../../search/words.js';
import {
  Catalog,
  generatedMeanings,
  generatedTypes,
  STANDARD_MODULES,
  type CatalogProvider,
  type Meanings,
} from './catalog.js';
import { LANGUAGE_WORDS } from './explain-language.js';

export interface FoundType {
  readonly name: string;
  readonly meanings: Meanings;
  /** Set if only the index knows the type, because its provider is not installed. Its properties are not known then. */
  readonly indexed?: IndexedType;
  /** It comes from a vendor's specification. */
  readonly isGenerated?: boolean;
}

export interface Match {
  readonly name: string;
  readonly description: string;
  /** The command that adds its provider, if the program lacks that. */
  readonly install?: string;
}

const isFile = (topic: string): boolean => isGitAddress(topic) || /^\.\.?[/\\]|\.(?:ya?ml|[cm]?[jt]s)$/i.test(topic);

function nearestWord(topic: string): string | undefined {
  const word = nearest(topic.replace(/^\$/, ''), LANGUAGE_WORDS);
  return word && `Did you mean "${word}"?`;
}

/** Schemas of Terraform types have no example, and seldom a description. */
function withCommonFacts(name: string, meanings: Meanings): Meanings {
  const common = COMMON_TYPES.get(name);
  if (!common || !meanings.resources) return meanings;
  const { inputs, outputs } = meanings.resources;
  const example = toYaml(fromYaml(common.example));
  return { ...meanings, resources: { description: common.description, example, inputs, outputs } };
}

function summaryOf(name: string, kind: Searchable['kind'], { resources, lookups, policies }: Meanings): Searchable {
  return { name, kind: policies ? 'other' : kind, description: (resources ?? lookups ?? policies)?.description ?? '' };
}

export class TypeFinder {
  readonly #catalog: Catalog;
  readonly #dir: string;
  readonly #program: Program;
  readonly #topic: string;
  #loading: Promise<CatalogProvider[]> | undefined;

  constructor(workspace: Workspace<ProjectHandle>, topic: string) {
    this.#catalog = new Catalog(workspace);
    this.#dir = workspace.handle.dir;
    this.#program = programOf(workspace).value;
    this.#topic = topic;
  }

  /** The reasons why providers or components did not load. */
  get problems(): readonly Diagnostic[] {
    return this.#catalog.diagnostics;
  }

  #providers(): Promise<CatalogProvider[]> {
    // A Terraform provider may have to be downloaded first, and none of its types has a colon.
    const download = !this.#topic.includes(':') && !providerOfVendorType(this.#topic);
    return (this.#loading ??= this.#catalog.providers(this.#program, { download }));
  }

  declares({ source }: IndexedType): boolean {
    return [...this.#program.providers.values()].some((block) => {
      const written = block.source?.text.toLowerCase() ?? '';
      return written.startsWith(TERRAFORM_PREFIX) && written.split(/[:/]/).slice(-2).join('/') === source;
    });
  }

  /** The type, component or policy that the topic names, in any letter case. A path starts at the folder `from`. */
  async exact(from = '.'): Promise<FoundType | undefined> {
    return isFile(this.#topic) ? this.#file(from) : this.#named(this.#topic);
  }

  /** The type that the topic starts with, if the path of a property follows it after a dot or a space. */
  async property(): Promise<{ readonly type: FoundType; readonly path: string } | undefined> {
    const [, name, path] = /^(\S*[:/][^\s.:/]+|[a-z\d]+_\w+)(?:\.| +)([^\s:/]+)$/.exec(this.#topic) ?? [];
    const type = name === undefined ? undefined : await this.#named(name);
    return type && path && !type.indexed ? { type, path } : undefined;
  }

  /** Which type to choose, if the same thing can be written as several. */
  async adviceOn(name: string): Promise<string | undefined> {
    const providers = await this.#providers();
    const builtIn = providers.flatMap(({ name: own, source, offered }) =>
      own === source ? [...offered.resources] : [],
    );
    return adviceOn(name, builtIn, [...generatedTypes(providers).keys()]);
  }

  async #generated(topic: string): Promise<FoundType | undefined> {
    if (!/[:/]/.test(topic)) return undefined;
    const providers = await this.#providers();
    const names = [...generatedTypes(providers).keys()];
    const [, bare = topic, version = ''] = /^(.*)(@[\w-]+)$/.exec(topic) ?? [];
    const listed = names.find((name) => name.toLowerCase() === bare.toLowerCase());
    // A provider takes types that it does not list. A misspelling, or the start of a name, is not meant as one.
    const isPart = (name: string): boolean => name.toLowerCase().startsWith(topic.toLowerCase());
    if (!listed && (/\s|\.[^/:]*$/.test(topic) || nearest(bare, names) || names.some(isPart))) return undefined;
    const name = (listed ?? bare) + version;
    const meanings = generatedMeanings(name, providers);
    return meanings && { name, meanings, isGenerated: true };
  }

  async #named(topic: string): Promise<FoundType | undefined> {
    const isMeant = (name: string): boolean => name.toLowerCase() === topic.toLowerCase();
    const standard = STANDARD_MODULES.find(isMeant);
    const module = standard && (await this.#catalog.module(standard));
    if (module) return { name: standard, meanings: module.meanings };

    const readers = new Map((await this.#providers()).flatMap(({ types }) => [...types]));
    const name = readers.has(topic) ? topic : [...readers.keys()].find(isMeant);
    const meanings = readers.get(name ?? '')?.();
    if (name && meanings) return { name, meanings: withCommonFacts(name, meanings) };

    const indexed = (await this.#indexed()).find((type) => isMeant(type.name));
    if (!indexed) return this.#generated(topic);
    const schema = { description: indexed.description, inputs: {}, outputs: {} };
    const bare = Object.fromEntries(indexed.sections.map((section) => [section, schema]));
    return { name: indexed.name, meanings: withCommonFacts(indexed.name, bare), indexed };
  }

  async #file(from: string): Promise<FoundType> {
    // A path is typed as the shell completes it, or as the program spells it.
    const inProject = resolve(this.#dir, this.#topic);
    const file = [resolve(from, this.#topic), inProject].find((path) => existsSync(path)) ?? inProject;
    const source = isGitAddress(this.#topic) ? this.#topic : pluginSource(file, '.', this.#dir);
    const module = await this.#catalog.module(source);
    if (module) return { name: source, meanings: module.meanings };
    if (this.problems.length > 0) throw new Failure(this.problems);
    const hint = 'For the types of a provider, add it to the program and run: drystone explain';
    throw new Failure(error('not-found', `${source} is neither a component nor a policy`, { hint }));
  }

  /** An installed provider speaks for itself, since its version may differ from that of the index. */
  async #indexed(): Promise<IndexedType[]> {
    const installed = new Set((await this.#providers()).map(({ source }) => /\/([\w-]+)$/.exec(source)?.[1]));
    return [...INDEXED_TYPES.values()].filter(({ provider }) => !installed.has(provider));
  }

  async #modules(): Promise<Searchable[]> {
    const modules: Searchable[] = [];
    for (const source of STANDARD_MODULES) {
      const module = await this.#catalog.module(source);
      if (module) modules.push(summaryOf(source, 'component', module.meanings));
    }
    return modules;
  }

  /** What the program can use as it is. A large provider has one line for all its types. */
  async all(): Promise<Match[]> {
    const types = (await this.#providers()).flatMap(({ name, source, large, types }): Match[] => {
      if (!large) return [...types].map(([type, read]) => summaryOf(type, 'type', read()));
      return [{ name, description: `${types.size} types from ${source}: search them with drystone explain WORD` }];
    });
    const generated = (await this.#providers()).flatMap(({ name, generated: own }): Match[] => {
      const names = [...(own?.list().keys() ?? [])];
      const description = `${names.length} types from the vendor's specification, such as ${names[0]}`;
      return own ? [{ name, description }] : [];
    });
    return [...types, ...generated, ...(await this.#modules())].map(({ name, description }) => ({ name, description }));
  }

  async #searchable(): Promise<(Searchable & Match)[]> {
    // The types of a large provider are searched by name, so that none of them has to be read.
    const provided = (await this.#providers()).flatMap(({ source, large, types }) => {
      const kind = source.startsWith(TERRAFORM_PREFIX) ? 'terraform' : 'type';
      return [...types].map(([name, read]): Searchable => {
        const description = INDEXED_TYPES.get(name)?.description;
        return large || description ? { name, kind, description: description ?? '' } : summaryOf(name, kind, read());
      });
    });
    const indexed = (await this.#indexed()).map((type) => ({
      name: type.name,
      kind: 'terraform' as const,
      description: type.description,
      ...(!this.declares(type) && { install: installCommand(type) }),
    }));
    const codes = Object.entries(ERROR_CODES).map(([name, description]) => ({
      name,
      description,
      kind: 'other' as const,
    }));
    const generated = Array.from(generatedTypes(await this.#providers()), ([name, description]) => ({
      name,
      description: description || (INDEXED_TYPES.get(terraformTwin(name) ?? '')?.description ?? ''),
      kind: 'generated' as const,
    }));
    return [...(await this.#modules()), ...provided, ...indexed, ...generated, ...codes];
  }

  #clouds(): string[] {
    const { providers, resources } = this.#program;
    const sources = [...providers.values()].map(({ name, source }) => source?.text.split('/').at(-1) ?? name);
    const types = [...resources.values()].map(({ type }) => splitType(type?.text.replace(/^std:/, '') ?? '').provider);
    return [...sources, ...types].flatMap((word) => cloudNamed(word) ?? []);
  }

  /** What matches the topic, best first. If nothing does, it guesses or throws, unless no match is `needed`. */
  async search(needed = true): Promise<Match[]> {
    const topic = this.#topic;
    // A name that ends in an underscore, such as `aws_`, asks for the types that start with it.
    const start = topic.endsWith('_') ? topic.toLowerCase() : '';
    const items = (await this.#searchable()).filter(({ name }) => name.startsWith(start));
    const names = items.map(({ name }) => name);
    const generated = items.filter(({ kind }) => kind === 'generated');
    const service = topic.toLowerCase().replace(/[:/*]+$/, '');
    const isOfService = ({ name }: Match): boolean =>
      name.toLowerCase().startsWith(service) && /[:/]/.test(name.charAt(service.length));
    const ofService = /[:.]/.test(topic) ? generated.filter(isOfService) : [];
    if (ofService.length > 0) return ofService.map(({ name, description }) => ({ name, description }));
    const clouds = this.#clouds();
    const looksLikeType = /^[\w-]+[:_]\S+$/.test(topic) || providerOfVendorType(topic) !== undefined;
    const own = items.filter(({ kind }) => kind === 'type').map(({ name }) => name);
    const spelled = looksLikeType
      ? [
          ...typesSpelled(topic, own),
          ...generatedTwins(
            topic,
            generated.map(({ name }) => name),
          ),
        ]
      : [];
    const { provider, words } = splitType(topic);
    const query = looksLikeType ? [provider, ...words].join(' ') : topic;

    const found = new Set([
      ...spelled.flatMap((name) => items.filter((item) => item.name === name)),
      ...searchTypes(query, items, { clouds }),
      ...items.filter(({ name }) => name.toLowerCase().includes(topic.toLowerCase())),
    ]);
    const misspelt = found.size === 0 ? (didYouMean(topic, names) ?? nearestWord(topic)) : undefined;
    const mayGuess = needed && found.size === 0 && !misspelt && !looksLikeType;
    const matches = mayGuess ? searchTypes(query, items, { clouds, loose: true }) : [...found];
    if (matches.length > 0 || !needed) {
      return matches.map(({ name, description, install }) => ({ name, description, ...(install && { install }) }));
    }
    const hint = misspelt ?? 'To list every type, run: drystone explain';
    // A provider that did not load may be the one that has it.
    const unloaded = this.problems.map((one) => ({ ...one, severity: 'warning' as const }));
    const message = `no type or error code matches ${JSON.stringify(topic)}`;
    throw new Failure([error('not-found', message, { hint }), ...unloaded]);
  }
}
