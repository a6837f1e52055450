import type { HistoryEntry } from '../index.js';
import { alignRows } from './columns.js';
import { escapeLine } from './escape.js';
import { formatSummary } from './phrases.js';

function rowOf({
  number,
  started,
  operation,
  status,
  user,
  host,
  commit,
  uncommitted,
  summary,
  ended,
}: HistoryEntry): string[] {
  const source = commit ? `${commit.slice(0, 8)}${uncommitted ? ' with edits' : ''}` : '';
  const what = summary ? formatSummary({ summary }, ended ? 'done' : 'planned') : '';
  return [
    String(number),
    `${started.slice(0, 16).replace('T', ' ')} UTC`,
    operation,
    status,
    `${user}@${host}`,
    source,
    what,
  ].map(escapeLine);
}

function detailsOf({ changes, errors }: HistoryEntry): string[] {
  const rows = changes.map(({ action, address, status, properties }) =>
    [action, address, status === 'done' ? '' : (status ?? ''), properties.join(', ')].map(escapeLine),
  );
  return [...alignRows(rows, '      '), ...errors.map((code) => `      error: ${escapeLine(code)}`)];
}

export function renderHistory(entries: readonly HistoryEntry[], details: boolean): string {
  if (entries.length === 0) return 'No run has changed this stack yet.\n';
  const rows = alignRows(entries.map(rowOf), '');
  return `${entries.flatMap((entry, at) => [rows[at], ...(details ? detailsOf(entry) : [])]).join('\n')}\n`;
}
