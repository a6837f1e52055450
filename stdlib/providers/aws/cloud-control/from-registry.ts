/** Makes type data from a schema of the CloudFormation registry. The shipped data is made in the same way. */
import type { Schema } from '../../../specs/declare.js';
import { MARK_TAG } from '../tags.js';
import type { Pointer, Tagging, TypeData } from './type-data.js';

interface Given extends Schema {
  readonly properties?: Readonly<Record<string, Given>>;
  readonly items?: Given;
  readonly pattern?: string;
  readonly insertionOrder?: boolean;
}

export interface RegistrySchema extends Given {
  readonly typeName: string;
  readonly definitions?: Readonly<Record<string, Given>>;
  readonly primaryIdentifier?: readonly string[];
  readonly readOnlyProperties?: readonly string[];
  readonly writeOnlyProperties?: readonly string[];
  readonly createOnlyProperties?: readonly string[];
  readonly conditionalCreateOnlyProperties?: readonly string[];
  readonly propertyTransform?: Readonly<Record<string, string>>;
  readonly replacementStrategy?: string;
  readonly handlers?: Readonly<Record<string, unknown>>;
  readonly taggable?: boolean;
  readonly tagging?: { readonly taggable?: boolean; readonly tagUpdatable?: boolean; readonly tagProperty?: string };
}

const LONGEST_DESCRIPTION = 240;
const SAFE_NAME_LENGTH = 32;
/** The longest generated names of common types whose schemas state no limit. */
const NAME_LENGTHS: readonly (readonly [RegExp, number])[] = [
  [/^AWS::(S3::Bucket|SQS|SNS|IAM|Lambda|DynamoDB|SecretsManager|Logs|RDS)\b/, 63],
];
/** Names that are unique although the identifier is another property and no rule below finds them. */
const NAMED_BY: Readonly<Record<string, readonly string[]>> = {
  'AWS::EC2::SecurityGroup': ['VpcId', 'GroupName'],
  'AWS::ECS::Service': ['Cluster', 'ServiceName'],
  'AWS::Events::Rule': ['EventBusName', 'Name'],
  'AWS::Scheduler::Schedule': ['GroupName', 'Name'],
  'AWS::IAM::ManagedPolicy': ['ManagedPolicyName'],
};
/** Several objects of these types may have one name. */
const SHARED_NAMES = /^AWS::(Route53::HostedZone|EMR::|GameLift::|Cognito::UserPool(Client)?$|ServiceDiscovery::)/;
/** Their names have a form of their own, or mean something to the service. */
const NO_GENERATED_NAME = /^AWS::(S3Express::|Route53::|SSM::Parameter$|CloudFormation::)|Domain(Name)?$/;

export const isServed = ({ handlers = {} }: RegistrySchema): boolean =>
  ['create', 'read', 'delete'].every((handler) => Object.hasOwn(handlers, handler));

function firstSentence(text = ''): string | undefined {
  const plain = text
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/[`*]|^\s*>|^\s*Resource (Type )?(definition|schema) (for|of) (an? |the )?\w+::\w+::\w+\.?/gi, '')
    .replace(/\s+/g, ' ')
    .trim();
  const sentence = /^.*?(?<!\be\.g|\bi\.e)\s?\.(?= |$)/.exec(plain)?.[0].replace(/ \.$/, '.') ?? plain;
  return sentence.length > LONGEST_DESCRIPTION ? `${sentence.slice(0, LONGEST_DESCRIPTION)}...` : sentence || undefined;
}

function pointers(list: readonly string[] | undefined): Pointer[] | undefined {
  const found = list?.map((each) => each.replace(/^\/?properties\/|\/\*/g, ''));
  return found?.length ? found : undefined;
}

function resolve(schema: Given | undefined, root: RegistrySchema, depth = 0): Given {
  if (!schema?.$ref || depth > 10) return schema ?? {};
  const [, section, name = ''] = schema.$ref.split('/');
  const { $ref: _followed, ...own } = schema;
  return {
    ...resolve((section === 'properties' ? root.properties : root.definitions)?.[name], root, depth + 1),
    ...own,
  };
}

/** Alternative objects become one with the fields of them all. Cloud Control checks which may go together. */
function withFormsMerged(schema: Given, root: RegistrySchema): Given {
  const forms = (schema.oneOf ?? schema.anyOf ?? schema.allOf ?? []).map((form) => resolve(form, root));
  const isObject = (form: Given): boolean => (form.type ?? 'object') === 'object' && !form.patternProperties;
  if (!forms.some(({ properties }) => properties) || !forms.every(isObject)) return schema;
  const fields = new Map<string, Given>();
  for (const [name, field] of forms.flatMap(({ properties = {} }) => Object.entries(properties))) {
    const differs = fields.has(name) && JSON.stringify(fields.get(name)) !== JSON.stringify(field);
    fields.set(name, differs ? {} : field);
  }
  const { oneOf: _one, anyOf: _any, allOf: _all, ...rest } = schema;
  return { ...rest, type: 'object', properties: { ...Object.fromEntries(fields), ...schema.properties } };
}

function trimAll(all: Readonly<Record<string, Given>> | undefined, root: RegistrySchema): Schema['properties'] {
  return all && Object.fromEntries(Object.entries(all).map(([name, each]) => [name, trim(each, root)]));
}

/** Leaves out the keywords that do not count. Those that are undefined go when the result becomes JSON. */
function trim(given: Given, root: RegistrySchema): Schema {
  const schema = withFormsMerged(given.$ref?.startsWith('#/properties/') ? resolve(given, root) : given, root);
  const { $ref, type, required, minimum, maximum, minLength, maxLength, minItems, maxItems } = schema;
  const { items, properties, additionalProperties: others } = schema;
  const forms = (schema.oneOf ?? schema.anyOf)?.filter((form) => form.type ?? form.$ref);
  return {
    ...{ $ref, type, required, minimum, maximum, minLength, maxLength, minItems, maxItems, enum: schema.enum },
    description: firstSentence(schema.description),
    properties: trimAll(properties, root),
    patternProperties: trimAll(schema.patternProperties, root),
    additionalProperties: typeof others === 'object' ? trim(others, root) : others || undefined,
    items: items && trim(items, root),
    oneOf: !properties && forms?.length ? forms.map((form) => trim(form, root)) : undefined,
    flags: schema.insertionOrder === false ? { unordered: true } : undefined,
  } as Schema;
}

function accepts({ pattern = '', enum: choices, minLength = 0 }: Given, text: string): boolean {
  try {
    return !choices && text.length >= minLength && new RegExp(pattern, pattern.includes('\\p') ? 'u' : '').test(text);
  } catch {
    // The pattern is in Java's dialect. Nearly all of those allow letters, digits and the usual punctuation.
    return true;
  }
}

function taggingOf(schema: RegistrySchema, data: TypeData): Tagging | undefined {
  const { tagging = {} } = schema;
  const [property = 'Tags'] = pointers(tagging.tagProperty ? [tagging.tagProperty] : []) ?? [];
  const isHidden = [...(data.writeOnly ?? []), ...(data.readOnly ?? [])].some(
    (each) => each.split('/')[0] === property,
  );
  if ((tagging.taggable ?? schema.taggable) === false || isHidden || !schema.properties?.[property]) return undefined;
  const tags = resolve(schema.properties[property], schema);
  const fixed = tagging.tagUpdatable === false || data.noUpdate || data.createOnly?.includes(property) || undefined;
  if (tags.type !== 'array') {
    if (tags.properties || ![tags.type].flat().includes('object')) return undefined;
    const patterns = Object.keys(tags.patternProperties ?? { '': {} });
    return { property, fixed, unmarked: !patterns.some((pattern) => accepts({ pattern }, MARK_TAG)) || undefined };
  }
  const fields = resolve(tags.items, schema).properties ?? {};
  const [key, value] = [/^(tag)?key$/i, /^(tag)?value$/i].map((name) =>
    Object.keys(fields).find((each) => name.test(each)),
  );
  if (!key || !value || Object.keys(fields).length > 2) return undefined;
  return {
    property,
    pair: [key, value],
    fixed,
    unmarked: !accepts(resolve(fields[key], schema), MARK_TAG) || undefined,
  };
}

function namedBy(schema: RegistrySchema, data: TypeData): readonly string[] | undefined {
  const { name: type, identifier, createOnly = [], readOnly = [], required = [] } = data;
  if (Object.hasOwn(NAMED_BY, type)) return NAMED_BY[type];
  const isInput = (name: string): boolean => Boolean(schema.properties?.[name]) && !readOnly.includes(name);
  if (identifier.length > 0 && identifier.every(isInput)) return identifier;
  // A name that can be changed is only a label.
  const name = [`${type.split('::')[2]}Name`, 'Name'].find((each) => createOnly.includes(each) && isInput(each));
  if (!name || SHARED_NAMES.test(type)) return undefined;
  const isScope = (each: string): boolean =>
    identifier.includes(each) ||
    /^(Scope|Type|\w*Version)$/.test(each) ||
    (required.includes(each) && /(Id|Arn|Name|Identifier)$/i.test(each) && !/Role|Kms|Key/i.test(each));
  return [...createOnly.filter((each) => each !== name && isInput(each) && isScope(each)).sort(), name];
}

function namingOf(schema: RegistrySchema, { name: type, namedBy = [], required = [] }: TypeData): TypeData['naming'] {
  const kind = type.split('::')[2] ?? '';
  const isOwnName = (name: string): boolean => {
    const stem = /^(.*?)(Name|Identifier)$/.exec(name)?.[1];
    return stem !== undefined && name !== 'Identifier' && kind.endsWith(stem);
  };
  const input = namedBy.findLast(isOwnName);
  if (!input || required.includes(input) || NO_GENERATED_NAME.test(type)) return undefined;
  const rules = resolve(schema.properties?.[input], schema);
  const usual = NAME_LENGTHS.find(([types]) => types.test(type))?.[1] ?? SAFE_NAME_LENGTH;
  const maxLength = Math.min(rules.maxLength ?? usual, 63);
  const fits = (separator: string): boolean =>
    ['a', 'a'.repeat(maxLength - 10)].every((stem) => accepts(rules, `${stem}b${separator}1c3d5e7f`));
  const separator = maxLength > 12 ? (['-', '_', ''] as const).find(fits) : undefined;
  return separator === undefined ? undefined : { input, maxLength, separator };
}

export function fromRegistry(schema: RegistrySchema): TypeData {
  const { description, properties, required } = trim(schema, schema);
  const listed: TypeData = {
    ...({ name: schema.typeName, description, properties, required } as Schema & { name: string }),
    definitions: trimAll(schema.definitions, schema),
    identifier: pointers(schema.primaryIdentifier) ?? [],
    readOnly: pointers(schema.readOnlyProperties),
    writeOnly: pointers(schema.writeOnlyProperties),
    createOnly: pointers(schema.createOnlyProperties),
    conditional: pointers(schema.conditionalCreateOnlyProperties),
    rewritten: pointers(Object.keys(schema.propertyTransform ?? {})),
    noUpdate: !schema.handlers?.update || undefined,
    deleteFirst: schema.replacementStrategy === 'delete_then_create' || undefined,
  };
  const named = { ...listed, tagging: taggingOf(schema, listed), namedBy: namedBy(schema, listed) };
  return JSON.parse(JSON.stringify({ ...named, naming: namingOf(schema, named) })) as TypeData;
}
