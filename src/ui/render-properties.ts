import type { PropertyChange } from '../index.js';
import { columnWidth, pad } from './columns.js';
import { escapeLine } from './escape.js';
import { formatReason } from './phrases.js';
import { showValue } from './show-value.js';
import type { Style } from './style.js';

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
    const { beside, below, inner = [] } = showValue(change, fresh);
    const cells = [
      pad(escapeLine(change.path), width),
      beside,
      change.replaces === undefined ? '' : style('strong', formatReason(change.replaces, change)),
      change.drift ? style('faint', 'undoes a change made outside Drystone') : '',
      change.left ? style('faint', 'up leaves this as it is') : '',
    ];
    const line = (indent + cells.filter(Boolean).join('   ')).trimEnd();
    const lines = below.map(({ text, tone }) => `${indent}  ${tone ? style(tone, text) : text}`);
    return [line, ...lines, ...renderProperties(inner, `${indent}  `, style)];
  });
}
