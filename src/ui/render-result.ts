import { entriesOf, type JsonObject } from '../core/value.js';
import type { Change, Report } from '../index.js';
import { alignRows, paragraphs } from './columns.js';
import { escapeLine } from './escape.js';
import { commandFor, countOf, formatSummary, formatValue } from './phrases.js';
import type { Style } from './style.js';

export function outputRows(outputs: JsonObject, indent: string): string[] {
  const rows = entriesOf(outputs).map(([name, value]) => [escapeLine(name), formatValue(value)]);
  return alignRows(rows, indent);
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
  return `${word}${where}: ${counts.filter(Boolean).join(', ') || 'nothing to do'}.`;
}

function nextStep(result: Report): string[] {
  if (result.status !== 'done') {
    const remedy = result.status === 'failed' ? 'Fix the errors, then run' : 'To go on, run';
    return [`What was done is kept. ${remedy} the same command again.`];
  }
  if (result.operation !== 'up' || result.changes.length === 0) return [];
  return [`Next: edit the program, then run: ${commandFor('preview', result)}`];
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
