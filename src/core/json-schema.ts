import {
  declarationOf,
  isRequired,
  takesOtherFields,
  typeOf,
  type Declaration,
  type Declarations,
  type TypeName,
} from './declaration.js';
import { entriesOf, mappingOf, type Json, type JsonObject } from './value.js';

const JSON_TYPES = { list: 'array', map: 'object' } as const;

const LIMIT_KEYWORDS = {
  number: ['minimum', 'maximum'],
  string: ['minLength', 'maxLength'],
  array: ['minItems', 'maxItems'],
  object: ['minProperties', 'maxProperties'],
} as const;

/** Changes the schema of each value, for example so that an editor accepts an expression in its place. */
export type SchemaWrapper = (schema: JsonObject, declaration: Declaration) => JsonObject;

/** Gives the schema of a declaration that has a `ref`. Without one, a declaration must not contain itself. */
export type SchemaReferrer = (declaration: Declaration) => JsonObject | undefined;

function jsonTypeOf(declaration: Declaration): string | undefined {
  const type = typeOf(declaration);
  if (type === 'any') return undefined;
  return type === 'list' || type === 'map' ? JSON_TYPES[type] : type;
}

/** The keywords for `pattern`, `min` and `max` of the value itself, and nothing about what is inside it. */
export function ruleSchemaOf(declaration: Declaration): JsonObject {
  const { pattern, min, max } = declaration;
  const type = jsonTypeOf(declaration)?.replace('integer', 'number');
  const schema: Record<string, Json> = pattern === undefined ? {} : { pattern };
  for (const [kind, [least, most]] of Object.entries(LIMIT_KEYWORDS)) {
    if (type !== undefined && type !== kind) continue;
    if (min !== undefined) schema[least] = kind === 'number' ? min : Math.max(0, Math.ceil(min));
    if (max !== undefined) schema[most] = kind === 'number' ? max : Math.max(0, Math.floor(max));
  }
  return schema;
}

/** The JSON Schema (draft 7) of a value that has been converted to its declared type. */
export function jsonSchemaOf(
  declaration: Declaration,
  wrap: SchemaWrapper = (schema) => schema,
  refer?: SchemaReferrer,
): JsonObject {
  const referred = declaration.ref === undefined ? undefined : refer?.(declaration);
  if (referred) return referred;
  const { description, allowed, items, values, fields, oneOf } = declaration;
  const inner = (declared: Declaration | TypeName): JsonObject => jsonSchemaOf(declarationOf(declared), wrap, refer);
  const type = jsonTypeOf(declaration);
  return wrap(
    {
      ...(description !== undefined && { description }),
      ...(type !== undefined && { type }),
      ...(declaration.default !== undefined && !declaration.secret && { default: declaration.default }),
      ...(allowed && { enum: allowed }),
      ...ruleSchemaOf(declaration),
      ...(items && { items: inner(items) }),
      ...(values && { additionalProperties: inner(values) }),
      ...(fields && fieldsSchemaOf(fields, wrap, refer)),
      ...(oneOf && { anyOf: oneOf.map(inner) }),
    },
    declaration,
  );
}

/** The JSON Schema of a mapping with these fields. */
export function fieldsSchemaOf(declarations: Declarations, wrap?: SchemaWrapper, refer?: SchemaReferrer): JsonObject {
  const fields = entriesOf(declarations).map(([name, declared]) => [name, declarationOf(declared)] as const);
  const required = fields.filter(([, declaration]) => isRequired(declaration)).map(([name]) => name);
  return {
    type: 'object',
    properties: mappingOf(fields.map(([name, declaration]) => [name, jsonSchemaOf(declaration, wrap, refer)])),
    ...(required.length > 0 && { required }),
    additionalProperties: takesOtherFields(declarations),
  };
}
