import { displayWidth } from './columns.js';

// oxlint-disable-next-line no-control-regex
const PIECES = /\u001b\[\d+m|./gsu;
const ENDS_STYLE = /\[(?:22|39)m$/;

/**
 * Breaks an escaped, perhaps coloured line into rows of at most `width` cells, at a space where one is near.
 * Later rows hang below the first, and each row opens and closes its own colour, so it can be shown alone.
 */
export function wrapLine(line: string, width: number): string[] {
  const text = line.replaceAll('\t', '    ');
  if (text.length * 2 <= width || (text.length <= width && displayWidth(text) <= width)) return [text];
  const hang = Math.min(text.length - text.trimStart().length + 2, Math.floor(width / 3));
  const rows: string[] = [];
  let row = '';
  let used = 0;
  let colour = '';
  let gap: { readonly at: number; readonly used: number; readonly colour: string } | undefined;

  for (const [piece] of text.matchAll(PIECES)) {
    if (piece.startsWith('\u001b')) {
      colour = ENDS_STYLE.test(piece) ? '' : piece;
      row += piece;
      continue;
    }
    const cells = displayWidth(piece);
    if (used + cells > width && used > hang) {
      const cut = gap && piece !== ' ' && gap.used > width / 2 ? gap : { at: row.length, used, colour };
      rows.push(row.slice(0, cut.at).trimEnd() + (cut.colour && '\u001b[22m\u001b[39m'));
      row = ' '.repeat(hang) + cut.colour + row.slice(cut.at);
      used = hang + used - cut.used;
      gap = undefined;
      if (piece === ' ') continue;
    }
    row += piece;
    used += cells;
    if (piece === ' ') gap = { at: row.length, used, colour };
  }
  return [...rows, row];
}
