import type { Line } from './lines.js';

const OPENS_BLOCK = /:\s*(?:#.*)?$/;

/** By how many spaces the file most often indents below a key. Two if nothing else is more common. */
function usualStep(lines: readonly Line[]): number {
  const counts = new Map([[2, 0]]);
  for (const [at, { indent, content }] of lines.entries()) {
    const step = (lines[at + 1]?.indent ?? 0) - indent;
    if (step > 0 && OPENS_BLOCK.test(content)) counts.set(step, (counts.get(step) ?? 0) + 1);
  }
  return [...counts].reduce((most, next) => (next[1] > most[1] ? next : most))[0];
}

/** What a line that YAML refuses counts, against 1 for one that is only unusual. */
const FAULT = 10;
const LINES_BEFORE = 60;
const LINES_AFTER = 10;
const SHIFTS = [-1, 1, -2, 2, -3, 3, -4, 4, -6, 6];

const dashWidth = ({ content }: Line): number => /^(?:- +)*/.exec(content)?.[0].length ?? 0;

/** How badly the lines fit each other. */
function disorder(lines: readonly Line[], step: number): number {
  let total = 0;
  let columns: number[] = [];
  for (const [at, line] of lines.entries()) {
    const { indent } = line;
    const previous = lines[at - 1];
    const keyColumn = columns.at(-1) ?? 0;
    const opens = previous !== undefined && /:\s*(?:[|>][+-]?\s*)?(?:#.*)?$/.test(previous.content);
    if (opens && indent > keyColumn) total += indent - keyColumn === step ? 0 : 1;
    else if (previous && !columns.includes(indent) && indent > (columns[0] ?? 0)) total += FAULT;
    else if (opens && !(indent === keyColumn && dashWidth(line) > 0)) total += 1;
    columns = [...columns.filter((column) => column < indent), indent, indent + dashWidth(line)];
  }
  return total;
}

export interface Move {
  readonly line: Line;
  /** How many lines move: this one alone, or those below it too. */
  readonly count: number;
  /** The indentations that would mend it. */
  readonly indents: readonly number[];
}

/** The line or block whose move to another column leaves the lines around `noticed` in the best order, if there is one. */
export function findMove(lines: readonly Line[], noticed: Line): Move | undefined {
  const index = lines.indexOf(noticed);
  const from = Math.max(0, index - LINES_BEFORE);
  const near = lines.slice(from, index + LINES_AFTER);
  const step = usualStep(lines);
  const before = disorder(near, step);
  let least = before - FAULT / 2;
  let best: Move | undefined;
  for (const [at, line] of [...near.slice(0, index - from + 1).entries()].reverse()) {
    // The line alone, with those below it, or with its siblings too.
    const ends = [line.indent + 1, line.indent].map((column) =>
      near.findIndex((each, later) => later > at && each.indent < column),
    );
    for (const count of new Set([1, ...ends.map((end) => (end < 0 ? near.length : end) - at)])) {
      // Between equally good moves, one line is more likely wrong than many, and the left edge is seldom wrong.
      const doubt = (count > 1 ? 0.25 : 0) + (line.indent === 0 ? 0.5 : 0);
      for (const shift of SHIFTS.filter((each) => line.indent + each >= 0)) {
        const moved = near.map((each, place) =>
          place >= at && place < at + count ? { ...each, indent: each.indent + shift } : each,
        );
        const after = disorder(moved, step) + doubt;
        const indent = line.indent + shift;
        if (after < least) [least, best] = [after, { line, count, indents: [indent] }];
        else if (after === least && best?.line === line && best.count === count)
          best = { line, count, indents: [...best.indents, indent] };
      }
    }
  }
  return best;
}

/**
 * When a pasted block has the wrong indentation, YAML accepts the block and fails at the next correct line. Returns
 * the first line of that block, if `noticed` is indented like the rest of the file.
 */
export function findMisindented(lines: readonly Line[], noticed: Line): Line | undefined {
  const above = lines.slice(0, Math.max(0, lines.indexOf(noticed)));
  const at = above.findLastIndex(({ indent }) => indent <= noticed.indent);
  const [outer, first] = [above[at], above[at + 1]];
  if (!outer || outer.indent === noticed.indent || outer.content.startsWith('-')) return undefined;
  if (OPENS_BLOCK.test(outer.content)) return noticed.indent - outer.indent === usualStep(lines) ? first : undefined;

  // Lines that stand too far left, between two that line up. Where a key of that column is open, either may be wrong.
  const start = above.findLastIndex(({ indent }) => indent !== outer.indent) + 1;
  const isBetween = !first && above[start - 1]?.indent === noticed.indent;
  const parent = above.slice(0, start).findLast(({ indent }) => indent < noticed.indent);
  return isBetween && parent?.indent !== outer.indent ? above[start] : undefined;
}
