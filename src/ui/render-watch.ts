import { listWords } from '../core/spelling.js';
import type { Change, PlanDelta, WatchApplied, WatchUpdate } from '../index.js';
import { escapeLine } from './escape.js';
import { ACTIONS, formatHeader } from './phrases.js';
import { alarmsOf } from './plan-words.js';
import { renderProperties } from './render-properties.js';
import { renderResult } from './render-result.js';
import type { Style } from './style.js';

const MAX_FILES = 2;
const MAX_ADDRESSES = 2;

/** Says why there is a new plan, such as `Saved drystone.yaml`. */
export function formatCause({ cause, files, stack }: WatchUpdate): string {
  const more = files.length > MAX_FILES ? ` and ${files.length - MAX_FILES} more` : '';
  const causes: Record<typeof cause, string> = {
    start: 'Watching for saves',
    save: `Saved ${files.slice(0, MAX_FILES).join(', ') || 'a file'}${more}`,
    switch: `Switched to ${stack}`,
    refresh: 'Read the real resources again',
    replan: 'Planned again',
    state: 'Another run changed the stack',
    apply: 'Planned again',
  };
  return escapeLine(causes[cause]);
}

export function formatWatchHeader(update: WatchUpdate, style: Style): string {
  if (update.type === 'plan') return formatHeader(update.report, style);
  const { stack, sandbox, lastGood } = update;
  return formatHeader(lastGood?.sandbox === sandbox ? lastGood : { stack, sandbox }, style);
}

const isHarmful = ({ action, dataLoss }: Change): boolean => action === 'delete' || action === 'replace' || !!dataLoss;

/** Lists how one save changed the plan. What does harm comes first, and the items of a loop share one edit's lines. */
export function deltaLines({ appeared, differ, went, edits = [], outputs }: PlanDelta, style: Style): string[] {
  const diffs = new Map(edits.map(({ address, diff }) => [address, diff]));
  const entries = [
    ...appeared.map((change) => ({ label: 'new', change, diff: [] })),
    ...differ.map((change) => ({ label: 'different', change, diff: diffs.get(change.address) ?? [] })),
  ].toSorted((a, b) => Number(isHarmful(b.change)) - Number(isHarmful(a.change)));
  const alike = new Map<unknown, (typeof entries)[number] & { addresses: string[] }>();
  for (const entry of entries) {
    const { change, diff } = entry;
    const key = diff.length === 0 || isHarmful(change) ? entry : JSON.stringify([change.action, change.real, diff]);
    const group = alike.get(key) ?? { ...entry, addresses: [] };
    group.addresses.push(change.address);
    alike.set(key, group);
  }
  const line = (label: string, { action }: Change, addresses: string): string =>
    `  ${label.padEnd(10)} ${style(ACTIONS[action].tone, `${ACTIONS[action].sign} ${action}`)} ${escapeLine(addresses)}`;
  const lines = [
    ...[...alike.values()].flatMap(({ label, change, diff, addresses }) => {
      const alarms = alarmsOf(change);
      const title = line(label, change, listWords(addresses, 'and', MAX_ADDRESSES));
      return [alarms ? `${title}   ${style('danger', alarms)}` : title, ...renderProperties(diff, '    ', style)];
    }),
    ...went.map((change) => line('no longer', change, change.address)),
    ...outputs.map((name) => `  different  output ${escapeLine(name)}`),
  ];
  return lines.length > 0 ? lines : [style('faint', '  The plan is the same as before.')];
}

/** Says in one line how an apply ended. */
export function formatApplied({ status, report }: WatchApplied, style: Style): string {
  if (!report || status === 'skipped' || status === 'refused') return 'Not applied: nothing was changed.';
  return renderResult(report, style).split('\n', 1).join('');
}
