import type { Mistake, Path } from '../../../../src/plugin/index.js';
import type { GlobalIndex, Key, LocalIndex, TableInputs } from './table-inputs.js';

type Report = (mistake: Mistake) => void;

const CAPACITIES = ['readCapacity', 'writeCapacity'] as const;
const MAX_INCLUDED = 100;

export function checkTable(table: TableInputs, report: Report): void {
  checkKeys(table, report);
  checkIndexes(table, report);
  checkCapacity(table, report);
}

function checkKeys(table: TableInputs, report: Report): void {
  const types = new Map<string, Key['type']>();
  const checkPair = (at: Path, partitionKey: Key, sortKey: Key | undefined): void => {
    if (sortKey?.name === partitionKey.name) {
      const message = `"${sortKey.name}" cannot be both the partition key and the sort key`;
      return report({ path: [...at, 'sortKey', 'name'], message, hint: 'Sort by another attribute.' });
    }
    for (const [field, key] of Object.entries({ partitionKey, sortKey })) {
      if (!key) continue;
      const type = types.get(key.name) ?? key.type;
      types.set(key.name, type);
      if (type === key.type) continue;
      const message = `the attribute "${key.name}" has the type ${key.type} here, but ${type} in another key`;
      report({ path: [...at, field], message, hint: 'Give it the same type in every key.' });
    }
  };
  checkPair([], table.partitionKey, table.sortKey);
  table.localIndexes.forEach((index, at) => checkPair(['localIndexes', at], table.partitionKey, index.sortKey));
  table.globalIndexes.forEach((index, at) => checkPair(['globalIndexes', at], index.partitionKey, index.sortKey));
}

function checkIndexes(table: TableInputs, report: Report): void {
  if (table.localIndexes.length > 0 && !table.sortKey) {
    const hint = 'Give the table a sortKey, or use globalIndexes.';
    report({ path: ['localIndexes'], message: 'only a table with a sort key can have local indexes', hint });
  }
  const names = new Set<string>();
  let included = 0;
  const checkIndex = ({ name, projection, include }: GlobalIndex | LocalIndex, at: Path): void => {
    if (names.has(name)) {
      report({ path: [...at, 'name'], message: `two indexes are named "${name}"`, hint: 'Rename one of them.' });
    }
    names.add(name);
    if (projection === 'include' && !include) {
      const hint = 'List them under "include".';
      report({ path: [...at, 'projection'], message: 'the index does not say which attributes to include', hint });
    } else if (include && projection !== 'include') {
      const hint = 'Add "projection: include" to the index.';
      report({ path: [...at, 'include'], message: `"include" does not go with the projection ${projection}`, hint });
    } else if (include && new Set(include).size < include.length) {
      report({ path: [...at, 'include'], message: 'an attribute is listed twice', hint: 'List each one once.' });
    }
    included += include?.length ?? 0;
  };
  table.localIndexes.forEach((index, at) => checkIndex(index, ['localIndexes', at]));
  table.globalIndexes.forEach((index, at) => checkIndex(index, ['globalIndexes', at]));
  if (included > MAX_INCLUDED) {
    const message = `the indexes include ${included} attributes in all, and AWS allows ${MAX_INCLUDED}`;
    report({ path: ['globalIndexes'], message, hint: 'Use "projection: all" for some of them.' });
  }
}

function checkCapacity(table: TableInputs, report: Report): void {
  if (table.billingMode === 'provisioned') {
    const missing = CAPACITIES.filter((field) => table[field] === undefined);
    if (missing.length === 0) return;
    const hint = `Add "${missing[0]}: 5" or the number that you need, or remove billingMode to pay for each request.`;
    return report({ path: ['billingMode'], message: `a provisioned table needs ${missing.join(' and ')}`, hint });
  }
  const refuse = (holder: TableInputs | GlobalIndex, at: Path): void => {
    for (const field of CAPACITIES.filter((name) => holder[name] !== undefined)) {
      const hint = 'Remove it, or add "billingMode: provisioned" to the table.';
      report({ path: [...at, field], message: `an on-demand table has no ${field}`, hint });
    }
  };
  refuse(table, []);
  table.globalIndexes.forEach((index, at) => refuse(index, ['globalIndexes', at]));
}
