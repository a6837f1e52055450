import { toBoolean } from '../../core/conform-scalars.js';
import type { Node } from '../node.js';

/** The text of `{ encrypted: "..." }`. A setting that happens to be `{ encrypted: yes }` is no envelope. */
export function envelopeOf(node: Node): string | undefined {
  const [only, second] = node.kind === 'mapping' ? node.entries : [];
  if (second || only?.key !== 'encrypted' || only.value.kind !== 'scalar') return undefined;
  const { value } = only.value;
  return typeof value === 'string' && toBoolean(value) === undefined ? value : undefined;
}
