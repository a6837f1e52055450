import type { Field, Table } from './bigquery-store.js';
import { oneOf, type Shape } from './read-body.js';
import { invalid, required } from './route.js';

const LEGACY_TYPES = new Map([
  ['INT64', 'INTEGER'],
  ['FLOAT64', 'FLOAT'],
  ['BOOL', 'BOOLEAN'],
  ['STRUCT', 'RECORD'],
]);
const TIME_TYPES = ['DATE', 'DATETIME', 'TIMESTAMP'];
const CLUSTER_TYPES = [...TIME_TYPES, 'STRING', 'INTEGER', 'NUMERIC', 'BIGNUMERIC', 'BOOLEAN', 'GEOGRAPHY', 'RANGE'];
const TYPES = [...CLUSTER_TYPES, 'BYTES', 'FLOAT', 'TIME', 'JSON', 'RECORD', ...LEGACY_TYPES.keys()];

export const FIELD_SHAPE: Shape = {
  name: 'string',
  type: new RegExp(oneOf(...TYPES), 'i'),
  mode: new RegExp(oneOf('NULLABLE', 'REQUIRED', 'REPEATED'), 'i'),
  description: 'string',
  fields: [(): Shape => FIELD_SHAPE],
  rangeElementType: { type: oneOf(...TIME_TYPES) },
  policyTags: { names: ['string'] },
  defaultValueExpression: 'string',
  collation: oneOf('und:ci', ''),
  maxLength: 'int64',
  precision: 'int64',
  scale: 'int64',
};

/** The fields as the service gives them back: under the older names of their types, and with no mode unless given. */
export function settleFields(fields: readonly Field[], depth = 1): Field[] {
  if (depth > 15) throw invalid('The schema is too deeply nested. The limit is 15 levels.');
  const seen = new Set<string>();
  return fields.map((field) => {
    const { name, mode } = field;
    if (name === undefined) throw required('schema.fields.name');
    if (field.type === undefined) throw required('schema.fields.type');
    if (!/^[\p{L}\p{N}\p{M}\p{Pc}\p{Pd} &%=+:'<>#|]{1,300}$/u.test(name)) {
      throw invalid(
        `Invalid field name "${name}". Fields must contain the allowed characters, and be at most 300 characters long.`,
      );
    }
    if (/^(_PARTITION|_TABLE_|_FILE_|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER)/i.test(name)) {
      throw invalid(`Invalid field name "${name}". It starts with a reserved prefix.`);
    }
    if (seen.has(name.toLowerCase())) throw invalid(`Field ${name} already exists in schema`);
    seen.add(name.toLowerCase());
    if ((field.description?.length ?? 0) > 1024) throw invalid(`The description for field ${name} is too long.`);

    const type = LEGACY_TYPES.get(field.type.toUpperCase()) ?? field.type.toUpperCase();
    if (type === 'RECORD' && !field.fields) throw invalid(`Field ${name} is type RECORD but has no schema`);
    if (type !== 'RECORD' && field.fields) throw invalid(`Field ${name} is type ${type} but has a nested schema`);
    if ((type === 'RANGE') !== (field.rangeElementType !== undefined)) {
      throw invalid(`Field ${name} must have a range element type if, and only if, it is type RANGE`);
    }
    return {
      ...field,
      type,
      ...(mode && { mode: mode.toUpperCase() }),
      ...(field.fields && { fields: settleFields(field.fields, depth + 1) }),
    };
  });
}

/** Fields may be added or relaxed. Existing ones keep their order, and new ones come last wherever they were put. */
export function evolveFields(table: string, before: readonly Field[], after: readonly Field[], prefix = ''): Field[] {
  const mismatch = (why: string): Error => invalid(`Provided Schema does not match Table ${table}. ${why}`);
  const added = new Map(after.map((field) => [field.name?.toLowerCase(), field]));
  const kept = before.map((old): Field => {
    const name = `${prefix}${old.name}`;
    const next = added.get(old.name?.toLowerCase());
    added.delete(old.name?.toLowerCase());
    if (!next) throw mismatch(`Field ${name} is missing in new schema`);
    if (next.type !== old.type || next.rangeElementType?.type !== old.rangeElementType?.type) {
      throw mismatch(`Field ${name} has changed type from ${old.type} to ${next.type}`);
    }
    const [from, to] = [old.mode ?? 'NULLABLE', next.mode ?? 'NULLABLE'];
    if (from !== to && (from !== 'REQUIRED' || to !== 'NULLABLE')) {
      throw mismatch(`Field ${name} has changed mode from ${from} to ${to}`);
    }
    return { ...next, ...(next.fields && { fields: evolveFields(table, old.fields ?? [], next.fields, `${name}.`) }) };
  });
  for (const { name, mode } of added.values()) {
    if (mode === 'REQUIRED')
      throw mismatch(`Cannot add required fields to an existing schema. (field: ${prefix}${name})`);
  }
  return [...kept, ...added.values()];
}

export function checkArrangement(table: Table): void {
  const { timePartitioning: time, rangePartitioning: range, clustering } = table;
  const checkField = (purpose: string, name: string | undefined, types: readonly string[]): void => {
    const field = table.schema?.fields.find((other) => other.name?.toLowerCase() === name?.toLowerCase());
    if (!field)
      throw invalid(`The field specified for ${purpose} cannot be found in the schema. Invalid field: ${name}`);
    if (field.mode === 'REPEATED' || !types.includes(field.type ?? '')) {
      throw invalid(`The field specified for ${purpose} can only be a single value of type ${types.join(', ')}.`);
    }
  };

  if (table.view && (time ?? range ?? clustering)) throw invalid('A view cannot be partitioned or clustered.');
  if (time && range) throw invalid('Only one of time partitioning and range partitioning can be specified.');
  if (time) {
    if (!time.type) throw required('timePartitioning.type');
    if (Number(time.expirationMs) <= 0) throw invalid('The partition expiration must be positive.');
    const types = TIME_TYPES.filter((type) => type !== 'DATE' || time.type !== 'HOUR');
    if (time.field !== undefined) checkField('time partitioning', time.field, types);
  }
  if (range) {
    checkField('range partitioning', range.field, ['INTEGER']);
    const { start, end, interval } = range.range ?? {};
    if (start === undefined || end === undefined || interval === undefined) throw required('rangePartitioning.range');
    if (BigInt(end) <= BigInt(start) || BigInt(interval) <= 0n) throw invalid('Invalid range for range partitioning.');
  }
  if (table.requirePartitionFilter && !time && !range) {
    throw invalid('Cannot set require_partition_filter on a non-partitioned table.');
  }
  const names = clustering?.fields ?? [];
  if (names.length > 4) throw invalid(`${names.length} clustering fields specified, exceeding the limit of 4.`);
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length)
    throw invalid('Duplicate clustering field.');
  for (const name of names) checkField('clustering', name, CLUSTER_TYPES);
}
