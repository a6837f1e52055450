import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** What the runner has sent: its first line is the input, and a second one aborts `cancelled`. */
export async function readInput<Input>(): Promise<{ input: Input; cancelled: AbortSignal }> {
  const cancel = new AbortController();
  const lines = createInterface({ input: process.stdin });
  lines.once('line', () => lines.once('line', () => cancel.abort()));
  // The runner has ended.
  lines.on('close', () => process.exit(1));
  const [line] = (await once(lines, 'line')) as [string];
  return { input: JSON.parse(line) as Input, cancelled: cancel.signal };
}
