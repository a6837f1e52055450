import { ERROR_CODES } from '../core/codes/index.js';
import { declarationOf, isRequired, typeOf, type Declaration, type Declarations } from '../core/declaration.js';
import { error, Failure } from '../core/diagnostic.js';
import { didYouMean } from '../core/spelling.js';
import { entriesOf, fieldOf, type Json } from '../core/value.js';
import type { Provider, TypeSchema } from '../plugin/provider-contract.js';
import { posix, resolve } from 'node:path';
import type { ProjectOptions } from './api.js';
import { programOf } from './load-stack.js';
import { projectHandle } from './project.js';
import { Session, type ProjectHandle } from './session.js';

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

export interface ExplainedType {
  readonly kind: 'type';
  readonly name: string;
  readonly description: string;
  /** Where it may stand in a program. */
  readonly sections: readonly ('resources' | 'lookups')[];
  readonly inputs: readonly ExplainedField[];
  readonly outputs: readonly ExplainedField[];
  /** The properties that it takes as a lookup, if it is a resource as well. */
  readonly lookupBy?: readonly string[];
  /** A whole block of YAML, ready to paste. */
  readonly example?: string;
}

export type Explanation =
  | ExplainedType
  | { readonly kind: 'code'; readonly name: string; readonly description: string }
  /** Every type, or the types and codes that match a word. */
  | { readonly kind: 'list'; readonly matches: readonly { readonly name: string; readonly description: string }[] };

const WORDS = { string: 'text', number: 'number', integer: 'whole number', boolean: 'true or false', any: 'anything' };
/** Fields below this depth only repeat their parents, as nested columns do. */
const DEEPEST = 3;

function typeInWords(declaration: Declaration): string {
  const type = typeOf(declaration);
  if (type === 'object') return 'mapping';
  if (type !== 'list' && type !== 'map') return WORDS[type];
  const [word, item] = type === 'list' ? ['list', declaration.items] : ['mapping', declaration.values];
  return item ? `${word} of ${typeInWords(declarationOf(item))}` : word;
}

function fieldsOf(
  declarations: Declarations | undefined,
  prefix = '',
  parents: readonly string[] = [],
): ExplainedField[] {
  return entriesOf(declarations ?? {}).flatMap(([key, declared]) => {
    const declaration = declarationOf(declared);
    const { description, allowed, items, values } = declaration;
    const field: ExplainedField = {
      name: prefix + key,
      type: typeInWords(declaration),
      required: isRequired(declaration),
      ...(description && { description }),
      ...(declaration.default !== undefined && { default: declaration.default }),
      ...(allowed && { allowed }),
      ...(declaration.secret && { secret: true }),
      ...(declaration.replaces && { replaces: true }),
    };
    if (parents.length >= DEEPEST || key === 'fields') return [field];
    const inner = declaration.fields ?? declarationOf(items ?? values).fields;
    return [field, ...fieldsOf(inner, `${field.name}${items ? '[]' : values ? '.*' : ''}.`, [...parents, key])];
  });
}

function explainType(name: string, resource: TypeSchema | undefined, lookup: TypeSchema | undefined): ExplainedType {
  const { description = '', example, inputs, outputs } = (resource ?? lookup) as TypeSchema;
  const sections = [...(resource ? (['resources'] as const) : []), ...(lookup ? (['lookups'] as const) : [])];
  const label = (name.split(':').at(-1) ?? '').replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
  const properties = example?.trim() ? `    properties:\n${example.trimEnd().replace(/^(?=.)/gm, '      ')}\n` : '';
  return {
    kind: 'type',
    name,
    description,
    sections,
    inputs: fieldsOf(inputs),
    outputs: fieldsOf(outputs),
    ...(resource && lookup && { lookupBy: Object.keys(lookup.inputs) }),
    ...(example !== undefined && { example: `${sections[0]}:\n  my-${label}:\n    type: ${name}\n${properties}` }),
  };
}

/** The built-in providers, and those of the project if there is one. */
async function providersOf(session: Session<ProjectHandle>): Promise<Map<string, Provider>> {
  const sources = new Map(session.plugins.builtInProviders.map((name) => [name, name]));
  for (const { name, source, file } of programOf(session).value.providers.values()) {
    if (!source || sources.has(source.text)) continue;
    sources.set(
      name,
      source.text.startsWith('.') ? `./${posix.join(posix.dirname(file.path), source.text)}` : source.text,
    );
  }
  const providers = new Map<string, Provider>();
  for (const [name, source] of sources) {
    const loaded = await session.plugins.provider(source);
    if (loaded.ok) providers.set(name, loaded.value);
  }
  return providers;
}

function handleOf(options: ProjectOptions): ProjectHandle {
  try {
    return projectHandle(options);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    return { dir: resolve(options.dir ?? '.'), program: {}, env: options.env ?? process.env, host: options.host ?? {} };
  }
}

/** Describes a type or an error code. Any other word is searched for, and no word lists every type. */
export function explain(topic: string | undefined, options: ProjectOptions = {}): Promise<Explanation> {
  return new Session(handleOf(options)).run(async (session): Promise<Explanation> => {
    const meaning = fieldOf<string>(ERROR_CODES, topic ?? '');
    if (topic && meaning) return { kind: 'code', name: topic, description: meaning };

    const types = [...(await providersOf(session))].flatMap(([prefix, provider]) =>
      [...new Set([...provider.resourceTypes, ...provider.lookupTypes])].map((type) =>
        explainType(`${prefix}:${type}`, provider.resourceSchema(type), provider.lookupSchema(type)),
      ),
    );
    const word = topic?.toLowerCase();
    const exact = types.find(({ name }) => name.toLowerCase() === word);
    if (exact) return exact;

    const codes = Object.entries(ERROR_CODES).map(([name, description]) => ({ name, description }));
    const all = [...types.map(({ name, description }) => ({ name, description })), ...(word ? codes : [])];
    const matches = all.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(word ?? ''));
    if (matches.length > 0) return { kind: 'list', matches };
    const hint =
      didYouMean(
        topic ?? '',
        all.map(({ name }) => name),
      ) ?? 'To list every type, run: drystone explain';
    throw new Failure(error('not-found', `no type or error code matches ${JSON.stringify(topic)}`, { hint }));
  });
}
