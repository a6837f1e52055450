/** Finds the providers that stand for Pulumi's packages. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import type { Mapping } from '../../core/value.js';
import { isPath } from '../../plugin/plugin-loader.js';
import type { Answer, Provider, TypeSchema } from '../../plugin/provider-contract.js';
import { providerName, valueOrFail } from '../../project/declared-providers.js';
import type { ProjectHandle, Workspace } from '../../project/workspace.js';
import { mapPackage, mapType, UNTRANSLATED } from '../../pulumi/names/index.js';
import type { MappedPackage, MappedType, Translated, Translator } from '../../pulumi/names/types.js';
import type { Findings } from './findings.js';
import { entriesIn, keyIn, textIn, type PulumiProject } from './read-project.js';

export interface OpenedType {
  readonly mapped: MappedType;
  readonly provider: Provider;
  readonly schema: TypeSchema;
  readonly translator: Translator;
  /** False if Drystone has its properties under Pulumi's names. */
  readonly renames: boolean;
}

const MANIFESTS = ['package.json', 'requirements.txt', 'pyproject.toml', 'Pipfile', 'go.mod'];
const unchanged = (value: Mapping): Translated => ({ value, problems: [] });

export const packageNameOf = (token: string): string => token.split(':')[0] ?? '';

export class Packages {
  /** The Pulumi providers that the project keeps in a folder. They run as they are. */
  readonly own = new Map<string, MappedPackage>();
  readonly #workspace: Workspace<ProjectHandle>;
  readonly #project: PulumiProject;

  constructor(workspace: Workspace<ProjectHandle>, project: PulumiProject, findings: Findings) {
    this.#workspace = workspace;
    this.#project = project;
    const plugins = keyIn(keyIn(project.root, 'plugins')?.value, 'providers')?.value;
    for (const item of plugins?.kind === 'list' ? plugins.items : []) {
      const [name, path] = [textIn(item, 'name'), textIn(item, 'path')];
      if (name && path) this.#addOwn(name, isPath(path) ? path : `./${path}`);
    }
    const packages = keyIn(project.root, 'packages')?.value;
    for (const { key, keySpan, value } of entriesIn(packages)) {
      const source = textIn(packages, key) ?? textIn(value, 'source');
      if (source && isPath(source)) this.#addOwn(key, source);
      else if (!mapPackage(key))
        findings.note(
          keySpan,
          `the package ${JSON.stringify(key)} is left out`,
          `Install it with Pulumi, and declare it under "providers" with "source: pulumi:${key}".`,
        );
    }
  }

  #addOwn(name: string, path: string): void {
    if (!mapPackage(name)) this.own.set(name, { name, source: `pulumi:${path}`, settings: unchanged });
  }

  find(name: string): MappedPackage | undefined {
    const found = mapPackage(name) ?? this.own.get(name);
    if (!found || found.source === found.name || this.own.has(name)) return found;
    return { ...found, name: providerName(this.#workspace, found.name, new Set()) };
  }

  /** The packages that a program in another language lists as its dependencies. */
  dependencies(): string[] {
    const { files } = this.#workspace;
    const folders = ['.', textIn(this.#project.root, 'main') ?? '.'];
    const paths = folders.flatMap((folder) => MANIFESTS.map((name) => join(folder, name)));
    const texts = paths
      .filter((path) => existsSync(join(files.dir, path)))
      .map((path) => decodeText(files.read(path)).text);
    const names = texts.flatMap((text) => [...text.matchAll(/(?:@pulumi\/|pulumi[-_])([a-z][\w-]*)/gi)]);
    const found = names.map(([, name = '']) => name.toLowerCase().replaceAll('_', '-').replace(/-sdk$/, ''));
    return [...new Set([...found.filter((name) => mapPackage(name)), ...this.own.keys()])];
  }

  /** It throws if the provider cannot be had, since names cannot be translated without its schema. */
  async open({ source, version }: MappedPackage): Promise<Provider> {
    return valueOrFail(await this.#workspace.plugins.provider(source, { constraint: version }));
  }

  #map(token: string, kind: MappedType['kind']): Answer<MappedType> {
    const own = this.own.get(packageNameOf(token));
    if (!own) return mapType(token, kind);
    const parts = token.split(':').slice(1);
    const providerType = (parts.length > 1 ? parts : ['index', ...parts]).join(':').replace(/\/[^/:]*:/, ':');
    const type = `${own.name}:${providerType}`;
    return { ok: true, value: { kind, type, providerType, package: own, translator: () => UNTRANSLATED } };
  }

  /** The `Failure` that it gives back says why the type cannot be converted. */
  async openType(token: string, kind: MappedType['kind']): Promise<OpenedType | Failure> {
    const answer = this.#map(token, kind);
    if (!answer.ok) return new Failure(answer.problems);
    const mapped = { ...answer.value, package: this.find(packageNameOf(token)) ?? answer.value.package };
    const provider = await this.open(mapped.package);
    const schema = provider[kind === 'resource' ? 'resourceSchema' : 'lookupSchema'](mapped.providerType);
    const renames = !this.own.has(packageNameOf(token)) && packageNameOf(token) !== 'kubernetes';
    if (schema) return { mapped, provider, schema, translator: mapped.translator(schema), renames };
    const message = `${token} is ${mapped.type}, which this version of ${mapped.package.source} does not have`;
    return new Failure(
      error('not-converted', message, { hint: `For the nearest types, run: drystone explain ${mapped.type}` }),
    );
  }
}
