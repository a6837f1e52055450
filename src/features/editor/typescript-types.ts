/** The TypeScript declarations of a project: its config values, every type of its Terraform providers, and the generated types that it names. */
import {
  declarationOf,
  isRequired,
  takesOtherFields,
  typeOf,
  type Declaration,
  type Declarations,
} from '../../core/declaration.js';
import { entriesOf } from '../../core/value.js';
import type { Program } from '../../language/index.js';
import { isLateInput } from '../../plugin/build-component.js';
import { schemeOf } from '../../plugin/plugin-loader.js';
import type { TypeSchema } from '../../plugin/provider-contract.js';
import { generatedMeanings, type CatalogProvider } from './catalog.js';

/** What a program gives to a resource, what it reads from one, or what it reads from `config`. */
type Side = 'properties' | 'result' | 'config';

const HEADER = `// Written by "drystone schema". Do not edit it.
import type { Json, Output } from 'drystone';
`;

const keyCode = (key: string): string => (/^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key));

/** A config value with a default is always there. */
const optionalMark = (declared: Declaration): string =>
  declared.optional && declared.default === undefined ? '?' : '';

/** The first sentence only. Whole descriptions would be most of the file. */
function commentOf(description: string | undefined): string {
  const [sentence = ''] = (description ?? '')
    .replace(/\s+/g, ' ')
    .trim()
    .split(/(?<=\w\w\.) (?=[A-Z])/);
  return sentence && `/** ${sentence.replaceAll('*/', '* /')} */ `;
}

/** Writes each distinct object type once. Large providers repeat the same nested blocks thousands of times. */
class TypeWriter {
  readonly #names = new Map<string, string>();
  readonly #counts = new Map<string, number>();
  readonly #referred = { properties: new Map<Declarations, string>(), result: new Map<Declarations, string>() };
  readonly #references: string[] = [];

  get aliases(): string[] {
    return [...Array.from(this.#names, ([code, name]) => `type ${name} = ${code};`), ...this.#references];
  }

  /** `wanted` names the type, unless an equal one has a name already. */
  object(fields: Declarations, side: Side, wanted: string): string {
    const members = entriesOf(fields).map(([key, declared]) => this.#member(key, declarationOf(declared), side));
    if (takesOtherFields(fields)) members.push('[other: string]: any');
    const code = `{ ${members.join('; ')} }`;
    const known = this.#names.get(code);
    if (known) return known;
    const name = this.#newName(wanted);
    this.#names.set(code, name);
    return name;
  }

  #newName(wanted: string): string {
    const stem = wanted.replace(/^\d|\W/g, '_');
    const count = (this.#counts.get(stem) ?? 0) + 1;
    this.#counts.set(stem, count);
    return `${stem}$${count}`;
  }

  /** The name is settled before the fields are written, because they may refer to it. */
  #refer(fields: Declarations, side: 'properties' | 'result', ref: string): string {
    const known = this.#referred[side].get(fields);
    if (known) return known;
    const name = this.#newName(ref);
    this.#referred[side].set(fields, name);
    this.#references.push(`type ${name} = ${this.object(fields, side, ref)};`);
    return name;
  }

  #member(key: string, declaration: Declaration, side: Side): string {
    const type = this.#type(declaration, side, key);
    // A schema does not say which optional outputs are always filled in, so all count as present.
    if (side === 'result') return `${keyCode(key)}: ${type}`;
    const start = commentOf(declaration.description) + keyCode(key);
    if (side === 'properties') return isRequired(declaration) ? `${start}: ${type}` : `${start}?: ${type} | null`;
    return `${start}${optionalMark(declaration)}: ${type}`;
  }

  #type(declaration: Declaration, side: Side, key: string): string {
    const { allowed, fields, items, values, oneOf, ref } = declaration;
    if (allowed?.length) return `(${allowed.map((choice) => JSON.stringify(choice)).join(' | ')})`;
    if (oneOf?.length) return `(${oneOf.map((form) => this.#type(declarationOf(form), side, key)).join(' | ')})`;
    if (fields && ref !== undefined && side !== 'config') return this.#refer(fields, side, ref);
    if (fields) return this.object(fields, side, key);
    const type = typeOf(declaration);
    if (type === 'list') return `ReadonlyArray<${this.#type(declarationOf(items), side, key)}>`;
    if (type === 'map' || type === 'object') return `Record<string, ${this.#type(declarationOf(values), side, key)}>`;
    if (type === 'any') return side === 'result' ? 'any' : 'Json';
    return type === 'integer' ? 'number' : type;
  }

  config({ config }: Program): string[] {
    return Array.from(config.values(), ({ name, declaration }) => {
      const type = this.#type(declaration, 'config', name);
      const start = `${commentOf(declaration.description)}readonly ${keyCode(name)}${optionalMark(declaration)}`;
      return `      ${start}: ${isLateInput(declaration) ? `Output<${type}>` : type};`;
    });
  }

  entry(type: string, { inputs, outputs }: TypeSchema): string {
    const properties = this.object(inputs, 'properties', type);
    const result = this.object({ id: 'string', ...outputs }, 'result', type);
    return `    ${keyCode(type)}: { properties: ${properties}; result: ${result} };`;
  }
}

/** Where two providers offer the same type, such as google and google-beta, the first one describes it. There are too many generated types to write them all, so only those among `named` are. */
export function typescriptTypes(
  program: Program,
  providers: readonly CatalogProvider[],
  named: Iterable<string> = [],
): string {
  const writer = new TypeWriter();
  const config = writer.config(program);
  const entries = { resources: new Map<string, string>(), lookups: new Map<string, string>() };
  for (const { types } of providers.filter(({ source }) => schemeOf(source).wholeTypeNames)) {
    for (const [type, read] of types) {
      for (const section of ['resources', 'lookups'] as const) {
        const schema = read()[section];
        if (schema && !entries[section].has(type)) entries[section].set(type, writer.entry(type, schema));
      }
    }
  }
  for (const type of new Set(named)) {
    const meanings = generatedMeanings(type, providers);
    for (const section of ['resources', 'lookups'] as const) {
      const { inputs, outputs } = meanings?.[section] ?? {};
      if (inputs) entries[section].set(type, writer.entry(type, { inputs, outputs: { ...inputs, ...outputs } }));
    }
  }
  return [
    HEADER,
    "declare module 'drystone' {",
    ['  interface ProjectTypes {', '    config: {', config, '    };', '  }'],
    ['  interface ResourceTypes {', [...entries.resources.values()], '  }'],
    ['  interface LookupTypes {', [...entries.lookups.values()], '  }'],
    '}\n',
    writer.aliases,
    '',
  ]
    .flat(2)
    .join('\n');
}
