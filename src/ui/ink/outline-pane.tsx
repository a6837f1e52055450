import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Report } from '../../index.js';
import { escapeLine } from '../escape.js';
import type { Page } from '../live/outline-browser.js';
import type { Size } from '../live/view.js';
import { countOf, rehearsalNotes } from '../phrases.js';
import { summaryLines } from '../plan-words.js';
import { PLAIN, type Style } from '../style.js';
import { CARET, Lines, Rule } from './layout.js';

export const SEARCH_HINTS = [
  ['Enter', 'keep these'],
  ['Esc', 'show all again'],
] as const;

/** Returns the counts of changes, and mentions drift and warnings, which may be scrolled out of view. */
export function planSummary(plan: Report, style: Style): string[] {
  const policies = plan.diagnostics.filter(({ code }) => code === 'policy-violation').length;
  const warnings = plan.diagnostics.length - policies;
  const notes = [
    plan.drift.length > 0 && `${plan.drift.length} changed outside Drystone`,
    policies > 0 && countOf(policies, 'policy warning'),
    warnings > 0 && countOf(warnings, 'warning'),
  ].filter(Boolean);
  const counts = style('strong', summaryLines(plan).join('').trim());
  const also = notes.length > 0 ? [`${style('caution', 'Also:')} ${style('strong', notes.join(', '))}`] : [];
  return [counts, ...also, ...rehearsalNotes(plan)];
}

function filterLabel({ topic, search, searching }: Page): string {
  const wanted = searching ? `Search: ${escapeLine(search)}${CARET}` : search && `matching "${escapeLine(search)}"`;
  return [topic && `only: ${topic}`, wanted].filter(Boolean).join(', ');
}

interface Props {
  readonly page: Page;
  readonly size: Size;
  readonly style: Style;
  readonly whenEmpty?: string;
}

/** Shows the visible rows between two rules that count the hidden ones. It is two rows taller than `size`. */
export function OutlinePane({ page, size, style, whenEmpty = '' }: Props): ReactElement {
  const filter = filterLabel(page);
  const rows = page.rows.map((row, index) => {
    const gutter = index === page.cursor ? `${style('strong', '›')} ` : '  ';
    return gutter + row;
  });
  const top = [filter, page.above > 0 && `↑ ${page.above} more`].filter(Boolean).join(' ── ');
  return (
    <>
      <Rule columns={size.columns} style={filter ? PLAIN : style} label={top} />
      <Box height={size.rows}>
        <Lines lines={rows.length > 0 ? rows : ['', `  ${filter ? 'Nothing in the plan matches.' : whenEmpty}`]} />
      </Box>
      <Rule columns={size.columns} style={style} label={page.below > 0 ? `↓ ${page.below} more` : ''} />
    </>
  );
}
