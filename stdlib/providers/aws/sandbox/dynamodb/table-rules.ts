import type {
  AttributeDefinition,
  BillingMode,
  KeySchemaElement,
  LocalSecondaryIndex,
  ProvisionedThroughput,
  StreamSpecification,
} from '@aws-sdk/client-dynamodb';
import { Refusal } from '../call.js';

export function invalid(message: string): Refusal {
  return new Refusal('ValidationException', message);
}

export function invalidValue(message: string): Refusal {
  return invalid(`One or more parameter values were invalid: ${message}`);
}

export function checkName(name: string | undefined, field: string): asserts name is string {
  if (/^[\w.-]{3,255}$/.test(name ?? '')) return;
  throw invalid(`Value '${name}' at '${field}' must have 3 to 255 characters and match the pattern [a-zA-Z0-9_.-]+`);
}

export function checkChoice(value: string | undefined, field: string, allowed: readonly string[]): void {
  if (allowed.includes(value ?? '')) return;
  throw invalid(`Value '${value}' at '${field}' must satisfy enum value set: [${allowed.join(', ')}]`);
}

export function checkAttributes(attributes: readonly AttributeDefinition[]): void {
  for (const { AttributeName, AttributeType } of attributes) {
    if (!AttributeName || AttributeName.length > 255) throw invalid('An attributeName must have 1 to 255 characters');
    checkChoice(AttributeType, 'attributeType', ['B', 'N', 'S']);
  }
  if (new Set(attributes.map(({ AttributeName }) => AttributeName)).size < attributes.length) {
    throw invalid('Cannot have two attributes with the same name');
  }
}

export function checkKeys(
  keys: readonly KeySchemaElement[] | undefined,
  attributes: readonly AttributeDefinition[],
): void {
  const [first, second, third] = keys ?? [];
  if (!first || third) throw invalid('A keySchema must have one or two elements');
  if (first.KeyType !== 'HASH') throw invalid('Invalid KeySchema: The first KeySchemaElement is not a HASH key type');
  if (second && second.KeyType !== 'RANGE') {
    throw invalid('Invalid KeySchema: The second KeySchemaElement is not a RANGE key type');
  }
  if (first.AttributeName === second?.AttributeName) {
    throw invalid('Both the Hash Key and the Range Key element in the KeySchema have the same name');
  }
  if (keys?.some((key) => !attributes.some(({ AttributeName }) => AttributeName === key.AttributeName))) {
    throw invalidValue('Some index key attributes are not defined in AttributeDefinitions');
  }
}

export function checkIndex(index: LocalSecondaryIndex, attributes: readonly AttributeDefinition[]): void {
  checkName(index.IndexName, 'indexName');
  checkKeys(index.KeySchema, attributes);
  const { ProjectionType: type, NonKeyAttributes: included } = index.Projection ?? {};
  checkChoice(type, 'projectionType', ['ALL', 'INCLUDE', 'KEYS_ONLY']);
  if ((type === 'INCLUDE') !== (included !== undefined)) {
    throw invalidValue(`ProjectionType is ${type}, but NonKeyAttributes is ${included ? '' : 'not '}specified`);
  }
  if (included && (included.length < 1 || included.length > 20 || new Set(included).size < included.length)) {
    throw invalid('NonKeyAttributes must have 1 to 20 different members');
  }
}

/** `owner` is "the table", or names an index. */
export function checkThroughput(mode: BillingMode, throughput: ProvisionedThroughput | undefined, owner: string): void {
  if (mode === 'PAY_PER_REQUEST') {
    if (!throughput) return;
    throw invalidValue(`ProvisionedThroughput cannot be specified for ${owner} when BillingMode is PAY_PER_REQUEST`);
  }
  if (!throughput) throw invalidValue(`ProvisionedThroughput must be specified for ${owner}`);
  for (const units of [throughput.ReadCapacityUnits, throughput.WriteCapacityUnits]) {
    if (!Number.isInteger(units) || Number(units) < 1) throw invalid('Capacity units must be whole and at least 1');
  }
}

export function checkStream({ StreamEnabled, StreamViewType }: StreamSpecification): void {
  if (StreamEnabled) {
    checkChoice(StreamViewType, 'streamViewType', ['NEW_IMAGE', 'OLD_IMAGE', 'NEW_AND_OLD_IMAGES', 'KEYS_ONLY']);
  } else if (StreamViewType) throw invalidValue('StreamViewType cannot be specified when StreamEnabled is false');
}

export function checkIndexCount(count: number): void {
  if (count > 20) throw invalidValue('GlobalSecondaryIndex count exceeds the per-table limit of 20');
}
