/** How a property's change is written, in the terminal and in the console. */
import type { Json } from '../core/value.js';
import type { PropertyChange } from '../index.js';
import { diffJson, documentIn } from './diff-json.js';
import { diffLines } from './diff-lines.js';
import { escapeBlock } from './escape.js';
import { blockOf, formatValue } from './format-value.js';
import { countOf } from './phrases.js';
import type { Tone } from './style.js';

export interface Line {
  readonly text: string;
  readonly tone?: Tone;
}

export interface ShownValue {
  /** What stands beside the property's name. */
  readonly beside: string;
  readonly below: readonly Line[];
  /** For text that holds JSON: the changes inside it. */
  readonly inner?: readonly PropertyChange[];
}

const CONTEXT_LINES = 2;
/** Multi-line strings up to this combined length are shown on one line instead of as a diff. */
const LONGEST_INLINE = 40;

function wantsLineDiff({ before = '', after = '', unknown }: PropertyChange): [string, string] | undefined {
  if (unknown || typeof before !== 'string' || typeof after !== 'string' || before === after) return undefined;
  const multiline = [before, after].some((text) => text.trimEnd().includes('\n'));
  return multiline && before.length + after.length > LONGEST_INLINE ? [before, after] : undefined;
}

function lineDiff(texts: readonly [string, string]): Line[] {
  // A final line break shows as an empty line only if it is what changed.
  const bothEnded = texts.every((text) => text === '' || text.endsWith('\n'));
  const split = (text: string): string[] => (text === '' ? [] : (bothEnded ? text.slice(0, -1) : text).split('\n'));
  const diff = diffLines(split(texts[0]), split(texts[1]));
  const lines: Line[] = [];
  let hidden = 0;
  const endGap = (): void => {
    if (hidden > 0) lines.push({ text: `  ... ${countOf(hidden, 'unchanged line')}`, tone: 'faint' });
    hidden = 0;
  };
  for (const [index, { sign, text }] of diff.entries()) {
    const nearby = diff.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
    if (nearby.every((line) => line.sign === ' ')) {
      hidden++;
      continue;
    }
    endGap();
    lines.push({
      text: `${sign} ${escapeBlock(text)}`,
      ...(sign !== ' ' && { tone: sign === '+' ? 'good' : 'danger' }),
    });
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

const plain = (lines: readonly string[] = []): Line[] => lines.map((text) => ({ text }));

/** With `fresh`, only the new value is shown. */
export function showValue(change: PropertyChange, fresh: boolean, arrow = '->'): ShownValue {
  const { before, after } = change;
  const inner = diffJson(change);
  if (inner.length > 0) return { beside: 'in its JSON:', below: [], inner };
  const texts = wantsLineDiff(change);
  if (texts) return { beside: '', below: lineDiff(texts) };
  if (fresh) {
    const long = longForm(after);
    return { beside: long?.note ?? formatValue(after), below: plain(long?.lines) };
  }
  // Two texts with the same JSON differ only in how they are written, so they are shown as they are.
  const areTexts = typeof before === 'string' && typeof after === 'string' && !change.unknown;
  if (!areTexts && [before, after].some(longForm)) return { beside: '', below: plain(beforeAndAfter(change)) };
  return { beside: `${formatValue(before)} ${arrow} ${formatValue(after)}`, below: [] };
}
