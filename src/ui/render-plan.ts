import type { Change, Report } from '../index.js';
import { changeTree, type TreeRow } from './change-tree.js';
import { alignRows, columnWidth, pad, paragraphs } from './columns.js';
import { escapeLine } from './escape.js';
import { ACTIONS, countOf, formatHeader, rehearsalNotes } from './phrases.js';
import { alarmsOf, heldBackReason, notesOf, summaryLines } from './plan-words.js';
import { driftSection } from './render-drift.js';
import { renderProperties } from './render-properties.js';
import type { Style } from './style.js';

export interface PlanView {
  /** Also lists the properties of what is created. */
  readonly details?: boolean | undefined;
  /** Lists them with those that are left at their defaults. */
  readonly showDefaults?: boolean | undefined;
}

const ACTION_WIDTH = '±  replace'.length;

/** With `unfoldWith`, defaults are folded into one line, which names that flag or key. */
export function propertyLines({ action, diff }: Change, indent: string, style: Style, unfoldWith?: string): string[] {
  const shown = unfoldWith === undefined ? diff : diff.filter((one) => !one.default);
  const lines = renderProperties(shown, indent, style, action === 'create');
  if (shown.length === diff.length) return lines;
  return [
    ...lines,
    indent + style('faint', `... ${countOf(diff.length - shown.length, 'default')} (${unfoldWith} to show)`),
  ];
}

function changeSection(changes: readonly Change[], style: Style, { details, showDefaults }: PlanView): string[] {
  const rows = changeTree(changes);
  const label = ({ depth, address }: TreeRow): string => '  '.repeat(depth) + escapeLine(address);
  const addressWidth = columnWidth(rows.filter(({ change }) => change).map(label));
  const typeWidth = columnWidth(changes.map(({ type }) => escapeLine(type)));

  return rows.flatMap((row) => {
    const { change } = row;
    if (!change) return [`  ${pad('', ACTION_WIDTH)}  ${style('strong', `${label(row)}/`)}`];
    const { sign, tone } = ACTIONS[change.action];
    const action = style(tone, pad(`${sign}  ${change.action}`, ACTION_WIDTH));
    const alarms = alarmsOf(change);
    const type = escapeLine(change.type);
    const ending = alarms ? `${pad(type, typeWidth)}    ${style('danger', alarms)}` : type;
    const indent = ' '.repeat(7 + 2 * row.depth);
    const isBrief = change.action === 'create' && !change.dataLoss && !details && !showDefaults;
    return [
      `  ${action}  ${pad(label(row), addressWidth)}   ${ending}`,
      ...(isBrief ? [] : propertyLines(change, indent, style, showDefaults ? undefined : '--show-defaults')),
      ...notesOf(change).map((note) => indent + note),
    ];
  });
}

function riskSection({ atRisk = [] }: Report, style: Style): string[] {
  if (atRisk.length === 0) return [];
  const width = columnWidth(atRisk.map(({ address }) => escapeLine(address)));
  const rows = atRisk.map(({ address, parent, dataLoss }) => {
    const alarm = dataLoss ? `    ${style('danger', 'HOLDS DATA')}` : '';
    return `  ${style('caution', '?')}  ${pad(escapeLine(address), width)}   with ${escapeLine(parent)}${alarm}`;
  });
  return [`  ${style('strong', 'May be deleted along with something else:')}`, ...rows];
}

function heldBackSection({ heldBack = [] }: Report, style: Style): string[] {
  if (heldBack.length === 0) return [];
  const rows = heldBack.map((one) => [one.action, escapeLine(one.address), heldBackReason(one)]);
  return [`  ${style('strong', 'Held back by --exclude:')}`, ...alignRows(rows, '     ')];
}

function outputSection({ outputChanges }: Report, style: Style): string[] {
  if (outputChanges.length === 0) return [];
  const fresh = outputChanges.every(({ before }) => before === undefined);
  const heading = style('strong', fresh ? 'New outputs:' : 'Changes to outputs:');
  return [`  ${heading}`, ...renderProperties(outputChanges, '    ', style, fresh)];
}

export function renderPlan(plan: Report, style: Style, view: PlanView = {}): string {
  const changes = changeSection(plan.changes, style, view);
  const heading = plan.drift.length > 0 && changes.length > 0 ? [`  ${style('strong', 'Drystone will:')}`] : [];
  return paragraphs([
    [formatHeader(plan, style)],
    driftSection(plan.drift, style),
    [...heading, ...changes],
    riskSection(plan, style),
    heldBackSection(plan, style),
    outputSection(plan, style),
    summaryLines(plan),
    rehearsalNotes(plan).map((line) => `  ${line}`),
  ]);
}
