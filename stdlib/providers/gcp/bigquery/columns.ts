import type { InferFields, Mistake, Path, ReplaceCause } from '../../../../src/plugin/index.js';
import { textAsWritten } from '../owned-object.js';

const MAX_DEPTH = 15;
const MAX_COLUMNS = 10_000;
const ALIASES = new Map([
  ['INT64', 'INTEGER'],
  ['INT', 'INTEGER'],
  ['BIGINT', 'INTEGER'],
  ['DECIMAL', 'NUMERIC'],
  ['BIGDECIMAL', 'BIGNUMERIC'],
  ['FLOAT64', 'FLOAT'],
  ['BOOL', 'BOOLEAN'],
  ['STRUCT', 'RECORD'],
]);
const RESERVED = /^(_TABLE_|_FILE_|_PARTITION|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER)/i;

export const canonicalType = (type: string): string => ALIASES.get(type) ?? type;
/** BigQuery ignores letter case in the names of columns. */
export const canonicalName = (name: string): string => name.toLowerCase();

const plainFields = {
  name: {
    type: 'string',
    canonical: canonicalName,
    pattern: "^[\\p{L}\\p{N}\\p{M}\\p{Pc}\\p{Pd} &%=+:'<>#|]{1,300}$",
    message:
      'A column’s name has up to 300 letters, digits and underscores. Dots, commas and brackets are not allowed.',
    description: 'The column’s name.',
  },
  type: {
    type: 'string',
    canonical: canonicalType,
    // prettier-ignore
    allowed: [
      'STRING', 'INTEGER', 'FLOAT', 'NUMERIC', 'BIGNUMERIC', 'BOOLEAN', 'TIMESTAMP', 'DATE', 'TIME', 'DATETIME', 'BYTES',
      'GEOGRAPHY', 'JSON', 'RANGE', 'RECORD', 'INT64', 'INT', 'BIGINT', 'FLOAT64', 'DECIMAL', 'BIGDECIMAL', 'BOOL',
      'STRUCT',
    ],
    description: 'The data type. A RECORD has nested columns, listed under "fields".',
  },
  mode: {
    type: 'string',
    default: 'NULLABLE',
    allowed: ['NULLABLE', 'REQUIRED', 'REPEATED'],
    description: 'A NULLABLE column may be null, a REQUIRED column may not, and a REPEATED column holds a list.',
  },
  description: { type: 'string', optional: true, max: 1024, description: 'A description of the column.' },
  rangeOf: {
    type: 'string',
    optional: true,
    allowed: ['DATE', 'DATETIME', 'TIMESTAMP'],
    description: 'The element type of a RANGE column.',
  },
} as const;

type ColumnFields = typeof plainFields & { readonly fields: NestedColumns };
type NestedColumns = {
  readonly items: { readonly fields: ColumnFields };
  readonly optional: true;
  readonly unordered: true;
  readonly identifiedBy: readonly string[];
  readonly description: string;
};

const identifiedBy = ['name'] as const;

function columnFields(levels: number): ColumnFields {
  if (levels === 1) return plainFields as ColumnFields;
  const description = `For a RECORD: the columns inside it, up to ${MAX_DEPTH} levels deep.`;
  return {
    ...plainFields,
    fields: { items: { fields: columnFields(levels - 1) }, optional: true, unordered: true, identifiedBy, description },
  };
}

export const schemaInput = {
  items: { fields: columnFields(MAX_DEPTH) },
  default: [],
  // BigQuery puts every new column last and cannot move one, so the order only counts when the table is created.
  unordered: true,
  identifiedBy,
  description: 'The columns. Adding one that is not REQUIRED, or making one NULLABLE, keeps the table’s data.',
} as const;

export type Column = InferFields<ColumnFields>;

export interface RemoteColumn {
  readonly name: string;
  readonly type: string;
  readonly mode?: string;
  readonly description?: string;
  readonly rangeElementType?: { readonly type: string };
  readonly fields?: readonly RemoteColumn[];
}

export function byName<C extends { readonly name: string }>(columns: readonly C[] = []): Map<string, C> {
  return new Map(columns.map((column) => [canonicalName(column.name), column]));
}

/** In the order in which they were written, then any others. */
export function readColumns(remote: readonly RemoteColumn[] = [], written: readonly Column[] = []): Column[] {
  const actual = byName(remote);
  const known = byName(written);
  return [...new Set([...known.keys(), ...actual.keys()])].flatMap((key) => {
    const column = actual.get(key);
    if (!column) return [];
    const prior = known.get(key);
    return {
      name: prior?.name ?? column.name,
      type: prior && canonicalType(prior.type) === canonicalType(column.type) ? prior.type : column.type,
      mode: column.mode || 'NULLABLE',
      description: textAsWritten(column.description, prior?.description),
      rangeOf: column.rangeElementType?.type,
      fields: column.fields?.length ? readColumns(column.fields, prior?.fields) : undefined,
    } as Column;
  });
}

/**
 * The schema to send. Existing columns keep their place, and what `schema` cannot say about them, such as the policy
 * tags that guard them. One that is not wanted stays too: removing it is a replacement, which the plan did not show.
 * A description that is the same as `before` stays whatever it is now.
 */
export function mergeColumns(
  wanted: readonly Column[],
  remote: readonly RemoteColumn[] = [],
  before: readonly Column[] = [],
): RemoteColumn[] {
  const actual = byName(remote);
  const earlier = byName(before);
  const merged = new Map(actual);
  for (const column of wanted) {
    const existing = actual.get(canonicalName(column.name));
    const old = earlier.get(canonicalName(column.name));
    const { description } = existing && old && old.description === column.description ? existing : column;
    merged.set(canonicalName(column.name), {
      ...existing,
      name: existing?.name ?? column.name,
      type: canonicalType(column.type),
      mode: column.mode,
      description: description || (existing?.description && ''),
      rangeElementType: column.rangeOf && { type: column.rangeOf },
      fields: column.fields && mergeColumns(column.fields, existing?.fields, old?.fields),
    });
  }
  return [...merged.values()];
}

/** The columns, where those without a description take that of the `earlier` column with their name. */
export function withDescriptions(columns: readonly RemoteColumn[], earlier?: readonly RemoteColumn[]): RemoteColumn[] {
  const known = byName(earlier);
  return columns.map((column) => {
    const old = known.get(canonicalName(column.name));
    return {
      ...column,
      ...(old?.description && !column.description && { description: old.description }),
      ...(column.fields && { fields: withDescriptions(column.fields, old?.fields) }),
    };
  });
}

/** It reads no description, so one that is not known yet causes no replacement. */
export function columnReplacements(
  before: readonly Column[],
  after: readonly Column[],
  path: Path,
  prefix = '',
): ReplaceCause[] {
  const remaining = byName(before);
  const causes: ReplaceCause[] = [];
  for (const [index, column] of after.entries()) {
    const old = remaining.get(canonicalName(column.name));
    remaining.delete(canonicalName(column.name));
    const name = prefix + column.name;
    const cause = (field: string, change: string): void => {
      causes.push({ path: [...path, index, field], reason: `BigQuery cannot ${change} in place` });
    };
    if (!old) {
      if (column.mode === 'REQUIRED') cause('mode', `add the REQUIRED column "${name}"`);
    } else if (canonicalType(old.type) !== canonicalType(column.type) || old.rangeOf !== column.rangeOf) {
      cause('type', `change the type of the column "${name}"`);
    } else {
      if (old.mode !== column.mode && !(old.mode === 'REQUIRED' && column.mode === 'NULLABLE')) {
        cause('mode', `change the column "${name}" from ${old.mode} to ${column.mode}`);
      }
      causes.push(...columnReplacements(old.fields ?? [], column.fields ?? [], [...path, index, 'fields'], `${name}.`));
    }
  }
  for (const { name } of remaining.values()) {
    causes.push({ path, reason: `the column "${prefix}${name}" cannot be removed or renamed in place` });
  }
  return causes;
}

export function checkColumns(schema: readonly Column[], report: (mistake: Mistake) => void): void {
  const count = checkLevel(schema, ['schema'], report);
  if (count > MAX_COLUMNS) {
    report({ path: ['schema'], message: `there are ${count} columns, and BigQuery allows ${MAX_COLUMNS}` });
  }
}

/** Gives the number of columns, nested ones included. */
function checkLevel(columns: readonly Column[], path: Path, report: (mistake: Mistake) => void): number {
  const seen = new Set<string>();
  let count = columns.length;
  for (const [index, { name, type, fields, rangeOf }] of columns.entries()) {
    const wrong = (field: string, problem: string, hint: string): void =>
      report({ path: [...path, index, field], message: `the column "${name}" ${problem}`, hint });
    if (seen.has(canonicalName(name))) wrong('name', 'is listed twice', 'Rename one. Letter case makes no difference.');
    seen.add(canonicalName(name));
    const reserved = RESERVED.exec(name)?.[0];
    if (reserved) wrong('name', `starts with ${reserved}, which BigQuery keeps for itself`, 'Choose another name.');

    if (canonicalType(type) !== 'RECORD') {
      if (fields) wrong('fields', 'has fields but is not a RECORD', 'Set "type: RECORD", or remove "fields".');
    } else if (!fields?.length) {
      wrong(
        'type',
        'is a RECORD with nothing in it',
        path.filter((step) => step === 'fields').length + 1 < MAX_DEPTH
          ? 'List its columns under "fields:". Indent each of them further than the word "fields".'
          : `Columns can be nested ${MAX_DEPTH} levels deep at most.`,
      );
    } else count += checkLevel(fields, [...path, index, 'fields'], report);

    if (type === 'RANGE' && !rangeOf)
      wrong('type', 'does not say what it is a range of', 'Add "rangeOf: DATE", or DATETIME or TIMESTAMP.');
    if (type !== 'RANGE' && rangeOf) wrong('rangeOf', 'is not a RANGE', 'Set "type: RANGE", or remove "rangeOf".');
  }
  return count;
}
