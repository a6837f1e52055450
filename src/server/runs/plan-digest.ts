import { createHash } from 'node:crypto';
import type { Report } from '../../report/report.js';

const sorted = (parts: readonly unknown[]): string[] => parts.map((part) => JSON.stringify(part)).sort();
const withoutPlace = (part: object): object => ({ ...part, file: undefined, line: undefined, column: undefined });

/** The same for two plans that show the same changes, in whatever order and from whatever lines. */
export function planDigest({ changes, atRisk = [], outputChanges }: Report): string {
  const shown = changes.map((change) => withoutPlace({ ...change, diff: (change.diff ?? []).map(withoutPlace) }));
  const parts = [shown, atRisk, outputChanges.map(withoutPlace)].map(sorted);
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}
