import type { InferFields, Mistake, Path, ReplaceCause } from '../../../../src/plugin/index.js';
import { lifetimeInDays, toDays, toMilliseconds } from '../days.js';
import type { Body } from '../owned-object.js';
import { byName, canonicalName, canonicalType, type Column } from './columns.js';

const column = { type: 'string', canonical: canonicalName } as const;
const wholeNumber = { type: 'integer', min: Number.MIN_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER } as const;

/** How a table's rows are arranged: partitioning and clustering. */
export const layoutInputs = {
  partitioning: {
    optional: true,
    description:
      'Partitions the table by time, so that a query reads, and is billed for, only the partitions that it needs.',
    fields: {
      field: {
        ...column,
        optional: true,
        description:
          'A DATE, TIMESTAMP or DATETIME column. By default, rows are partitioned by the time when they were loaded.',
      },
      type: {
        type: 'string',
        default: 'DAY',
        allowed: ['HOUR', 'DAY', 'MONTH', 'YEAR'],
        description: 'How much time one partition covers.',
      },
      expirationDays: {
        ...lifetimeInDays,
        min: 0.001,
        description:
          'BigQuery deletes partitions older than this many days. If left out, a new table uses the dataset’s default.',
      },
    },
  },
  rangePartitioning: {
    optional: true,
    replaces: true,
    description: 'Partitions the table by ranges of an integer column, instead of by time.',
    fields: {
      field: { ...column, description: 'An INTEGER column.' },
      start: { ...wholeNumber, description: 'The start of the first range, inclusive.' },
      end: { ...wholeNumber, description: 'The end of the last range, exclusive.' },
      interval: { ...wholeNumber, min: 1, description: 'The width of each range.' },
    },
  },
  requirePartitionFilter: {
    default: false,
    description: 'Whether every query must filter on the partitioning column.',
  },
  clustering: {
    items: column,
    default: [],
    max: 4,
    message: 'A table can be clustered by four columns at most.',
    description: 'Up to four columns to sort the stored rows by. Put the one that queries filter on most often first.',
  },
} as const;

type Layout = InferFields<typeof layoutInputs>;

export interface RemoteLayout {
  readonly timePartitioning?: { readonly type: string; readonly field?: string; readonly expirationMs?: string };
  readonly rangePartitioning?: {
    readonly field: string;
    readonly range: { readonly start?: string; readonly end?: string; readonly interval: string };
  };
  readonly requirePartitionFilter?: boolean;
  readonly clustering?: { readonly fields?: readonly string[] };
}

export function layoutBody({ partitioning: time, rangePartitioning: range, ...layout }: Layout): Body {
  return {
    timePartitioning: time && {
      type: time.type,
      field: time.field,
      expirationMs: time.expirationDays && toMilliseconds(time.expirationDays),
    },
    rangePartitioning: range && {
      field: range.field,
      range: { start: String(range.start), end: String(range.end), interval: String(range.interval) },
    },
    requirePartitionFilter: (time ?? range) && layout.requirePartitionFilter,
    clustering: layout.clustering.length > 0 ? { fields: layout.clustering } : undefined,
  };
}

/** An expiry that is `inherited` from the dataset is not the table's own setting. */
export function readLayout(remote: RemoteLayout, inherited: boolean): Layout {
  const { timePartitioning: time, rangePartitioning: range } = remote;
  return {
    partitioning: time && {
      field: time.field,
      type: time.type as 'DAY',
      expirationDays: inherited ? undefined : toDays(time.expirationMs),
    },
    rangePartitioning: range && {
      field: range.field,
      start: Number(range.range.start ?? 0),
      end: Number(range.range.end ?? 0),
      interval: Number(range.range.interval),
    },
    requirePartitionFilter: remote.requirePartitionFilter ?? false,
    clustering: remote.clustering?.fields ?? [],
  };
}

export function expiryPatch({ timePartitioning }: RemoteLayout, wanted: Layout): Body {
  const days = wanted.partitioning?.expirationDays;
  const expirationMs = days === undefined ? null : toMilliseconds(days);
  if (!timePartitioning || expirationMs === (timePartitioning.expirationMs ?? null)) return {};
  return { timePartitioning: { type: timePartitioning.type, field: timePartitioning.field, expirationMs } };
}

export function partitioningReplacements(before: Layout, after: Layout): ReplaceCause[] {
  const scheme = ({ partitioning }: Layout): string | undefined =>
    partitioning && `${partitioning.type} ${canonicalName(partitioning.field ?? '')}`;
  if (scheme(before) === scheme(after)) return [];
  return [{ path: ['partitioning'], reason: 'BigQuery cannot change how an existing table is partitioned' }];
}

// prettier-ignore
const CLUSTERABLE = [
  'STRING', 'INTEGER', 'NUMERIC', 'BIGNUMERIC', 'BOOLEAN', 'TIMESTAMP', 'DATE', 'DATETIME', 'GEOGRAPHY', 'RANGE',
];

export function checkLayout(
  inputs: Layout & { readonly schema: readonly Column[] },
  report: (mistake: Mistake) => void,
): void {
  const { partitioning: time, rangePartitioning: range, clustering } = inputs;
  const columns = byName(inputs.schema);
  const checkColumn = (path: Path, name: string, types: readonly string[]): void => {
    const found = columns.get(canonicalName(name));
    if (!found) {
      const names = inputs.schema.slice(0, 10).map((other) => other.name);
      const hint = names.length > 0 ? `Use a top-level column, such as ${names.join(', ')}.` : 'Add it to "schema".';
      report({ path, message: `the schema has no column "${name}"`, hint });
    } else if (found.mode === 'REPEATED' || !types.includes(canonicalType(found.type))) {
      report({
        path,
        message: `the column "${name}" is ${found.mode === 'REPEATED' ? 'REPEATED' : `of type ${found.type}`}, so it cannot be used here`,
        hint: `Use a column that holds one value of type ${types.join(' or ')}.`,
      });
    }
  };

  if (time && range) {
    report({
      path: ['rangePartitioning'],
      message: 'a table cannot be partitioned both by time and by range',
      hint: 'Remove "partitioning" or "rangePartitioning".',
    });
  }
  if (time?.field !== undefined) {
    checkColumn(['partitioning', 'field'], time.field, [
      'TIMESTAMP',
      'DATETIME',
      ...(time.type === 'HOUR' ? [] : ['DATE']),
    ]);
  }
  if (range) {
    checkColumn(['rangePartitioning', 'field'], range.field, ['INTEGER']);
    if (range.end <= range.start) {
      report({ path: ['rangePartitioning', 'end'], message: '"end" must be greater than "start"' });
    }
  }
  if (inputs.requirePartitionFilter && !time && !range) {
    report({
      path: ['requirePartitionFilter'],
      message: 'the table has no partitions to filter on',
      hint: 'Add "partitioning", or remove this line.',
    });
  }
  for (const [index, name] of clustering.entries()) {
    if (clustering.findIndex((other) => canonicalName(other) === canonicalName(name)) < index) {
      report({ path: ['clustering', index], message: `the column "${name}" is listed twice`, hint: 'Remove one.' });
    } else checkColumn(['clustering', index], name, CLUSTERABLE);
  }
}
