import type { Json } from '../core/value.js';
import type { PropertyChange } from '../index.js';
import { columnWidth, pad } from './columns.js';
import { diffJson, documentIn } from './diff-json.js';
import { diffLines } from './diff-lines.js';
import { escapeBlock, escapeLine } from './escape.js';
import { blockOf, formatValue } from './format-value.js';
import { countOf, formatReason } from './phrases.js';
import type { Style } from './style.js';

const CONTEXT_LINES = 2;
/** Multi-line strings up to this combined length are shown on one line instead of as a diff. */
const LONGEST_INLINE = 40;

function wantsLineDiff({ before = '', after = '', unknown }: PropertyChange): [string, string] | undefined {
  if (unknown || typeof before !== 'string' || typeof after !== 'string' || before === after) return undefined;
  const multiline = [before, after].some((text) => text.trimEnd().includes('\n'));
  return multiline && before.length + after.length > LONGEST_INLINE ? [before, after] : undefined;
}

function renderLineDiff(texts: readonly [string, string], style: Style): string[] {
  // A final line break shows as an empty line only if it is what changed.
  const bothEnded = texts.every((text) => text === '' || text.endsWith('\n'));
  const split = (text: string): string[] => (text === '' ? [] : (bothEnded ? text.slice(0, -1) : text).split('\n'));
  const diff = diffLines(split(texts[0]), split(texts[1]));
  const lines: string[] = [];
  let hidden = 0;
  const endGap = (): void => {
    if (hidden > 0) lines.push(style('faint', `  ... ${countOf(hidden, 'unchanged line')}`));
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
    lines.push(sign === ' ' ? line : style(sign === '+' ? 'good' : 'danger', line));
  }
  endGap();
  return lines;
}

/** A value that is too long for one line, as YAML. So is text that holds such a value as JSON. */
function longForm(value: Json | undefined): { readonly note: string; readonly lines: string[] } | undefined {
  const document = documentIn(value);
  const lines = blockOf(document ?? value);
  return lines && { note: document === undefined ? '' : 'JSON text that holds:', lines };
}

function beforeAndAfter({ before, after }: PropertyChange): string[] {
  return Object.entries({ before, after }).flatMap(([side, value]) => {
    const long = longForm(value);
    if (!long) return `${side}: ${formatValue(value)}`;
    return [`${side}: ${long.note}`.trimEnd(), ...long.lines.map((line) => `  ${line}`)];
  });
}

/** What stands beside a property's name, and the lines below it. */
function valueOf(change: PropertyChange, style: Style, fresh: boolean): { beside: string; below: string[] } {
  const { before, after } = change;
  const inner = diffJson(change);
  if (inner.length > 0) return { beside: 'in its JSON:', below: renderProperties(inner, '', style) };
  const texts = wantsLineDiff(change);
  if (texts) return { beside: '', below: renderLineDiff(texts, style) };
  if (fresh) {
    const long = longForm(after);
    return { beside: long?.note ?? formatValue(after), below: long?.lines ?? [] };
  }
  // Two texts with the same JSON differ only in how they are written, so they are shown as they are.
  const areTexts = typeof before === 'string' && typeof after === 'string' && !change.unknown;
  if (!areTexts && [before, after].some(longForm)) return { beside: '', below: beforeAndAfter(change) };
  return { beside: `${formatValue(before)} -> ${formatValue(after)}`, below: [] };
}

/**
 * Shows one line for each property, followed by YAML for a long list or mapping, or by a diff for JSON or long text. With `fresh`, only the new values are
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
    const { beside, below } = valueOf(change, style, fresh);
    const cells = [
      pad(escapeLine(change.path), width),
      beside,
      change.replaces === undefined ? '' : style('strong', formatReason(change.replaces, change)),
      change.drift ? style('faint', 'undoes a change made outside Drystone') : '',
      change.left ? style('faint', 'up leaves this as it is') : '',
    ];
    const line = (indent + cells.filter(Boolean).join('   ')).trimEnd();
    return [line, ...below.map((text) => `${indent}  ${text}`)];
  });
}
