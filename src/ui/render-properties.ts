import type { PropertyChange } from '../index.js';
import { columnWidth, pad } from './columns.js';
import { diffJson } from './diff-json.js';
import { diffLines } from './diff-lines.js';
import { escapeBlock, escapeLine } from './escape.js';
import { countOf, formatReason, formatValue } from './phrases.js';
import type { Style } from './style.js';

const CONTEXT_LINES = 2;
/** Multi-line strings up to this combined length are shown on one line instead of as a diff. */
const LONGEST_INLINE = 40;

function wantsLineDiff({ before = '', after = '', unknown }: PropertyChange): [string, string] | undefined {
  if (unknown || typeof before !== 'string' || typeof after !== 'string' || before === after) return undefined;
  const multiline = [before, after].some((text) => text.trimEnd().includes('\n'));
  return multiline && before.length + after.length > LONGEST_INLINE ? [before, after] : undefined;
}

function renderLineDiff(texts: readonly [string, string], indent: string, style: Style): string[] {
  // A final line break shows as an empty line only if it is what changed.
  const bothEnded = texts.every((text) => text === '' || text.endsWith('\n'));
  const split = (text: string): string[] => (text === '' ? [] : (bothEnded ? text.slice(0, -1) : text).split('\n'));
  const diff = diffLines(split(texts[0]), split(texts[1]));
  const lines: string[] = [];
  let hidden = 0;
  const endGap = (): void => {
    if (hidden > 0) lines.push(indent + style('faint', `  ... ${countOf(hidden, 'unchanged line')}`));
    hidden = 0;
  };
  for (const [index, { sign, text }] of diff.entries()) {
    const nearby = diff.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
    if (nearby.every((line) => line.sign === ' ')) {
      hidden++;
      continue;
    }
    endGap();
    const line = `${sign} ${escapeBlock(text)}`;
    lines.push(indent + (sign === ' ' ? line : style(sign === '+' ? 'good' : 'danger', line)));
  }
  endGap();
  return lines;
}

/**
 * Shows one line for each property, followed by a diff for JSON or long text. With `fresh`, only the new values are
 * shown.
 */
export function renderProperties(
  diff: readonly PropertyChange[],
  indent: string,
  style: Style,
  fresh = false,
): string[] {
  const width = columnWidth(diff.map(({ path }) => escapeLine(path)));
  return diff.flatMap((change) => {
    const inner = diffJson(change);
    const texts = wantsLineDiff(change);
    const values = fresh ? [change.after] : [change.before, change.after];
    const cells = [
      pad(escapeLine(change.path), width),
      inner.length > 0 ? 'in its JSON:' : texts ? '' : values.map(formatValue).join(' -> '),
      change.replaces === undefined ? '' : style('strong', formatReason(change.replaces, change)),
      change.drift ? style('faint', 'undoes a change made outside Drystone') : '',
      change.left ? style('faint', 'up leaves this as it is') : '',
    ];
    const line = (indent + cells.filter(Boolean).join('   ')).trimEnd();
    if (inner.length > 0) return [line, ...renderProperties(inner, `${indent}  `, style)];
    return texts ? [line, ...renderLineDiff(texts, `${indent}  `, style)] : [line];
  });
}
