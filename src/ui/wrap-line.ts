import { displayWidth } from './columns.js';

// oxlint-disable-next-line no-control-regex
const PIECES = /\u001b\[\d+m|./gsu;
// oxlint-disable-next-line no-control-regex
const STYLES = /\u001b\[\d+m/g;
const PERHAPS_WIDE = /[\u1100-\uffff]/g;
const ENDS_STYLE = /\[(?:22|39)m$/;

/** A possible break point, with the width and the active colour of the row at that point. */
interface Gap {
  readonly at: number;
  readonly used: number;
  readonly colour: string;
  readonly betweenColumns: boolean;
}

/**
 * Breaks an escaped, perhaps coloured line into rows of at most `width` cells, at a space where one is near.
 * Later rows are indented. Each row opens and closes its own colour, so it can be shown alone.
 */
export function wrapLine(line: string, width: number): string[] {
  const text = line.replaceAll('\t', '    ');
  // Measuring is slow, and most lines fit even if every character that could be wide is.
  if (text.replace(STYLES, '').length + (text.match(PERHAPS_WIDE)?.length ?? 0) <= width) return [text];
  const hang = Math.min(text.length - text.trimStart().length + 2, Math.floor(width / 3));
  const rows: string[] = [];
  let row = '';
  let used = 0;
  let colour = '';
  let gap: Gap | undefined;

  for (const { 0: piece, index } of text.matchAll(PIECES)) {
    if (piece.startsWith('\u001b')) {
      colour = ENDS_STYLE.test(piece) ? '' : piece;
      row += piece;
      continue;
    }
    const cells = displayWidth(piece);
    if (used + cells > width && used > hang) {
      const [rest = ''] = text
        .slice(index, index + width)
        .replace(STYLES, '')
        .split(' ');
      const restOfWord = Math.max(cells, displayWidth(rest));
      // An early break is worth it if it keeps the word whole.
      const isGood = (at: number): boolean => at > width / 2 || (at > hang && hang + used - at + restOfWord <= width);
      const cut =
        gap && (gap.betweenColumns || piece !== ' ') && isGood(gap.used) ? gap : { at: row.length, used, colour };
      rows.push(row.slice(0, cut.at).trimEnd() + (cut.colour && '\u001b[22m\u001b[39m'));
      row = ' '.repeat(hang) + cut.colour + row.slice(cut.at);
      used = hang + used - cut.used;
      gap = undefined;
      if (piece === ' ' && used === hang) continue;
    }
    const betweenColumns = row.endsWith(' ');
    row += piece;
    used += cells;
    // A break between two columns is better than a break at a space inside the second column.
    const keepsGap = gap?.betweenColumns && gap.used > width / 2 && !betweenColumns;
    if (piece === ' ' && !keepsGap) gap = { at: row.length, used, colour, betweenColumns };
  }
  return [...rows, row];
}
