import { createRequire } from 'node:module';

const ASCII = /^[ -~]*$/;
/** A longer cell overflows its column, so that one long name does not push every other row off the screen. */
const WIDEST_COLUMN = 60;

let stringWidth: typeof import('string-width') | undefined;

/** Returns the number of terminal cells that the text takes. The text must be escaped, and not yet coloured. */
export function displayWidth(text: string): number {
  if (ASCII.test(text)) return text.length;
  // The library is slow to load, and most output never needs it.
  stringWidth ??= createRequire(import.meta.url)('string-width') as typeof import('string-width');
  return stringWidth.default(text);
}

// Text that is far too long for a column is not measured, because that would be slow.
const cellWidth = (text: string): number => (text.length > WIDEST_COLUMN * 8 ? Infinity : displayWidth(text));

export function columnWidth(cells: readonly string[]): number {
  return cells.map(cellWidth).reduce((widest, width) => (width > WIDEST_COLUMN ? widest : Math.max(widest, width)), 0);
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - cellWidth(text)));
}

/** Lines up rows of escaped cells, three spaces apart. */
export function alignRows(rows: readonly (readonly string[])[], indent = '  '): string[] {
  const widths = (rows[0] ?? []).map((_, column) => columnWidth(rows.map((row) => row[column] ?? '')));
  return rows.map((row) => (indent + row.map((cell, column) => pad(cell, widths[column] ?? 0)).join('   ')).trimEnd());
}

/** Joins groups of lines with an empty line between them, and leaves out the empty groups. */
export function paragraphs(groups: readonly (readonly string[])[]): string {
  return groups
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
