import type { Change, Report } from '../../report/report.js';
import { countOf } from '../../ui/phrases.js';

const isRemoval = ({ action, retained }: Change): boolean => action === 'replace' || (action === 'delete' && !retained);

/** Such a change comes first in a plan, and is never folded, filtered out or left for a later page. */
export const isDangerous = (change: Change): boolean =>
  isRemoval(change) || Boolean(change.dataLoss || change.possibleDataLoss || change.real || change.protected);

/** It is the result of an apply, and no longer a plan. */
export const isApplied = ({ changes }: Report): boolean => changes.some(({ status }) => status);

/** What a plan may destroy, or what an apply has destroyed, in a few words for each kind. The worst comes first. */
export function dangersOf(report: Report): string[] {
  const isPast = isApplied(report);
  const changes = report.changes.filter(({ status }) => !isPast || status === 'done');
  const { atRisk = [] } = report;
  // A step that failed may have got as far as its delete.
  const uncertain = [...atRisk, ...report.changes.filter(({ status }) => status === 'failed')];
  const kinds: [string, string, readonly unknown[]][] = [
    ['Deletes the data in', 'Deleted the data in', changes.filter(({ dataLoss }) => dataLoss)],
    [
      'May delete data in',
      'May have deleted data in',
      [
        ...changes.filter(({ possibleDataLoss }) => possibleDataLoss),
        ...uncertain.filter(({ dataLoss, possibleDataLoss }) => dataLoss || possibleDataLoss),
      ],
    ],
    ['Replaces', 'Replaced', changes.filter(({ action }) => action === 'replace')],
    ['Deletes', 'Deleted', changes.filter((change) => change.action === 'delete' && isRemoval(change))],
    ['Outside the sandbox, changes', 'Outside the sandbox, changed', changes.filter(({ real }) => real)],
  ];
  return kinds.flatMap(([present, past, { length }]) =>
    length > 0 ? `${isPast ? past : present} ${countOf(length, 'resource')}` : [],
  );
}
