/** Turns the JSON Schema of a vendor's type into declarations. */
import { openFields, type Declaration, type Declarations, type Json, type TypeName } from '../../src/plugin/index.js';

/** The keywords that count. A service's defaults are left to it, and its patterns are seldom JavaScript's. */
export interface Schema {
  readonly $ref?: string;
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Schema | boolean;
  readonly patternProperties?: Readonly<Record<string, Schema>>;
  readonly items?: Schema;
  readonly oneOf?: readonly Schema[];
  readonly anyOf?: readonly Schema[];
  readonly allOf?: readonly Schema[];
  readonly enum?: readonly Json[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  /** Flags of a declaration, such as `secret`, that the vendor's specification states in its own way. */
  readonly flags?: Declaration;
}

export interface Declarer {
  readonly declare: (schema: Schema) => Declaration;
  readonly fieldsOf: (schema: Schema) => Declarations;
}

const TYPES: Readonly<Record<string, TypeName>> = {
  array: 'list',
  object: 'map',
  string: 'string',
  number: 'number',
  integer: 'integer',
  boolean: 'boolean',
};

function rulesOf(schema: Schema): Declaration {
  const min = schema.minimum ?? schema.minLength ?? schema.minItems;
  const max = schema.maximum ?? schema.maxLength ?? schema.maxItems;
  return {
    ...(schema.enum && { allowed: schema.enum }),
    ...(min !== undefined && { min }),
    ...(max !== undefined && { max }),
  };
}

/**
 * `definitions` are by the last part of a `$ref`. Each is declared once, so the result may contain itself, and has
 * `ref` set where it is shared. `flagsOf` reads a vendor's own keywords. `closedFields` says what becomes of
 * a field that the schema does not allow.
 */
export function declarer(
  definitions: Readonly<Record<string, Schema>>,
  flagsOf: (schema: Schema) => Declaration | undefined = ({ flags }) => flags,
  closedFields: (fields: Declarations) => Declarations = (fields) => fields,
): Declarer {
  const shared = new Map<Schema, Record<string, Declaration>>();
  const following = new Set<string>();

  function fieldsOf(schema: Schema): Declarations {
    const known = shared.get(schema);
    if (known) return known;
    const isOpen = Boolean(schema.additionalProperties ?? schema.patternProperties);
    const fields: Record<string, Declaration> = isOpen
      ? openFields({})
      : (closedFields({}) as Record<string, Declaration>);
    shared.set(schema, fields);
    for (const [name, property] of Object.entries(schema.properties ?? {})) {
      fields[name] = { ...declare(property), optional: !schema.required?.includes(name) };
    }
    return fields;
  }

  function follow(reference: string): Declaration {
    const ref = reference.slice(reference.lastIndexOf('/') + 1);
    const target = Object.hasOwn(definitions, ref) ? definitions[ref] : undefined;
    if (target?.properties) return { ...declare(target), ref };
    // Only fields can be filled in later, so a list or union that contains itself is not looked into again.
    if (!target || following.has(ref)) return {};
    following.add(ref);
    const declaration = declare(target);
    following.delete(ref);
    return declaration;
  }

  function shapeOf(schema: Schema): Declaration {
    const { $ref, type, properties, items, additionalProperties, patternProperties = {}, allOf } = schema;
    if ($ref) return follow($ref);
    if (typeof type === 'object') {
      const forms = type.filter((one) => one !== 'null').map((one) => shapeOf({ ...schema, type: one }));
      return forms.length > 1 ? { oneOf: forms } : (forms[0] ?? {});
    }
    if (Object.keys(properties ?? {}).length > 0 && (type ?? 'object') === 'object')
      return { type: 'object', fields: fieldsOf(schema) };
    const forms = (schema.oneOf ?? schema.anyOf ?? allOf)?.filter((form) => form.type ?? form.$ref ?? form.properties);
    if (forms?.length === 1 && forms[0]) return declare(forms[0]);
    if (forms?.length && !allOf && (type ?? 'object') === 'object') return { oneOf: forms.map(declare) };
    if (type === 'array') return { type: 'list', ...(items && { items: declare(items) }), ...rulesOf(schema) };
    const [values, other] = [additionalProperties, ...Object.values(patternProperties)].filter(
      (one) => typeof one === 'object',
    );
    if (type === 'object') return { type: 'map', ...(values && !other && { values: declare(values) }) };
    return type && Object.hasOwn(TYPES, type) ? { type: TYPES[type] ?? 'any', ...rulesOf(schema) } : {};
  }

  function declare(schema: Schema): Declaration {
    const { description } = schema;
    return { ...shapeOf(schema), ...(description && { description }), ...flagsOf(schema) };
  }

  return { declare, fieldsOf };
}
