import { emitKeypressEvents, type Interface, type Key as NodeKey } from 'node:readline';
import { PassThrough } from 'node:stream';
import type { Key } from '../ui/live/view.js';

/** How long an Escape waits to see whether it is the start of an arrow key. */
const ESCAPE_WAIT = 80;

export type Keyboard = NodeJS.ReadableStream & { setRawMode(raw: boolean): unknown };

function keyOf(text: string | undefined, { name = '', ctrl, meta }: NodeKey): Key {
  const types = text !== undefined && !ctrl && !meta && !/\p{Cc}/u.test(text);
  return { name: ctrl ? `ctrl-${name}` : name === 'return' ? 'enter' : name, text: types ? text : '' };
}

/** Takes keys one by one, unechoed, until the function that it gives is called. */
export function readKeys(keyboard: Keyboard, press: (key: Key) => void, hangUp: () => void): () => void {
  // A stream of its own, because a decoder that is put on standard input stays there for every later prompt.
  const keys = new PassThrough();
  emitKeypressEvents(keys, { escapeCodeTimeout: ESCAPE_WAIT } as unknown as Interface);
  keys.on('keypress', (text: string | undefined, key: NodeKey) => press(keyOf(text, key)));
  const forward = (chunk: Buffer): void => void keys.write(chunk);
  keyboard.on('error', hangUp).on('end', hangUp);
  keyboard.setRawMode(true);
  keyboard.on('data', forward).resume();
  return () => {
    keys.removeAllListeners('keypress');
    keyboard.off('data', forward).pause();
    keyboard.setRawMode(false);
    keyboard.off('error', hangUp).off('end', hangUp);
  };
}
