import { entriesOf, type JsonObject } from '../core/value.js';
import type { Change, Report } from '../index.js';
import { columnWidth, pad, paragraphs } from './columns.js';
import { escapeLine } from './escape.js';
import { blockOf, formatValue } from './format-value.js';
import { commandFor, countOf, formatSummary } from './phrases.js';
import type { Style } from './style.js';

export function outputRows(outputs: JsonObject, indent: string): string[] {
  const rows = entriesOf(outputs).map(([name, value]) => ({ name: escapeLine(name), value, block: blockOf(value) }));
  const width = columnWidth(rows.map(({ name }) => name));
  return rows.flatMap(({ name, value, block }) =>
    block
      ? [`${indent}${name}:`, ...block.map((line) => `${indent}  ${line}`)]
      : `${indent}${pad(name, width)}   ${formatValue(value)}`,
  );
}

function verdict(result: Report, style: Style): string {
  const count = (status: Change['status'], words: string): string => {
    const { length } = result.changes.filter((change) => change.status === status);
    return length > 0 ? `${length} ${words}` : '';
  };
  const counts = [formatSummary(result, 'done'), count('failed', 'failed'), count('skipped', 'not done')];
  if (result.heldBack) counts.push(`${result.heldBack.length} held back`);
  const word =
    result.status === 'done'
      ? style('good', 'Done')
      : style('danger', result.status === 'interrupted' ? 'Interrupted' : 'Failed');
  const real = result.changes.filter((change) => change.real && change.status !== 'skipped').length;
  const where =
    real > 0 ? `, with ${countOf(real, 'REAL change')} outside the sandbox` : result.sandbox ? ' in the sandbox' : '';
  const mark = result.sandbox ? '' : `   (REAL stack: ${escapeLine(result.stack)})`;
  return `${word}${where}: ${counts.filter(Boolean).join(', ') || 'nothing to do'}.${mark}`;
}

function nextStep(result: Report): string[] {
  if (result.status !== 'done') {
    const remedy = result.status === 'failed' ? 'Fix the errors, then run' : 'To go on, run';
    return [`What was done is kept. ${remedy} the same command again.`];
  }
  if (result.operation !== 'up' || result.changes.length === 0) return [];
  const stack = result.sandboxStack;
  if (stack !== undefined) return [`Next: try each new edit in the sandbox first: ${commandFor('watch', { stack })}`];
  return [`Next: edit the program, and see the plan each time you save: ${commandFor('watch', result)}`];
}

/** Says how an `up` or a `destroy` ended. */
export function renderResult(result: Report, style: Style): string {
  // A run that stopped before its apply began still holds the counts of its plan.
  const unstarted =
    result.status !== 'done' && result.changes.length > 0 && !result.changes.some(({ status }) => status);
  if (unstarted || result.status === 'declined' || result.status === 'refused') return 'Nothing was changed.\n';
  const outputs = result.status === 'done' ? outputRows(result.outputs, '  ') : [];
  return paragraphs([
    [verdict(result, style)],
    outputs.length > 0 ? [style('strong', 'Outputs:'), ...outputs] : [],
    nextStep(result),
  ]);
}
