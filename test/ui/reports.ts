import type { Change, Report } from '../../src/report/report.js';

export function change(action: Change['action'], address: string, rest: Partial<Change> = {}): Change {
  return { action, address, type: 'aws:dynamodb:Table', reasons: [], diff: [], ...rest };
}

export function report(changes: Change[] = [], rest: Partial<Report> = {}, unchanged = 0): Report {
  const summary = { create: 0, update: 0, replace: 0, delete: 0, import: 0, move: 0, unchanged };
  for (const { action, status = 'done' } of changes) if (status === 'done') summary[action]++;
  const empty = { drift: [], outputs: {}, outputChanges: [], diagnostics: [] };
  const stack = { project: 'shop', stack: 'prod', sandbox: false };
  return { operation: 'preview', status: 'planned', ...stack, changes, summary, ...empty, ...rest };
}
