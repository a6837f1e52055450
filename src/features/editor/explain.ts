import { ERROR_CODES, type ErrorCode } from '../../core/codes/index.js';
import {
  declarationOf,
  fieldsWithin,
  isRequired,
  typeOf,
  type Declaration,
  type Declarations,
  type TypeName,
} from '../../core/declaration.js';
import { error, Failure } from '../../core/diagnostic.js';
import { askAbout, didYouMean } from '../../core/spelling.js';
import { entriesOf, mappingOf, type Json } from '../../core/value.js';
import type { ProjectOptions } from '../../project/options.js';
import { projectIfAny, SECTIONS, type Meanings } from './catalog.js';
import { exampleText } from './example.js';
import type { ExplainedWord } from './explain-language.js';
import type { FoundType, Match } from './find-types.js';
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
  /** It has fields that are not listed. Explaining `TYPE.NAME` lists them. */
  readonly more?: true;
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
  /** What it takes and gives as a lookup, if it is a resource as well. */
  readonly lookup?: Pick<ExplainedType, 'inputs' | 'outputs' | 'example'>;
  /** A whole block of YAML, ready to paste. */
  readonly example?: string;
  /** The command that installs its provider. Until then, its properties and outputs are not known. */
  readonly install?: string;
  /** Which type to choose, if the same thing can be written as several. */
  readonly advice?: string;
  /** Set if one property or output was asked for. `inputs` and `outputs` then hold that one, and what is inside it. */
  readonly path?: string;
}

export type Explanation =
  | ExplainedType
  | { readonly kind: 'code'; readonly name: string; readonly description: string; readonly remedy: string }
  /** Every type, or the types and codes that match the words of `query`, best first. */
  | {
      readonly kind: 'list';
      readonly query?: string;
      readonly matches: readonly Match[];
      /** What `query` means in the language, if it is a key, a function or a name. `matches` may be empty then. */
      readonly language?: readonly ExplainedWord[];
    };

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
/** A generated type may have thousands of fields. It is listed only as deep as fits this number. */
const MOST_FIELDS = 100;

export function typeInWords(declaration: Declaration, several = false): string {
  const forms = new Set(declaration.oneOf?.map((form) => typeInWords(declarationOf(form), several)));
  if (forms.size > 0) return [...forms].join(' or ');
  const word = WORDS[typeOf(declaration)][several ? 1 : 0];
  const item = declaration.items ?? declaration.values;
  return item ? `${word} of ${typeInWords(declarationOf(item), true)}` : word;
}

/** The fields inside a value, and what their names start with. */
function inside(name: string, declaration: Declaration): [Declarations | undefined, string] {
  const { items, values } = declaration;
  const fields = fieldsWithin(values ? declarationOf(values) : declaration);
  return [fields, `${name}${items ? '[]' : values ? '.*' : ''}.`];
}

export function explainFields(declarations: Declarations | undefined, prefix = '', depth = 0): ExplainedField[] {
  return entriesOf(declarations ?? {}).flatMap(([key, declared]) => {
    const declaration = declarationOf(declared);
    const { description, allowed } = declaration;
    const field: ExplainedField = {
      name: prefix + key,
      type: typeInWords(declaration),
      required: isRequired(declaration),
      ...(description && { description }),
      ...(declaration.default !== undefined && !declaration.secret && { default: declaration.default }),
      ...(allowed && !declaration.secret && { allowed }),
      ...(declaration.secret && { secret: true }),
      ...(declaration.replaces && { replaces: true }),
    };
    const [inner, start] = inside(field.name, declaration);
    if (!inner || (key === 'fields' && prefix)) return [field];
    return depth >= DEEPEST ? [{ ...field, more: true as const }] : [field, ...explainFields(inner, start, depth + 1)];
  });
}

function fittingFields(declarations: Declarations | undefined, prefix = '', leastLevels = 0): ExplainedField[] {
  let fields = explainFields(declarations, prefix, DEEPEST - leastLevels);
  for (let levels = leastLevels + 1; levels <= DEEPEST; levels++) {
    const deeper = explainFields(declarations, prefix, DEEPEST - levels);
    if (deeper.length > MOST_FIELDS) break;
    fields = deeper;
  }
  return fields;
}

/** The field at a path, with what is inside it. Where there is no such field, it gives the names that there are. */
function fieldAt(declarations: Declarations, [step = '', ...rest]: readonly string[], prefix = ''): Located {
  const names = Object.keys(declarations);
  const key = names.find((name) => name === step) ?? names.find((name) => name.toLowerCase() === step.toLowerCase());
  if (key === undefined) return { fields: [], step, names, prefix };
  const declaration = declarationOf(declarations[key]);
  if (rest.length === 0) return { fields: fittingFields({ [key]: declaration }, prefix, 1), step, names, prefix };
  const [inner = {}, start] = inside(prefix + key, declaration);
  return fieldAt(inner, rest, start);
}

interface Located {
  readonly fields: readonly ExplainedField[];
  /** The last step that was taken, the names beside it, and the path before it. */
  readonly step: string;
  readonly names: readonly string[];
  readonly prefix: string;
}

function explainPath({ name, meanings }: FoundType, path: string): ExplainedType {
  const sections = SECTIONS.filter((section) => meanings[section]);
  const schema = meanings[sections[0] ?? 'resources'];
  const steps = path.split(/(?:\[\d*\]|\.\*)*(?:\.|$)/).filter(Boolean);
  const [input, output] = [fieldAt(schema?.inputs ?? {}, steps), fieldAt(schema?.outputs ?? {}, steps)];
  const [first] = [...input.fields, ...output.fields];
  if (!first) {
    const { step, names, prefix } = output.prefix.length > input.prefix.length ? output : input;
    const around = prefix ? `${name}.${prefix.replace(/(?:\[\]|\.\*)?\.$/, '')}` : name;
    const begun = names.filter((one) => one.toLowerCase().startsWith(step.toLowerCase())).slice(0, 1);
    const hint =
      didYouMean(step, names) ??
      begun.map((one) => askAbout(step, one))[0] ??
      `To list them, run: drystone explain ${around.replaceAll('[]', '')}`;
    throw new Failure(error('unknown-property', `${around} has no property ${JSON.stringify(step)}`, { hint }));
  }
  const outputs = input.fields.length > 0 ? [] : output.fields;
  return { kind: 'type', name, path: first.name, description: '', sections, inputs: input.fields, outputs };
}

export function explainType(name: string, meanings: Meanings, isGenerated = false): ExplainedType {
  const fieldsOf = isGenerated ? fittingFields : explainFields;
  const sections = SECTIONS.filter((section) => meanings[section]);
  const [section = 'resources'] = sections;
  const schema = meanings[section] ?? { inputs: {}, outputs: {} };
  return {
    kind: 'type',
    name,
    description: schema.description ?? '',
    sections,
    inputs: fieldsOf(schema.inputs),
    outputs: fieldsOf(
      mappingOf(entriesOf(schema.outputs).filter(([, output]) => declarationOf(output).filledIn !== true)),
    ),
    ...(meanings.resources &&
      meanings.lookups && {
        lookupBy: Object.keys(meanings.lookups.inputs),
        lookup: {
          inputs: fieldsOf(meanings.lookups.inputs),
          outputs: fieldsOf(meanings.lookups.outputs),
          example: exampleText(name, 'lookups', meanings.lookups),
        },
      }),
    example: exampleText(name, section, schema),
  };
}

const isCode = (topic: string): topic is ErrorCode => Object.hasOwn(ERROR_CODES, topic);

async function explainCode(name: ErrorCode): Promise<Explanation> {
  const { REMEDIES } = await import('../../core/codes/remedies.js');
  return { kind: 'code', name, description: ERROR_CODES[name], remedy: REMEDIES[name] };
}

export async function explainWord(
  workspace: Workspace<ProjectHandle>,
  topic: string,
  from?: string,
): Promise<Explanation> {
  const [{ TypeFinder }, { installCommand }, { explainLanguage }] = await Promise.all([
    import('./find-types.js'),
    import('../../search/indexed-types.js'),
    import('./explain-language.js'),
  ]);
  // `explain types secret` searches for a word without explaining what it means in the language.
  const finder = new TypeFinder(workspace, topic.replace(/^types +/, ''));
  if (!topic) return { kind: 'list', matches: await finder.all() };
  const language = explainLanguage(topic);
  // A plain word, such as `secret`, may be meant as a search for types too.
  if (language.length > 0 && !/^[a-z_]+$/.test(topic)) return { kind: 'list', query: topic, matches: [], language };
  const found = await finder.exact(from);
  const property = found ? undefined : await finder.property();
  if (property) return explainPath(property.type, property.path);
  if (!found && language.length > 0)
    return { kind: 'list', query: topic, matches: await finder.search(false), language };
  if (!found) return { kind: 'list', query: topic, matches: await finder.search() };
  const advice = await finder.adviceOn(found.name);
  const explained = { ...explainType(found.name, found.meanings, found.isGenerated), ...(advice && { advice }) };
  if (!found.indexed) return explained;
  const { kind, name, description, sections, example } = explained;
  const hasExample = found.meanings.resources?.example !== undefined;
  const install = installCommand(found.indexed);
  return {
    kind,
    name,
    description,
    sections,
    inputs: [],
    outputs: [],
    ...(hasExample && { example }),
    install,
    ...(advice && { advice }),
  };
}

/**
 * Describes a type, a component or policy (`std:Name`, or its file), an error code, or a word of the language. Any other word is searched
 * for, and no word lists every type.
 */
export function explain(topic = '', options: ProjectOptions = {}): Promise<Explanation> {
  return withoutWorkspace(() =>
    new Workspace(projectIfAny(checked('explain', options, PROJECT))).run((workspace): Promise<Explanation> => {
      if (isCode(topic)) return explainCode(topic);
      return explainWord(workspace, topic.trim(), options.dir);
    }),
  );
}
