/** Declares a type's inputs and outputs. */
import {
  openFields,
  withAdvice,
  type Declaration,
  type Declarations,
  type Json,
} from '../../../../src/plugin/index.js';
import { declarer, type Schema } from '../../../specs/declare.js';
import { canonicalDocument } from './documents.js';
import { isSecretName, isSentOnce, keepsOrder, usuallyReplaces } from './facts.js';
import type { Pointer, TypeData } from './type-data.js';

/** A declaration, with what the calls need to know besides. */
export interface Property extends Declaration {
  readonly fields?: Properties;
  readonly items?: Property;
  readonly values?: Property;
  readonly oneOf?: readonly Property[];
  /** It is a JSON document, which may be written as text or as a mapping. This is how the service takes it. */
  readonly document?: 'text' | 'mapping';
  readonly readOnly?: boolean;
  /** Unlike `replaces`, this leaves out what can sometimes be changed in place. */
  readonly createOnly?: boolean;
  readonly rewritten?: boolean;
  /** AWS reports this list in the order that it was given, and another order has another effect. */
  readonly keepsOrder?: boolean;
  /** It is write-only, and AWS would take it for a new value if an update sent it again. */
  readonly sentOnce?: boolean;
}
export type Properties = Readonly<Record<string, Property>>;

const JSON_TEXT = /(Policy|PolicyDocument|PolicyText|Json|JSON|DefinitionString|DashboardBody|EventPattern)$/;
const NAMED_POLICY = /(Ssl|Tls|Https|Security|Protocol|Pull|Dns|Alpn|Referrer|Rate|ArnFor|Snapshot)Policy$/;
/** Outputs that no update changes. The others count as unknown until an update is done. */
const STABLE = /(Arn|ARN|Id|ID|Identifier|Name|Ur[il]|URL|Endpoint|Address|Port|NameServers|^Creat\w+|CidrBlock)$/;
const UNSTABLE = /Version|Revision|Latest|Stream|Current|Last|Deployment|Secret|Certificate|TaskDefinition|Change/;

const RESPELLED: Property = {
  type: 'map',
  optional: true,
  volatile: true,
  description: "Drystone's own note of the properties that AWS reports in other words than it was given.",
};

export function childOf(property: Property, step: string | number): Property {
  const forms = [property, ...(property.oneOf ?? [])];
  const { fields, items, values } =
    forms.find((form) => (typeof step === 'number' ? form.items : (form.fields ?? form.values))) ?? {};
  if (typeof step === 'number') return items ?? {};
  return (fields && Object.hasOwn(fields, step) ? fields[step] : values) ?? {};
}

/** Adds the flags that follow from the names and types of properties. */
function annotate(schema: Schema, name: string, type: TypeData): Schema {
  const target = (schema.$ref && type.definitions?.[schema.$ref.split('/').at(-1) ?? '']) || schema;
  const types = [target.type].flat();
  const isFreeForm = !target.properties && !target.patternProperties && typeof target.additionalProperties !== 'object';
  const isText = types.includes('string') && !target.enum;
  const isMapping = types.includes('object') && (isText || isFreeForm) && !target.oneOf;
  const isJsonText = isText && JSON_TEXT.test(name) && !NAMED_POLICY.test(name);
  const document = isMapping ? 'mapping' : isJsonText ? 'text' : undefined;
  const secret = (isText || (types.includes('object') && !target.properties)) && isSecretName(type.name, name);
  const flags: Property = {
    ...(schema.flags as Property),
    ...(secret && { secret }),
    ...(keepsOrder(name) && { keepsOrder: true }),
    ...(document && { document, canonical: canonicalDocument as (value: Json) => Json }),
  };
  const { description = target.description } = schema;
  if (document && !target.properties) return { type: ['object', 'string'], ...(description && { description }), flags };
  const fields = Object.entries(schema.properties ?? {}).map(
    ([key, each]) => [key, annotate(each, key, type)] as const,
  );
  return {
    ...schema,
    ...(schema.properties && { properties: Object.fromEntries(fields) }),
    ...(schema.items && { items: annotate(schema.items, name, type) }),
    flags,
  };
}

/** Definitions are shared between places, so all that is on the way to the flagged one is copied. */
function flagged(property: Property, steps: readonly string[], flags: Property): Property {
  const [step, ...rest] = steps;
  if (step === undefined) return { ...property, ...flags };
  const { ref: _shared, ...own } = property;
  const { fields, items, oneOf } = property;
  if (items) return { ...own, items: flagged(items, steps, flags) };
  if (oneOf) return { ...own, oneOf: oneOf.map((form) => flagged(form, steps, flags)) };
  const field = fields && Object.hasOwn(fields, step) ? fields[step] : undefined;
  return field ? { ...own, fields: { ...fields, [step]: flagged(field, rest, flags) } } : property;
}

function declareAll(type: TypeData, closed: (fields: Declarations) => Declarations): Properties {
  const definitions = Object.entries(type.definitions ?? {}).map(([name, each]) => [name, annotate(each, '', type)]);
  const { fieldsOf } = declarer(Object.fromEntries(definitions) as Record<string, Schema>, undefined, closed);
  let whole: Property = { fields: fieldsOf(annotate(type, '', type)) as Properties };
  const flag = (pointers: readonly Pointer[] | undefined, flags: Property): void => {
    for (const pointer of pointers ?? []) whole = flagged(whole, pointer.split('/'), flags);
  };
  const conditional = type.conditional?.filter(usuallyReplaces);
  // An object with another identifier is another object, even where the schema does not say so.
  flag([...type.identifier, ...(conditional ?? [])], { replaces: true });
  flag(type.noUpdate ? Object.keys(type.properties ?? {}) : type.createOnly, { replaces: true, createOnly: true });
  flag(type.writeOnly, { writeOnly: true });
  flag(
    type.writeOnly?.filter((pointer) => isSentOnce(type, pointer)),
    { sentOnce: true },
  );
  flag(type.readOnly, { readOnly: true, optional: true });
  flag(type.rewritten, { rewritten: true });
  return whole.fields ?? {};
}

function isReadOnly({ readOnly, fields }: Property): boolean {
  return Boolean(readOnly || (fields && Object.values(fields).every((field) => field.readOnly)));
}

const hasFields = ({ fields, items }: Property): boolean => Boolean(fields || items?.fields);

/** Every input that can be read is an output too, so that a program can use what AWS has filled in. */
function outputOf(name: string, property: Property, type: TypeData): Property {
  const { replaces: _replaces, writeOnly: _writeOnly, ...rest } = property;
  const output = { ...rest, optional: true };
  if (!isReadOnly(property))
    return { ...output, filledIn: true, from: [name], ...(!hasFields(property) && { echoes: name }) };
  return { ...output, stable: type.identifier.includes(name) || (STABLE.test(name) && !UNSTABLE.test(name)) };
}

export interface Declared {
  readonly inputs: Properties;
  readonly outputs: Properties;
}

/** `advice` is given for a property that the type does not have. */
export function declareType(type: TypeData, advice?: string): Declared {
  const closed = <Fields extends Declarations>(fields: Fields): Fields =>
    advice ? withAdvice(fields, advice) : fields;
  const all = { ...declareAll(type, closed) };
  const { property: tags = '' } = type.tagging ?? {};
  const { description, replaces = false } = all[tags] ?? {};
  if (tags) {
    const { pair: [key, value] = ['Key', 'Value'] } = type.tagging ?? {};
    const fields: Properties = { [key]: { type: 'string' }, [value]: { type: 'string', optional: true } };
    const oneOf = [{ values: { type: 'string' } }, { items: { fields } }] as const;
    all[tags] = { oneOf, optional: true, replaces, createOnly: replaces, ...(description && { description }) };
  }
  const entries = Object.entries(all);
  const readable = entries.filter(([, property]) => !property.writeOnly || property.readOnly);
  const inputs = Object.fromEntries(entries.filter(([, property]) => !isReadOnly(property)));
  const outputs = Object.fromEntries(readable.map(([name, property]) => [name, outputOf(name, property, type)]));
  // `from` makes the digests secret if any input is.
  outputs.respelled = { ...RESPELLED, from: Object.keys(inputs) };
  if (type.additionalProperties) return { inputs: openFields(inputs), outputs: openFields(outputs) };
  return { inputs: closed(inputs), outputs };
}
