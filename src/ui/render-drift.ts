import type { Drift, Report } from '../index.js';
import { columnWidth, pad, paragraphs } from './columns.js';
import { escapeLine } from './escape.js';
import { commandFor, countOf, formatHeader } from './phrases.js';
import { renderProperties } from './render-properties.js';
import type { Style } from './style.js';

/** The section that a plan shares with `drift` and `refresh`. It is empty if nothing drifted. */
export function driftSection(drift: readonly Drift[], style: Style): string[] {
  if (drift.length === 0) return [];
  const width = columnWidth(drift.map(({ address }) => escapeLine(address)));
  const rows = drift.flatMap(({ kind, address, type, diff }) => [
    `  ${style('caution', `!  ${kind}`)}  ${pad(escapeLine(address), width)}   ${escapeLine(type)}`,
    ...renderProperties(diff, '       ', style),
  ]);
  return [`  ${style('strong', 'Changed outside Drystone:')}`, ...rows];
}

function conclusion(report: Report): string[] {
  if (report.drift.length === 0) return ['  Nothing has changed outside Drystone.'];
  const found = `${countOf(report.drift.length, 'resource')} changed outside Drystone`;
  const allLeft = report.drift.every(({ kind, diff }) => kind === 'changed' && diff.every(({ left }) => left));
  const undo = allLeft ? [] : [`  To go back to what the program says: ${commandFor('up', report)}`];
  return report.operation === 'refresh'
    ? [`  ${found}. This is now recorded.`, ...undo]
    : [`  ${found}.`, ...undo, `  To record it: ${commandFor('refresh', report)}`];
}

/** The result of `drift` or `refresh`. */
export function renderDrift(report: Report, style: Style): string {
  const complete = report.status === 'done' || report.status === 'planned';
  return paragraphs([
    [formatHeader(report, style)],
    driftSection(report.drift, style),
    complete ? conclusion(report) : [],
  ]);
}
