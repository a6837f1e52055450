const ASCII = /^[ -~]*$/;
const ZERO_WIDTH = /^[\p{Mark}\p{Default_Ignorable_Code_Point}]+$/u;
const EMOJI = /\p{Emoji_Presentation}|\p{Emoji}\ufe0f/u;
const EAST_ASIAN_WIDE =
  /^[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{1b000}-\u{1b2ff}\u{20000}-\u{3fffd}]/u;

/** A longer cell overflows its column, so that one long name does not push every other row off the screen. */
const WIDEST_COLUMN = 60;

let segmenter: Intl.Segmenter | undefined;

/** How many cells of a terminal the text takes. It must be escaped, and not yet coloured. */
export function displayWidth(text: string): number {
  if (ASCII.test(text)) return text.length;
  segmenter ??= new Intl.Segmenter();
  let width = 0;
  for (const { segment } of segmenter.segment(text)) {
    if (EMOJI.test(segment) || EAST_ASIAN_WIDE.test(segment)) width += 2;
    else if (!ZERO_WIDTH.test(segment)) width += 1;
  }
  return width;
}

// Measuring stops at a length that cannot fit, because segmenting a very long text is slow.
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
