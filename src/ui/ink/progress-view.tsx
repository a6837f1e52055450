import { escapeLine } from '../escape.js';
import type { ApplyProgress, RunningStep } from '../live/apply-progress.js';
import type { View } from '../live/view.js';
import { formatDuration } from '../phrases.js';
import { formatRunning } from '../render-step.js';
import type { Style } from '../style.js';
import { Lines } from './layout.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const BAR_WIDTH = 24;
const MAX_RUNNING = 10;
const MAX_NAMED = 3;

function first<T>(count: number, items: Iterable<T>): T[] {
  const taken: T[] = [];
  for (const item of items) if (taken.push(item) > count) break;
  return taken.slice(0, count);
}

function runningLine({ step, since, message }: RunningStep, now: number, style: Style): string {
  const spinner = SPINNER.charAt(Math.floor(now / 100) % SPINNER.length);
  const note = [formatDuration(now - since), message && escapeLine(message)].filter(Boolean).join('  ');
  return `${spinner} ${formatRunning(step)}  ${style('faint', note)}`;
}

function waitingLine(progress: ApplyProgress, style: Style): string[] {
  const { waiting, stopping } = progress;
  if (stopping) return [`  ${style('strong', 'Finishing safely: nothing new starts, and what runs may end.')}`];
  if (waiting.size === 0) return [];
  const more = waiting.size > MAX_NAMED ? ` and ${waiting.size - MAX_NAMED} more` : '';
  const named = first(MAX_NAMED, waiting).map((address) => {
    const awaited = progress.awaitedBy(address);
    return awaited === undefined ? address : `${address} (for ${awaited})`;
  });
  return [style('faint', `  waiting    ${escapeLine(named.join(', '))}${more}`)];
}

function barLine({ finished, failed, steps, since }: ApplyProgress, now: number, style: Style): string {
  const filled = Math.min(BAR_WIDTH, Math.floor((BAR_WIDTH * finished) / Math.max(1, steps)));
  const bar = style('good', '█'.repeat(filled)) + style('faint', '░'.repeat(BAR_WIDTH - filled));
  const failures = failed > 0 ? `, ${style('danger', `${failed} failed`)}` : '';
  return `  ${bar}  ${finished} of ${steps} done${failures}  ${style('faint', formatDuration(now - since))}`;
}

/**
 * Lists the running steps, the waiting changes and the bar. Running steps that do not fit in `rows` are only counted.
 */
export function progressLines(progress: ApplyProgress, rows: number, now: number, style: Style): string[] {
  const shown = first(Math.max(0, Math.min(MAX_RUNNING, rows - 3)), progress.running.values());
  const hidden = progress.running.size - shown.length;
  return [
    ...shown.map((running) => runningLine(running, now, style)),
    ...(hidden > 0 ? [style('faint', `  and ${hidden} more running`)] : []),
    ...waitingLine(progress, style),
    barLine(progress, now, style),
  ];
}

export function progressView(progress: ApplyProgress, style: Style, clock: () => number): View {
  return { draw: ({ rows }) => <Lines lines={progressLines(progress, rows, clock(), style).slice(-rows)} /> };
}
