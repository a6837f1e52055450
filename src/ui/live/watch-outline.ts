import type { WatchUpdate } from '../../index.js';
import { PLAIN, type Style } from '../style.js';
import { diagnosticItem, planOutline, type Entry } from './plan-outline.js';

function dimmed(entry: Entry, style: Style): Entry {
  const title = style('faint', entry.title);
  if (entry.kind === 'group') return { ...entry, title, children: entry.children.map((child) => dimmed(child, style)) };
  return { ...entry, title, details: (...how) => entry.details(...how).map((line) => style('faint', line)) };
}

/** Builds the outline for an update. Problems come first. After an invalid save, the last good plan follows, dimmed. */
export function watchOutline(update: WatchUpdate, style: Style): Entry[] {
  const ofApply = update.applied?.diagnostics.filter(
    ({ severity }) => severity === 'error' || update.applied?.status === 'skipped',
  );
  const problems = [...(ofApply ?? []), ...(update.type === 'mistake' ? update.diagnostics : [])];
  const items = problems.map((diagnostic) => diagnosticItem(diagnostic, style));
  if (update.type === 'plan') return [...items, ...planOutline(update.report, style)];
  const children = update.lastGood ? planOutline(update.lastGood, PLAIN) : [];
  return [...items, dimmed({ kind: 'group', id: 'last good', title: 'The last good plan', children }, style)];
}
