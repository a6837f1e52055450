import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import type { Report, WatchActivity, WatchUpdate } from '../../index.js';
import { escapeLine } from '../escape.js';
import type { ApplyProgress } from '../live/apply-progress.js';
import { OutlineBrowser } from '../live/outline-browser.js';
import type { Key, Size, View } from '../live/view.js';
import { watchOutline } from '../live/watch-outline.js';
import { countOf, formatHeader } from '../phrases.js';
import { deltaLines, formatApplied, formatCause } from '../render-watch.js';
import type { Style } from '../style.js';
import { wrapLine } from '../wrap-line.js';
import { keyHints, Lines } from './layout.js';
import { OutlinePane, planSummary, SEARCH_HINTS } from './outline-pane.js';
import { progressLines } from './progress-view.js';

export type WatchCommand = 'apply' | 'refresh' | 'stack' | 'quit';

export interface WatchView extends View {
  update(update: WatchUpdate): void;
}

/** The state that changes between updates. The view reads it each time it is drawn. */
export interface WatchStatus {
  readonly activity: WatchActivity;
  readonly appliesSaves: boolean;
  readonly progress?: ApplyProgress | undefined;
  /** Why the last key did nothing. */
  readonly refusal?: string | undefined;
}

const COMMANDS: readonly WatchCommand[] = ['apply', 'refresh', 'stack', 'quit'];
const HINTS = [
  ...COMMANDS.map((command) => [command.charAt(0), command] as const),
  ['↑↓', 'move'],
  ['Space', 'open'],
  ['Tab', 'filter'],
  ['/', 'search'],
] as const;
const NOTHING_TO_DO = 'Everything is as the program says. Save an edit to see its plan here.';
const MAX_DELTA_LINES = 5;

function updateLines(update: WatchUpdate, style: Style): string[] {
  const took = style('faint', `(${Math.round(update.milliseconds)} ms)`);
  const headline = update.applied ? formatApplied(update.applied, style) : `${formatCause(update)}  ${took}`;
  const delta = update.type === 'plan' && update.delta && !update.applied ? deltaLines(update.delta, style) : [];
  if (delta.length <= MAX_DELTA_LINES) return [headline, ...delta];
  return [headline, ...delta.slice(0, MAX_DELTA_LINES - 1), `  and ${delta.length - MAX_DELTA_LINES + 1} more`];
}

function summaryOf(update: WatchUpdate, style: Style): string[] {
  if (update.type === 'plan') return planSummary(update.report, style);
  const errors = update.diagnostics.filter(({ severity }) => severity === 'error').length;
  return [`${style('danger', `${countOf(errors, 'error')}.`)} The plan comes back with the next good save.`];
}

export function watchView(
  status: WatchStatus,
  style: Style,
  clock: () => number,
  command: (command: WatchCommand) => void,
): WatchView {
  const planBrowser = new OutlineBrowser();
  let browser = planBrowser;
  let lastPlan: Report | undefined;
  let header = '';
  let lastUpdate = ['Making the first plan...'];
  let summary: readonly string[] = [];

  function update(next: WatchUpdate): void {
    // Errors get their own browser, so they start at the top and the position in the plan is kept for later.
    const entries = watchOutline(next, style);
    browser = next.type === 'mistake' || next.applied ? new OutlineBrowser() : planBrowser;
    browser.show(entries);
    if (next.type === 'plan') lastPlan = next.report;
    header = lastPlan?.stack === next.stack ? formatHeader(lastPlan, style) : style('strong', escapeLine(next.stack));
    lastUpdate = updateLines(next, style);
    summary = summaryOf(next, style);
  }

  function press(key: Key): void {
    if (browser.press(key)) return;
    const wanted = COMMANDS.find((name) => name.charAt(0) === key.text.toLowerCase());
    if (wanted) command(wanted);
  }

  function draw(size: Size): ReactElement {
    const { columns } = size;
    const { activity, appliesSaves, progress, refusal } = status;
    const room = Math.floor(size.rows / 3);
    const footer = progress
      ? progressLines(progress, room, clock(), style)
      : (refusal ? [style('strong', escapeLine(refusal))] : summary).flatMap((line) => wrapLine(line, columns));
    const above = lastUpdate.slice(0, Math.max(1, room));
    const pane = { columns, rows: Math.max(1, size.rows - above.length - footer.length - 4) };
    const idle = style('good', appliesSaves ? '● applies saves' : '● watching');
    return (
      <>
        <Box justifyContent="space-between" columnGap={2}>
          <Text wrap="truncate-end">{header}</Text>
          <Box flexShrink={0}>
            <Text>{activity === 'idle' ? idle : style('caution', `○ ${activity}`)}</Text>
          </Box>
        </Box>
        <Lines lines={above} />
        <OutlinePane page={browser.page(pane)} size={pane} style={style} whenEmpty={lastPlan ? NOTHING_TO_DO : ''} />
        <Lines lines={[...footer, keyHints(browser.filter.searching ? SEARCH_HINTS : HINTS, columns, style)]} />
      </>
    );
  }

  return { update, press, draw };
}
