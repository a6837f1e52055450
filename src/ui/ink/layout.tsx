import { Box, renderToString, Text } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { displayWidth } from '../columns.js';
import type { Size } from '../live/view.js';
import type { Style } from '../style.js';

export const CARET = '█';

/** Rows that are cut at the window's edge, so that their number is known beforehand. */
export function Lines({ lines }: { readonly lines: readonly string[] }): ReactElement {
  return (
    <Box flexDirection="column" flexShrink={0}>
      {lines.map((line, index) => (
        <Text key={index} wrap="truncate-end">
          {line || ' '}
        </Text>
      ))}
    </Box>
  );
}

interface RuleProps {
  readonly columns: number;
  readonly style: Style;
  readonly label?: string;
}

export function Rule({ columns, style, label }: RuleProps): ReactElement {
  const start = label ? `── ${label} ` : '';
  return <Lines lines={[style('faint', start + '─'.repeat(Math.max(0, columns - displayWidth(start))))]} />;
}

/** Gives `↑↓ move  / search`, without the later hints if they do not fit. */
export function keyHints(hints: readonly (readonly [string, string])[], columns: number, style: Style): string {
  let used = -2;
  return hints
    .filter(([key, does]) => (used += key.length + does.length + 3) <= columns)
    .map(([key, does]) => `${key} ${style('faint', does)}`)
    .join('  ');
}

/**
 * Ink lays out each frame, and the screen paints it. Ink's own painter erases the scrollback when a frame is as tall
 * as the window, and its input takes a pasted answer and its line end for one key.
 */
export function frame({ columns }: Size, children: ReactNode): string {
  return renderToString(<Box flexDirection="column">{children}</Box>, { columns });
}
