import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ERROR_CODES, type ErrorCode } from '../../core/codes/index.js';
import {
  declarationOf,
  isRequired,
  typeOf,
  type Declaration,
  type Declarations,
  type TypeName,
} from '../../core/declaration.js';
import { error, Failure } from '../../core/diagnostic.js';
import { didYouMean } from '../../core/spelling.js';
import { entriesOf, mappingOf, type Json, type JsonObject } from '../../core/value.js';
import { pluginSource } from '../../evaluator/plugin-source.js';
import { toYaml } from '../../language/index.js';
import { isGitAddress } from '../../plugin/plugin-loader.js';
import type { TypeSchema } from '../../plugin/provider-contract.js';
import type { ProjectOptions } from '../../project/options.js';
import { Catalog, projectIfAny, SECTIONS, STANDARD_MODULES, type Meanings, type Section } from './catalog.js';
import { programOf } from '../../project/load-stack.js';
import { Workspace, withoutWorkspace, type ProjectHandle } from '../../project/workspace.js';
import { checked, PROJECT } from '../../project/check-options.js';

export interface ExplainedField {
  /** With the fields around it, such as `partitionKey.name` or `indexes[].name`. */
  readonly name: string;
  /** In plain words, such as `list of text`. */
  readonly type: string;
  readonly required: boolean;
  readonly description?: string;
  readonly default?: Json;
  readonly allowed?: readonly Json[];
  readonly secret?: true;
  /** A change replaces the resource. */
  readonly replaces?: true;
}

/** A resource type, a component or a policy. */
export interface ExplainedType {
  readonly kind: 'type';
  readonly name: string;
  readonly description: string;
  /** Where it may stand in a program. */
  readonly sections: readonly ('resources' | 'lookups' | 'policies')[];
  readonly inputs: readonly ExplainedField[];
  readonly outputs: readonly ExplainedField[];
  /** The properties that it takes as a lookup, if it is a resource as well. */
  readonly lookupBy?: readonly string[];
  /** A whole block of YAML, ready to paste. */
  readonly example?: string;
}

interface Match {
  readonly name: string;
  readonly description: string;
}

export type Explanation =
  | ExplainedType
  | { readonly kind: 'code'; readonly name: string; readonly description: string; readonly remedy: string }
  /** Every type, or the types and codes that match a word. */
  | { readonly kind: 'list'; readonly matches: readonly Match[] };

/** For one value, and for several. */
const WORDS: Readonly<Record<TypeName, readonly [string, string]>> = {
  string: ['text', 'text'],
  number: ['number', 'numbers'],
  integer: ['whole number', 'whole numbers'],
  boolean: ['true or false', 'true or false'],
  list: ['list', 'lists'],
  map: ['mapping', 'mappings'],
  object: ['mapping', 'mappings'],
  any: ['anything', 'anything'],
};
/** Fields below this depth only repeat their parents, as nested columns do. */
const DEEPEST = 3;

function typeInWords(declaration: Declaration, several = false): string {
  const word = WORDS[typeOf(declaration)][several ? 1 : 0];
  const item = declaration.items ?? declaration.values;
  return item ? `${word} of ${typeInWords(declarationOf(item), true)}` : word;
}

export function explainFields(declarations: Declarations | undefined, prefix = '', depth = 0): ExplainedField[] {
  return entriesOf(declarations ?? {}).flatMap(([key, declared]) => {
    const declaration = declarationOf(declared);
    const { description, allowed, items, values } = declaration;
    const field: ExplainedField = {
      name: prefix + key,
      type: typeInWords(declaration),
      required: isRequired(declaration),
      ...(description && { description }),
      ...(declaration.default !== undefined && !declaration.secret && { default: declaration.default }),
      ...(allowed && { allowed }),
      ...(declaration.secret && { secret: true }),
      ...(declaration.replaces && { replaces: true }),
    };
    if (depth >= DEEPEST || (key === 'fields' && depth > 0)) return [field];
    const inner = declaration.fields ?? declarationOf(items ?? values).fields;
    return [field, ...explainFields(inner, `${field.name}${items ? '[]' : values ? '.*' : ''}.`, depth + 1)];
  });
}

/** A value of the right kind, to be replaced by a real one. */
function placeholder(declaration: Declaration): Json {
  if (declaration.allowed?.[0] !== undefined) return declaration.allowed[0];
  const type = typeOf(declaration);
  if (type === 'list') return [placeholder(declarationOf(declaration.items))];
  if (type === 'map' || type === 'object') return requiredFields(declaration.fields ?? {});
  return type === 'boolean' ? true : type === 'number' || type === 'integer' ? (declaration.min ?? 1) : 'change-me';
}

function requiredFields(fields: Declarations): JsonObject {
  const required = entriesOf(fields).filter(([, declared]) => isRequired(declarationOf(declared)));
  return mappingOf(required.map(([name, declared]) => [name, placeholder(declarationOf(declared))]));
}

function exampleOf(name: string, section: Section, { example, inputs }: TypeSchema): string {
  const label = (
    name
      .replace(/\.\w+$/, '')
      .split(/[:/]/)
      .at(-1) ?? ''
  )
    .replace(/(?<=[a-z])(?=[A-Z])|[^\w-]+/g, '-')
    .toLowerCase();
  const [what, settings] = section === 'policies' ? ['source', 'config'] : ['type', 'properties'];
  const values = (example ?? toYaml(requiredFields(inputs)).replace(/^\{\}$/m, '')).trimEnd();
  const body = values.trim() ? `    ${settings}:\n${values.replace(/^(?=.)/gm, '      ')}\n` : '';
  return `${section}:\n  my-${label}:\n    ${what}: ${toYaml(name).trim()}\n${body}`;
}

export function explainType(name: string, meanings: Meanings): ExplainedType {
  const sections = SECTIONS.filter((section) => meanings[section]);
  const [section = 'resources'] = sections;
  const schema = meanings[section] ?? { inputs: {}, outputs: {} };
  return {
    kind: 'type',
    name,
    description: schema.description ?? '',
    sections,
    inputs: explainFields(schema.inputs),
    outputs: explainFields(schema.outputs),
    ...(meanings.resources && meanings.lookups && { lookupBy: Object.keys(meanings.lookups.inputs) }),
    example: exampleOf(name, section, schema),
  };
}

const isCode = (topic: string): topic is ErrorCode => Object.hasOwn(ERROR_CODES, topic);

async function explainCode(name: ErrorCode): Promise<Explanation> {
  const { REMEDIES } = await import('../../core/codes/remedies.js');
  return { kind: 'code', name, description: ERROR_CODES[name], remedy: REMEDIES[name] };
}

const isFile = (topic: string): boolean => isGitAddress(topic) || /^\.\.?[/\\]|\.(?:ya?ml|[cm]?[jt]s)$/i.test(topic);

async function explainFile(catalog: Catalog, topic: string, from: string, dir: string): Promise<ExplainedType> {
  // A path is typed as the shell completes it, or as the program spells it.
  const file = [resolve(from, topic), resolve(dir, topic)].find((path) => existsSync(path)) ?? resolve(dir, topic);
  const source = isGitAddress(topic) ? topic : pluginSource(file, '.', dir);
  const module = await catalog.module(source);
  if (module) return explainType(source, module.meanings);
  if (catalog.diagnostics.length > 0) throw new Failure(catalog.diagnostics);
  const hint = 'For the types of a provider, add it to the program and run: drystone explain';
  throw new Failure(error('not-found', `${source} is neither a component nor a policy`, { hint }));
}

export async function explainWord(workspace: Workspace<ProjectHandle>, topic: string): Promise<Explanation> {
  const catalog = new Catalog(workspace);
  const word = topic.toLowerCase();
  // A Terraform provider may have to be downloaded first, and none of its types has a colon.
  const providers = await catalog.providers(programOf(workspace).value, { download: !topic.includes(':') });
  const readers = new Map(providers.flatMap(({ types }) => [...types]));
  const exact = readers.has(topic) ? topic : [...readers.keys()].find((name) => name.toLowerCase() === word);
  const meanings = readers.get(exact ?? '')?.();
  if (exact && meanings) return explainType(exact, meanings);

  const summary = (name: string, of: Meanings): Match => ({
    name,
    description: (of.resources ?? of.lookups ?? of.policies)?.description ?? '',
  });
  // The types of a large provider are searched by name, so that none of them has to be read.
  const all = providers.flatMap(({ name, source, large, types }): Match[] => {
    if (!large) return [...types].map(([type, read]) => summary(type, read()));
    if (word) return [...types.keys()].map((type) => ({ name: type, description: '' }));
    return [{ name, description: `${types.size} types from ${source}: search them with drystone explain WORD` }];
  });
  for (const source of STANDARD_MODULES) {
    const module = await catalog.module(source);
    if (module && source.toLowerCase() === word) return explainType(source, module.meanings);
    if (module) all.push(summary(source, module.meanings));
  }
  if (word) all.push(...Object.entries(ERROR_CODES).map(([name, description]) => ({ name, description })));

  const matches = all.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(word));
  if (matches.length > 0) return { kind: 'list', matches };
  const names = all.map(({ name }) => name);
  const hint = didYouMean(topic, names) ?? 'To list every type, run: drystone explain';
  // A provider that did not load may be the one that has it.
  const unloaded = catalog.diagnostics.map((one) => ({ ...one, severity: 'warning' as const }));
  throw new Failure([
    error('not-found', `no type or error code matches ${JSON.stringify(topic)}`, { hint }),
    ...unloaded,
  ]);
}

/**
 * Describes a type, a component or policy (`std:Name`, or its file), or an error code. Any other word is searched
 * for, and no word lists every type.
 */
export function explain(topic = '', options: ProjectOptions = {}): Promise<Explanation> {
  return withoutWorkspace(() =>
    new Workspace(projectIfAny(checked('explain', options, PROJECT))).run((workspace): Promise<Explanation> => {
      if (isCode(topic)) return explainCode(topic);
      if (isFile(topic)) return explainFile(new Catalog(workspace), topic, options.dir ?? '.', workspace.handle.dir);
      return explainWord(workspace, topic);
    }),
  );
}
