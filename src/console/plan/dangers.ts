import type { Change, Report } from '../../report/report.js';
import { countOf } from '../../ui/phrases.js';

const isRemoval = ({ action, retained }: Change): boolean => action === 'replace' || (action === 'delete' && !retained);

/** Such a change comes first in a plan, and is never folded, filtered out or left for a later page. */
export const isDangerous = (change: Change): boolean =>
  isRemoval(change) || Boolean(change.dataLoss || change.possibleDataLoss || change.real || change.protected);

/** What a plan may destroy, in a few words for each kind, the worst first. */
export function dangersOf({ changes, atRisk = [] }: Report): string[] {
  const say = (found: readonly unknown[], words: (resources: string) => string): string[] =>
    found.length > 0 ? [words(countOf(found.length, 'resource'))] : [];
  const [lost, endangered] = [changes.filter(({ dataLoss }) => dataLoss), atRisk.filter(({ dataLoss }) => dataLoss)];
  const unsure = [...changes, ...atRisk].filter(({ possibleDataLoss }) => possibleDataLoss);
  const replaced = changes.filter(({ action }) => action === 'replace');
  const deleted = changes.filter((change) => change.action === 'delete' && isRemoval(change));
  const real = changes.filter((change) => change.real);
  return [
    ...say(lost, (resources) => `Deletes the data in ${resources}`),
    ...say([...endangered, ...unsure], (resources) => `May delete data in ${resources}`),
    ...say(replaced, (resources) => `Replaces ${resources}`),
    ...say(deleted, (resources) => `Deletes ${resources}`),
    ...say(real, (resources) => `Changes ${resources} outside the sandbox`),
  ];
}
