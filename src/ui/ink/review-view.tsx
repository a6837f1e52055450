import type { ReactElement } from 'react';
import type { Report } from '../../index.js';
import { approvalQuestion } from '../approval-question.js';
import { escapeLine } from '../escape.js';
import { OutlineBrowser } from '../live/outline-browser.js';
import { planOutline } from '../live/plan-outline.js';
import { editText, type Key, type Size, type View } from '../live/view.js';
import { formatHeader } from '../phrases.js';
import type { PlanView } from '../render-plan.js';
import type { Style } from '../style.js';
import { wrapLine } from '../wrap-line.js';
import { KeyList } from './key-list.js';
import { CARET, keyHints, Lines } from './layout.js';
import { OutlinePane, planSummary, SEARCH_HINTS } from './outline-pane.js';

const HINTS = [
  ['↑↓', 'move'],
  ['Space', 'open/close'],
  ['Tab', 'filter'],
  ['/', 'search'],
  ['Esc', 'cancel'],
  ['?', 'keys'],
] as const;

/** Shows the plan above the approval question. `answer` gets the typed text, which is empty for Escape. */
export function reviewView(plan: Report, style: Style, view: PlanView, answer: (typed: string) => void): View {
  const browser = new OutlineBrowser(planOutline(plan, style, view), view.showDefaults);
  const { warnings, prompt, needsName } = approvalQuestion(plan, style);
  const summary = planSummary(plan, style);
  const keyList = new KeyList([
    ['Enter', `Approve, after you type ${needsName ? "the stack's name" : 'y'}`],
    ['Esc', 'Cancel, and change nothing'],
  ]);
  let typed = '';

  function press(key: Key): void {
    if (keyList.press(key, browser.filter.searching) || browser.press(key)) return;
    if (key.name === 'enter') answer(typed);
    else if (key.name === 'escape' || key.name === 'ctrl-d') answer('');
    else typed = editText(typed, key);
  }

  function draw(size: Size): ReactElement {
    if (keyList.isOpen) return keyList.draw(size, style);
    const { columns } = size;
    const { searching, topic, search } = browser.filter;
    const footer = [
      ...summary,
      ...(topic || search ? [style('strong', 'The answer is for the whole plan, also what is not shown now.')] : []),
      ...warnings,
      prompt + escapeLine(typed) + (searching ? '' : CARET),
    ].flatMap((line) => wrapLine(line, columns));
    const pane = { columns, rows: Math.max(1, size.rows - footer.length - 4) };
    return (
      <>
        <Lines lines={[formatHeader(plan, style)]} />
        <OutlinePane page={browser.page(pane)} size={pane} style={style} />
        <Lines lines={[...footer, keyHints(searching ? SEARCH_HINTS : HINTS, columns, style)]} />
      </>
    );
  }

  return { press, draw };
}
