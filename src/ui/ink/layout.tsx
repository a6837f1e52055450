import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { displayWidth } from '../columns.js';
import type { Style } from '../style.js';

/** Keys, each with what it does. */
export type Keys = readonly (readonly [key: string, does: string])[];

export const CARET = '█';

/** Shows each line on exactly one row. A line that is too long is cut off at the window's edge. */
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

/** A horizontal line across the window, with an optional label near its start. */
export function Rule({ columns, style, label }: RuleProps): ReactElement {
  const start = label ? `── ${label} ` : '';
  return <Lines lines={[style('faint', start + '─'.repeat(Math.max(0, columns - displayWidth(start))))]} />;
}

/** Formats hints such as `↑↓ move  / search`. The last ones are left out if they do not fit, but never `?`. */
export function keyHints(hints: Keys, columns: number, style: Style): string {
  const cells = ([key, does]: Keys[number]): number => key.length + does.length + 3;
  const help = hints.find(([key]) => key === '?');
  let used = (help ? cells(help) : 0) - 2;
  return hints
    .filter((hint) => hint === help || (used += cells(hint)) <= columns)
    .map(([key, does]) => `${key} ${style('faint', does)}`)
    .join('  ');
}
