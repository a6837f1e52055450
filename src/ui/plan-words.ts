/** What every view says about a plan and its changes. */
import type { Change, HeldBack, Report } from '../index.js';
import { escapeLine } from './escape.js';
import { formatReason, formatSummary } from './phrases.js';

export function hasChanges(plan: Report): boolean {
  return plan.changes.length > 0 || plan.outputChanges.length > 0;
}

export function alarmsOf(change: Change): string {
  const loss = change.action === 'delete' || change.action === 'replace' ? 'DELETES ITS DATA' : 'DELETES DATA';
  return [change.real && 'REAL', change.dataLoss && loss, change.protected && 'PROTECTED'].filter(Boolean).join(', ');
}

export function notesOf(change: Change): string[] {
  // A reason is left out if a property's line already shows it, for that property or for one that contains it.
  const said = new Set(
    change.diff.flatMap(({ path, replaces }) =>
      replaces ? Array.from(path.matchAll(/[.[]|$/g), ({ index }) => `${path.slice(0, index)} ${replaces}`) : [],
    ),
  );
  const notes = change.reasons.filter((reason) => !said.has(reason)).map((reason) => formatReason(reason, change));
  if (change.possibleDataLoss) notes.push('it is not known whether it holds data; if it does, that is lost');
  if (change.movedFrom !== undefined) notes.push(`moved from ${escapeLine(change.movedFrom)}`);
  if (change.retained) notes.push('the existing one is not deleted: Drystone only stops managing it');
  else if (change.deleteFirst) notes.push('the old one is deleted before the new one is created');
  return notes;
}

export function heldBackReason({ address, excluded }: HeldBack, quote: (name: string) => string = escapeLine): string {
  return address === excluded ? 'excluded' : `cannot go ahead while ${quote(excluded)} is excluded`;
}

export function summaryLines(plan: Report): string[] {
  const counts = formatSummary(plan, 'planned');
  const held = plan.heldBack ? `${plan.heldBack.length} held back` : '';
  if (plan.changes.length > 0) return [`  ${[counts, held].filter(Boolean).join(', ')}`];
  // A refused plan may be empty only because planning failed, so it must not say "No changes".
  if (plan.status === 'refused') return [];
  const verdict = hasChanges(plan) ? 'Only outputs change.' : 'No changes.';
  const rest = [counts, held].filter(Boolean).join(', ');
  return [rest ? `  ${verdict} ${rest}.` : `  ${verdict}`];
}
