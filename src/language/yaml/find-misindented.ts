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
