import type { Action, Change, Report, ReportedDiagnostic } from '../index.js';
import { codeBlock, codeSpan } from './markdown.js';
import { ACTIONS, countOf, formatSummary, rehearsalNotes } from './phrases.js';
import { renderDiagnostics } from './render-diagnostics.js';
import { driftSection } from './render-drift.js';
import { hasChanges, heldBackReason } from './plan-words.js';
import { renderPlan, type PlanView } from './render-plan.js';
import { PLAIN } from './style.js';

/** The size limit in bytes. GitHub allows 65,536 characters in a comment, and a workflow may add a few lines. */
export const MARKDOWN_LIMIT = 60_000;
const ROOM = { alarm: 5_000, diagnostics: 16_000, drift: 10_000, frame: 3_000 };
/** Lines are cut to this length only if the whole does not fit. */
const LONGEST_LINE = 400;
const LINE_END = 150;
/** The most harmful actions come first, so that they are not cut from a long plan. */
const ORDER: readonly Action[] = ['delete', 'replace', 'update', 'import', 'move', 'create'];

const sizeOf = (lines: readonly string[]): number => Buffer.byteLength(lines.join('\n'));
const linesOf = (text: string): string[] => text.trimEnd().split('\n');

/** It cuts the middle, because the cause of a replacement and the mark of data loss end their lines. */
function clip(text: string): string {
  if (text.length <= LONGEST_LINE) return text;
  const start = text.slice(0, LONGEST_LINE - LINE_END - 3).replace(/[\ud800-\udbff]$/, '');
  return `${start}...${text.slice(-LINE_END).replace(/^[\udc00-\udfff]/, '')}`;
}

/** Keeps the lines that fit in `room` bytes. If some do not, `rest` makes a last line from their count. */
function fit(lines: readonly string[], room: number, rest: (count: number) => string): string[] {
  let used = 0;
  const count = lines.findIndex((line) => (used += Buffer.byteLength(line) + 1) > room);
  return count < 0 ? [...lines] : [...lines.slice(0, count), rest(lines.length - count)];
}

function block(lines: readonly string[], room: number, language: string): string {
  const whole = codeBlock(lines, language);
  if (Buffer.byteLength(whole) <= room) return whole;
  const rest = (count: number): string => `... ${countOf(count, 'more line')} left out. To see all: drystone preview`;
  // Leave room for the two code fences, each of which can be as long as a line.
  return codeBlock(fit(lines.map(clip), room - 3 * LONGEST_LINE, rest), language);
}

function folded(title: string, body: string, open: boolean): string {
  return `<details${open ? ' open' : ''}>\n<summary>${title}</summary>\n\n${body}\n\n</details>`;
}

function alarm(kind: 'CAUTION' | 'WARNING', title: string, items: readonly string[]): string {
  if (items.length === 0) return '';
  const rows = items.map((item) => `> - ${item}`);
  const shown = fit(rows, ROOM.alarm, (count) => `> - and ${count} more`);
  return [`> [!${kind}]`, `> **${title}**`, '>', ...shown].join('\n');
}

function alarms({ changes, drift, atRisk = [], heldBack = [] }: Report): string[] {
  const item = ({ address, type, action }: Change): string =>
    `${codeSpan(clip(address))} (${codeSpan(clip(type))}) would be ${ACTIONS[action].done}`;
  const losing = changes.filter(({ dataLoss }) => dataLoss).map(item);
  const unsure = changes.filter(({ possibleDataLoss }) => possibleDataLoss).map(item);
  const endangered = atRisk.map(({ address, parent }) => `${codeSpan(clip(address))} with ${codeSpan(clip(parent))}`);
  const guarded = changes.filter((change) => change.protected).map(item);
  const drifted = drift.map(({ address, kind }) => `${codeSpan(clip(address))} was ${kind}`);
  const held = heldBack.map(
    (one) => `${codeSpan(clip(one.address))} (${one.action}): ${heldBackReason(one, (name) => codeSpan(clip(name)))}`,
  );
  return [
    alarm('CAUTION', `This plan deletes the data of ${countOf(losing.length, 'resource')}.`, losing),
    alarm('CAUTION', `Protection stands in the way of ${countOf(guarded.length, 'change')}.`, guarded),
    alarm('CAUTION', `${countOf(endangered.length, 'resource')} may be deleted along with another.`, endangered),
    alarm('WARNING', `It is not known whether there is data in ${countOf(unsure.length, 'resource')}.`, unsure),
    alarm('WARNING', `${countOf(drifted.length, 'resource')} changed outside Drystone.`, drifted),
    alarm('WARNING', `This plan holds back ${countOf(held.length, 'change')}.`, held),
  ];
}

function diagnosticsSection(diagnostics: readonly ReportedDiagnostic[]): string {
  if (diagnostics.length === 0) return '';
  const [errors = [], warnings = []] = ['error', 'warning'].map((kind) =>
    diagnostics.filter(({ severity }) => severity === kind),
  );
  // Stack traces are left out, because they reveal paths on the computer that made the plan.
  const shown = [...errors, ...warnings].map((diagnostic) => ({ ...diagnostic, stack: undefined }));
  const lines = linesOf(renderDiagnostics(shown, PLAIN));
  return folded(lines.at(-1) ?? '', block(lines.slice(0, -2), ROOM.diagnostics, 'text'), true);
}

function verdict(plan: Report): string {
  const counts = formatSummary(plan, 'planned');
  if (plan.status !== 'planned') return `**This plan cannot be applied.**${counts && ` As far as it goes: ${counts}.`}`;
  if (plan.changes.length > 0) return `**${counts}**`;
  return `**${hasChanges(plan) ? 'Only outputs change.' : 'No changes.'}**${counts && ` ${counts}.`}`;
}

function changesSection(plan: Report, room: number, view: PlanView): string {
  if (!hasChanges(plan)) return '';
  const changes = plan.changes.toSorted((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
  // The heading and the indent are removed, so that each line starts with its sign and is coloured as a diff.
  const render = (shown: readonly Change[]): string[] =>
    linesOf(renderPlan({ ...plan, changes: shown, drift: [] }, PLAIN, view))
      .slice(2)
      .map((line) => line.replace(/^ {2}/, ''));
  const whole = render(changes);
  if (sizeOf(whole.map(clip)) <= room - 3 * LONGEST_LINE) return folded('Changes', block(whole, room, 'diff'), false);
  const brief = render(changes.map((change) => ({ ...change, diff: change.diff.filter(({ replaces }) => replaces) })));
  return folded('Changes (too long to show with their properties)', block(brief, room, 'diff'), false);
}

export interface MarkdownPlan {
  /** There is no report if errors prevented a plan. */
  readonly report?: Report | undefined;
  readonly diagnostics: readonly ReportedDiagnostic[];
  /** The stack's name, for when there is no report. */
  readonly stack?: string | undefined;
}

/** A comment for a pull request, of at most `MARKDOWN_LIMIT` bytes. */
export function renderMarkdown({ report, diagnostics, stack }: MarkdownPlan, view: PlanView = {}): string {
  const name = report ? `${report.project} / ${report.stack}` : stack;
  const parts = [
    `### Drystone ${report?.destroy ? 'destroy plan' : 'plan'}${name === undefined ? '' : ` for ${codeSpan(clip(name))}`}`,
    report?.real
      ? '**This stack is a sandbox, but some of its resources are real.** Their changes are marked REAL.'
      : '',
    report?.sandbox && !report.real ? 'This stack is a sandbox: its clouds are emulated.' : '',
    report && !report.sandbox ? '**This is a REAL stack:** changes affect real resources.' : '',
    report ? rehearsalNotes(report, codeSpan).join(' ') : '',
    report ? verdict(report) : '**No plan could be made.**',
    ...(report ? alarms(report) : []),
    diagnosticsSection(diagnostics),
  ];
  if (report) {
    const drift = driftSection(report.drift, PLAIN).slice(1);
    if (drift.length > 0) parts.push(folded('Changed outside Drystone', block(drift, ROOM.drift, 'text'), false));
    parts.push(changesSection(report, MARKDOWN_LIMIT - ROOM.frame - sizeOf(parts), view));
  }
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
