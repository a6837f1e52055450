import type { HistoryEntry } from '../index.js';
import { alignRows } from './columns.js';
import { escapeLine } from './escape.js';
import { formatSummary } from './phrases.js';

function actorOf({ ci, identities, user, host }: HistoryEntry): string {
  const who = ci?.actor ?? identities?.[0] ?? `${user}@${host}`;
  return ci ? `${who} (${ci.system}${ci.run ? ` run ${ci.run}` : ''})` : who;
}

function rowOf(entry: HistoryEntry): string[] {
  const { number, started, operation, status, commit, uncommitted, summary, ended } = entry;
  const source = commit ? `${commit.slice(0, 8)}${uncommitted ? ' with edits' : ''}` : '';
  const what = summary ? formatSummary({ summary }, ended ? 'done' : 'planned') : '';
  return [
    String(number),
    `${started.slice(0, 16).replace('T', ' ')} UTC`,
    operation,
    status,
    actorOf(entry),
    source,
    what,
  ].map(escapeLine);
}

function detailsOf({ changes, errors, ci, identities = [], user, host }: HistoryEntry): string[] {
  const origin = [
    ...(ci || identities.length > 0 ? [`on: ${user}@${host}`] : []),
    ...(ci?.url ? [`job: ${ci.url}`] : []),
    ...identities.map((identity) => `signed in as: ${identity}`),
  ].map((line) => `      ${escapeLine(line)}`);
  const rows = changes.map(({ action, address, status, properties }) =>
    [action, address, status === 'done' ? '' : (status ?? ''), properties.join(', ')].map(escapeLine),
  );
  return [...origin, ...alignRows(rows, '      '), ...errors.map((code) => `      error: ${escapeLine(code)}`)];
}

export function renderHistory(entries: readonly HistoryEntry[], details: boolean): string {
  if (entries.length === 0) return 'No run has changed this stack yet.\n';
  const rows = alignRows(entries.map(rowOf), '');
  const messageOf = ({ message }: HistoryEntry): string[] =>
    message?.split(/\r?\n/).map((line) => `      > ${escapeLine(line)}`) ?? [];
  return `${entries.flatMap((entry, at) => [rows[at], ...messageOf(entry), ...(details ? detailsOf(entry) : [])]).join('\n')}\n`;
}
