import { declarationOf, isRequired, typeOf, type Declaration, type Declarations, type TypeName } from '../../../core/declaration.js';
import { jsonSchemaOf, type SchemaWrapper } from '../../../core/json-schema.js';
import { mappingOf, type Json, type JsonObject } from '../../../core/value.js';

const EXPRESSION = '\\$\\{';
const NUMBER = '^\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*$';
const TRUTHS = ['true', 'false', 'yes', 'no', 'on', 'off'];

/** JSON Schema has no flag for letter case. */
function inAnyCase(words: readonly string[]): string {
  const letter = (one: string): string =>
    /[a-z]/i.test(one) ? `[${one.toLowerCase()}${one.toUpperCase()}]` : one.replace(/[$()*+.?[\\\]^{|}/]/, '\\$&');
  return `^(${words.map((word) => word.replace(/./gsu, letter)).join('|')})$`;
}

/** A bare number or truth value is text too. Naming their types would make editors suggest `true` and `false`. */
const ANY_SCALAR: JsonObject = { if: { type: ['object', 'array'] }, ...thenApply({ type: 'string' }) };

export function thenApply(schema: JsonObject): JsonObject {
  // oxlint-disable-next-line unicorn/no-thenable -- the keyword of JSON Schema, on plain data
  return { then: schema };
}

/**
 * Turns declarations into schemas of what people may type, which is more than the declared type: see `conform`. Each
 * shape is defined once and referred to, which keeps a file small however often and deeply shapes repeat.
 *
 * No property is required, because `<<: ${...}` or an extended stack file may supply it unseen.
 */
export class ValueSchemas {
  readonly #definitions = new Map<string, JsonObject>();
  readonly #names = new Map<string, string>();
  readonly #counts = new Map<string, number>();
  readonly #referred = new Map<Declarations, string>();

  get definitions(): JsonObject {
    return mappingOf([...this.#definitions]);
  }

  /** A reference to the schema, under a name that starts with `kind`. */
  share(kind: string, schema: JsonObject): JsonObject {
    const text = JSON.stringify(schema);
    let name = this.#names.get(text);
    if (name === undefined) {
      const count = (this.#counts.get(kind) ?? 0) + 1;
      name = count === 1 ? kind : `${kind}-${count}`;
      this.#counts.set(kind, count);
      this.#names.set(text, name);
      this.#definitions.set(name, schema);
    }
    return { $ref: `#/definitions/${name}` };
  }

  /** A value that may also be an expression, at any depth. */
  computed(declared: Declaration | TypeName): JsonObject {
    return this.#convert(declarationOf(declared), true);
  }

  /** A value that has to be written out. */
  literal(declared: Declaration | TypeName): JsonObject {
    return this.#convert(declarationOf(declared), false);
  }

  /** The properties of a type, or the settings of a provider. */
  fields(fields: Declarations, loose = false): JsonObject {
    return this.#convert({ fields }, true, loose);
  }

  /** Terraform's providers take a mapping for a list of one block, and a list of one for a single block. */
  #eitherForm(shape: JsonObject, { fields, items }: Declaration): JsonObject {
    if (fields) {
      return { ...shape, type: ['object', 'array', 'string', 'null'], items: this.share('object', shape), maxItems: 1 };
    }
    if (!declarationOf(items).fields) return shape;
    const asItem = { if: { type: 'object' }, ...thenApply(shape.items as JsonObject) };
    return { ...shape, type: ['array', 'object', 'string', 'null'], ...asItem };
  }

  /** The name is settled before the fields are converted, because they may refer to it. */
  #refer(declared: Declaration, computed: boolean): JsonObject | undefined {
    const { fields } = declared;
    if (!fields) return undefined;
    let name = this.#referred.get(fields);
    if (name === undefined) {
      name = `shared-${this.#referred.size + 1}`;
      this.#referred.set(fields, name);
      this.#definitions.set(name, this.#convert({ fields }, computed));
    }
    return { ...describe(declared, true), $ref: `#/definitions/${name}` };
  }

  #convert(declaration: Declaration, computed: boolean, loose = false): JsonObject {
    const wrap: SchemaWrapper = (strict, declared) => {
      const type = typeOf(declared);
      const plain = lenient(strict, declared, computed);
      const isBlock = loose && declared !== declaration;
      const shape = type === 'any' ? pick(strict, ['anyOf']) : this.share(type, isBlock ? this.#eitherForm(plain, declared) : plain);
      return {
        ...describe(declared, declared !== declaration),
        ...(strict.default !== undefined && { default: strict.default }),
        ...shape,
      };
    };
    return jsonSchemaOf(declaration, wrap, (declared) => this.#refer(declared, computed));
  }
}

function describe(declared: Declaration, isField: boolean): JsonObject {
  if (!declared.description) return {};
  const facts = [
    declared.description.trim(),
    isField && isRequired(declared) ? 'Required.' : '',
    declared.replaces ? 'A change replaces the resource.' : '',
  ];
  return { description: facts.filter(Boolean).join(' ') };
}

function pick(schema: JsonObject, keywords: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
}

function lenient(strict: JsonObject, declaration: Declaration, computed: boolean): JsonObject {
  const type = typeOf(declaration);
  const { allowed, message } = declaration;
  /** Which text may stand for the value. */
  const textLike = (pattern: string | undefined, wanted: string): JsonObject => ({
    pattern: [pattern, computed && EXPRESSION].filter(Boolean).join('|'),
    patternErrorMessage: `This must be ${wanted}${computed ? ', or an expression' : ''}.`,
  });
  const collection = (kind: string, wanted: string): JsonObject =>
    computed ? { type: [kind, 'string', 'null'], ...textLike(undefined, wanted) } : { type: [kind, 'null'] };
  const listed = (choices: readonly Json[]): string[] => choices.map((choice) => String(choice as string));

  switch (type) {
    case 'string': {
      if (allowed) {
        const choices = listed(allowed);
        return { ...ANY_SCALAR, examples: allowed, ...textLike(inAnyCase(choices), `one of ${choices.join(', ')}`) };
      }
      const rules = pick(strict, ['pattern', 'minLength', 'maxLength']);
      if (Object.keys(rules).length === 0) return ANY_SCALAR;
      const worded = { ...rules, ...(message && { patternErrorMessage: message }) };
      return { ...ANY_SCALAR, allOf: [{ if: { pattern: EXPRESSION }, else: worded }] };
    }
    case 'number':
    case 'integer':
      return {
        type: [type, 'string', 'null'],
        ...textLike(NUMBER, 'a number'),
        ...pick(strict, ['minimum', 'maximum']),
        ...(allowed && { examples: allowed, if: { type: 'number' }, ...thenApply({ enum: allowed }) }),
      };
    case 'boolean':
      return { type: ['boolean', 'string', 'null'], ...textLike(inAnyCase(TRUTHS), 'true or false') };
    case 'list':
      return { ...collection('array', 'a list'), ...pick(strict, ['items', 'minItems', 'maxItems']) };
    case 'map':
    case 'object':
    case 'any':
      return {
        ...collection('object', 'a mapping'),
        ...pick(strict, ['properties', 'additionalProperties']),
        patternProperties: { '^<<$': {} },
      };
  }
}
