import { displayWidth } from './columns.js';

// oxlint-disable-next-line no-control-regex
const STYLES = /\u001b\[\d+m/g;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
/** A command after a colon runs to the end of the line, unless the colon ends "error", "warning" or "note". */
const FINAL_COMMAND = String.raw`(?<=: +)(?<!^ *\S*(?:error|warning|note)\S*: )(?:drystone|terraform|cd) .*`;
const GROUP = '(?:stack|config|state|secrets|provider|completion) ';
const COMMAND_IN_SENTENCE = String.raw`drystone (?:${GROUP})?[a-z-]+(?: --stack \S+| --[a-z-]+| [A-Z]{2,}\b)*`;
/** Matches leading spaces and one unbreakable piece: a word, including any command or quoted value in it. */
const WORD = new RegExp(`( *)((?:${QUOTED}|${FINAL_COMMAND}|${COMMAND_IN_SENTENCE}|[^ ])+)`, 'g');
const COLUMN_GAP = 3;
/** A longer line is data rather than a message, and slow to measure. */
const LONGEST_FITTED = 4000;

export function shownWidth(text: string): number {
  return text.length > LONGEST_FITTED ? text.length : displayWidth(text.replace(STYLES, ''));
}

interface Word {
  readonly gap: number;
  readonly text: string;
  readonly cells: number;
}

/**
 * Returns the indent of continuation rows. Prose keeps its indent, and a table row continues under its second column if
 * there is room.
 */
function hangingIndent(words: readonly Word[], width: number): number {
  const indent = words[0]?.gap ?? 0;
  let column = 0;
  for (const [index, { gap, cells }] of words.entries()) {
    column += gap;
    if (index > 0 && gap >= COLUMN_GAP) return column <= width / 2 ? column : indent + 2;
    column += cells;
  }
  return indent;
}

/** Returns the width of the words from `start` up to the next gap of more than one space. */
function phraseWidth(words: readonly Word[], start: number): number {
  let cells = words[start]?.cells ?? 0;
  for (let at = start + 1; words[at]?.gap === 1; at++) cells += 1 + (words[at]?.cells ?? 0);
  return cells;
}

/**
 * Breaks an escaped, perhaps coloured line at spaces, for the scrollback. Unlike `wrapLine` it never cuts a word, a
 * quoted value or a command: one that is too long overflows, and the terminal folds it in a way that can be copied.
 */
export function fitLine(line: string, width: number, hang?: number): string[] {
  if (width === Infinity || line.length > LONGEST_FITTED || shownWidth(line) <= width) return [line];
  const words = Array.from(line.trimEnd().matchAll(WORD), ([, gap = '', text = '']) => ({
    gap: gap.length,
    text,
    cells: shownWidth(text),
  }));
  const margin = hang ?? hangingIndent(words, width);
  const rows: string[] = [];
  let row = '';
  let used = 0;
  for (const [index, { gap, text, cells }] of words.entries()) {
    const run = gap > 1 ? phraseWidth(words, index) : cells;
    const needed = margin + run <= width ? run : cells;
    if (index > 0 && used + gap > margin && used + gap + needed > width) {
      rows.push(row);
      row = ' '.repeat(margin) + text;
      used = margin + cells;
    } else {
      row += ' '.repeat(gap) + text;
      used += gap + cells;
    }
  }
  return [...rows, row];
}

/** Fits each line to a terminal's width. Without a width, as in a pipe, the text stays as it is. */
export function fitText(text: string, width: number = Infinity): string {
  if (width === Infinity) return text;
  return text
    .split('\n')
    .flatMap((line) => fitLine(line, width))
    .join('\n');
}
