/** The encrypted values in a stack file. */
import type { Node } from '../language/node.js';
import { envelopeOf } from '../language/stack/envelope.js';
import type { StackFile } from '../language/stack/stack-file.js';

export interface FoundEnvelope {
  readonly text: string;
  readonly node: Node;
}

export function envelopesIn(node: Node): FoundEnvelope[] {
  const text = envelopeOf(node);
  if (text !== undefined) return [{ text, node }];
  if (node.kind === 'scalar') return [];
  return (node.kind === 'list' ? node.items : node.entries.map(({ value }) => value)).flatMap(envelopesIn);
}

export function configEnvelopes({ config }: StackFile): string[] {
  return [...config.values()].flatMap(({ value }) => envelopesIn(value)).map(({ text }) => text);
}
