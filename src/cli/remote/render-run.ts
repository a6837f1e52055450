import type { SourceChanges } from '../../server/runs/routes.js';
import type { Run, RunBrief } from '../../server/runs/schemas.js';
import { alignRows } from '../../ui/columns.js';
import { escapeBlock, escapeLine } from '../../ui/escape.js';
import { formatValue } from '../../ui/format-value.js';
import { formatSummary } from '../../ui/phrases.js';
import { renderDiagnostics } from '../../ui/render-diagnostics.js';
import { renderDrift } from '../../ui/render-drift.js';
import { renderPlan } from '../../ui/render-plan.js';
import { renderResult } from '../../ui/render-result.js';
import type { Style } from '../../ui/style.js';
import type { Flags } from '../flags.js';
import { linesOf, planOf } from './follow-run.js';

export function renderRuns(runs: readonly RunBrief[]): string {
  if (runs.length === 0) return 'This stack has no runs yet.\n';
  const rows = runs.map(({ number, created, operation, status, waitsForMe, requester, summary, message }) => [
    String(number),
    `${created.slice(0, 16).replace('T', ' ')} UTC`,
    operation,
    waitsForMe ? 'waiting for you' : status,
    requester,
    summary ? formatSummary({ summary }, status === 'done' && operation !== 'preview' ? 'done' : 'planned') : '',
    message,
  ]);
  return `${alignRows(
    rows.map((row) => row.map(escapeLine)),
    '',
  ).join('\n')}\n`;
}

function aboutRun({
  number,
  operation,
  status,
  requester,
  approver,
  overridden,
  message,
  reason,
  source,
}: Run): string {
  const origins = {
    git: `the branch ${source.branch}`,
    upload: 'an upload',
    current: 'the program that was last deployed',
  };
  return linesOf([
    `Run ${number}: ${operation}, ${status}`,
    `Asked for by ${requester}, from ${origins[source.origin]}${source.commit ? ` at ${source.commit.slice(0, 8)}` : ''}.`,
    ...(approver ? [`Approved by ${approver}${overridden ? ', with the override' : ''}.`] : []),
    ...(message ? [`> ${message}`] : []),
    ...(reason ? [reason] : []),
  ]);
}

function renderSettings({ settings }: Run): string {
  const shown = (entry: Run['settings'][string]['after']): string =>
    entry === undefined ? 'not set' : entry.secret ? '[secret]' : formatValue(entry.value);
  const lines = Object.entries(settings).map(
    ([name, { before, after }]) => `  ${name}: ${shown(before)} -> ${shown(after)}`,
  );
  return lines.length > 0 ? linesOf(['Changes to the settings:', ...lines]) : '';
}

function renderSource({ files }: SourceChanges): string {
  const shown = files.map(
    ({ path, change, patch = '', note }) =>
      linesOf([`${path} (${change})`, ...(note ? [note] : [])]) + escapeBlock(patch),
  );
  return files.length > 0 ? `Changes to the source:\n${shown.join('\n')}` : '';
}

/** The plan comes after the source, so that it is in view when the question is asked. */
export function renderRun(run: Run, changes: SourceChanges | undefined, style: Style, flags: Flags): string {
  const [plan, result] = [planOf(run), run.result?.report];
  const isDrift = run.operation === 'drift' || run.operation === 'refresh';
  return [
    aboutRun(run),
    changes && renderSource(changes),
    renderSettings(run),
    plan && (isDrift ? renderDrift(result ?? plan, style) : renderPlan(plan, style, flags)),
    linesOf(run.plan?.summary),
    renderDiagnostics((run.result ?? run.plan)?.diagnostics ?? [], style),
    result && !isDrift && renderResult(result, style),
    linesOf(run.result?.summary),
  ]
    .filter(Boolean)
    .join('\n');
}
