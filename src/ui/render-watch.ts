import type { Change, PlanDelta, WatchApplied, WatchUpdate } from '../index.js';
import { escapeLine } from './escape.js';
import { ACTIONS } from './phrases.js';
import { renderResult } from './render-result.js';
import type { Style } from './style.js';

const MAX_FILES = 2;

/** Says why there is a new plan, such as `Saved drystone.yaml`. */
export function formatCause({ cause, files, stack }: WatchUpdate): string {
  const more = files.length > MAX_FILES ? ` and ${files.length - MAX_FILES} more` : '';
  const causes: Record<typeof cause, string> = {
    start: 'Watching for saves',
    save: `Saved ${files.slice(0, MAX_FILES).join(', ') || 'a file'}${more}`,
    switch: `Switched to ${stack}`,
    refresh: 'Read the real resources again',
    state: 'Another run changed the stack',
    apply: 'Planned again',
  };
  return escapeLine(causes[cause]);
}

/** Lists how one save changed the plan, with one line for each difference. */
export function deltaLines({ appeared, differ, went, outputs }: PlanDelta, style: Style): string[] {
  const line = (label: string, { action, address }: Change): string =>
    `  ${label.padEnd(10)} ${style(ACTIONS[action].tone, `${ACTIONS[action].sign} ${action}`)} ${escapeLine(address)}`;
  const lines = [
    ...appeared.map((change) => line('new', change)),
    ...differ.map((change) => line('different', change)),
    ...went.map((change) => line('no longer', change)),
    ...outputs.map((name) => `  different  output ${escapeLine(name)}`),
  ];
  return lines.length > 0 ? lines : [style('faint', '  The plan is the same as before.')];
}

/** Says in one line how an apply ended. */
export function formatApplied({ status, report }: WatchApplied, style: Style): string {
  if (!report || status === 'skipped' || status === 'refused') return 'Not applied: nothing was changed.';
  return renderResult(report, style).split('\n', 1).join('');
}
