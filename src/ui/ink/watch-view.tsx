import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import type { Report, WatchActivity, WatchUpdate } from '../../index.js';
import { escapeLine } from '../escape.js';
import type { ApplyProgress } from '../live/apply-progress.js';
import { OutlineBrowser } from '../live/outline-browser.js';
import type { Key, Size, View } from '../live/view.js';
import { watchOutline } from '../live/watch-outline.js';
import { countOf, formatHeader, type Heading } from '../phrases.js';
import { deltaLines, formatApplied, formatCause, formatWatchHeader } from '../render-watch.js';
import type { Style } from '../style.js';
import { wrapLine } from '../wrap-line.js';
import { KeyList } from './key-list.js';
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
  /** It is shown until the first update. */
  readonly heading?: Heading | undefined;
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
  ['?', 'keys'],
] as const;
const KEYS = [
  ['a', 'Review the plan, and apply it'],
  ['r', 'Read the real resources again'],
  ['s', 'Watch another stack'],
  ['q', 'Quit'],
] as const;
const NOTHING_TO_DO = 'Everything is as the program says. Save an edit to see its plan here.';

function updateLines(update: WatchUpdate, style: Style): string[] {
  const took = style('faint', `(${Math.round(update.milliseconds)} ms)`);
  const headline = update.applied ? formatApplied(update.applied, style) : `${formatCause(update)}  ${took}`;
  const delta = update.type === 'plan' && update.delta && !update.applied ? deltaLines(update.delta, style) : [];
  return [headline, ...delta];
}

/** Fits the account of a save into `room` rows. The plan below it is always whole. */
function fitted(lines: readonly string[], columns: number, room: number): string[] {
  const rows = lines.slice(0, room + 1).flatMap((line) => wrapLine(line, columns));
  if (rows.length <= room || room < 2) return rows.slice(0, Math.max(1, room));
  return [...rows.slice(0, room - 1), '  ... and more: see the plan below'];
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
  const keyList = new KeyList(KEYS);
  let browser = planBrowser;
  let lastPlan: Report | undefined;
  let header: string | undefined;
  let lastUpdate = ['Making the first plan...'];
  let summary: readonly string[] = [];

  function update(next: WatchUpdate): void {
    // Errors get their own browser, so they start at the top and the position in the plan is kept for later.
    const entries = watchOutline(next, style);
    browser = next.type === 'mistake' || next.applied ? new OutlineBrowser() : planBrowser;
    browser.show(entries);
    if (next.type === 'plan') lastPlan = next.report;
    header = formatWatchHeader(next, style);
    lastUpdate = updateLines(next, style);
    summary = summaryOf(next, style);
  }

  function press(key: Key): void {
    if (keyList.press(key, browser.filter.searching) || browser.press(key)) return;
    const wanted = COMMANDS.find((name) => name.charAt(0) === key.text.toLowerCase());
    if (wanted) command(wanted);
  }

  function draw(size: Size): ReactElement {
    if (keyList.isOpen) return keyList.draw(size, style);
    const { columns } = size;
    const { activity, appliesSaves, heading, progress, refusal } = status;
    const room = Math.floor(size.rows / 3);
    const footer = progress
      ? progressLines(progress, room, clock(), style)
      : (refusal ? [style('strong', escapeLine(refusal))] : summary).flatMap((line) => wrapLine(line, columns));
    const above = fitted(lastUpdate, columns, room);
    const pane = { columns, rows: Math.max(1, size.rows - above.length - footer.length - 4) };
    const idle = style('good', appliesSaves ? '● applies saves' : '● watching');
    return (
      <>
        <Box justifyContent="space-between" columnGap={2}>
          <Text wrap="truncate-end">{header ?? (heading && formatHeader(heading, style))}</Text>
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
