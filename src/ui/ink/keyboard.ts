import { PassThrough } from 'node:stream';
import { useInput, type Key as InkKey } from 'ink';
import type { Key } from '../live/view.js';

export type Keyboard = NodeJS.ReadableStream & { setRawMode(raw: boolean): unknown };

export interface InkInput {
  readonly stdin: NodeJS.ReadStream;
  close(): void;
}

/** Ink reports the Backspace key of most terminals as `delete`. */
const KEY_NAMES: readonly (readonly [keyof InkKey, string])[] = [
  ['upArrow', 'up'],
  ['downArrow', 'down'],
  ['leftArrow', 'left'],
  ['rightArrow', 'right'],
  ['pageUp', 'pageup'],
  ['pageDown', 'pagedown'],
  ['home', 'home'],
  ['end', 'end'],
  ['escape', 'escape'],
  ['tab', 'tab'],
  ['backspace', 'backspace'],
  ['delete', 'backspace'],
];

const CONTROL_NAMES: Readonly<Record<string, string>> = {
  '\r': 'enter',
  '\n': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\u007f': 'backspace',
  '\u0003': 'ctrl-c',
  '\u0004': 'ctrl-d',
  '\u0015': 'ctrl-u',
};

/** Sequences that no view uses, such as Ctrl-F1. Ink reports some of them as typed text, and throws on others. */
// oxlint-disable-next-line no-control-regex
const UNUSED_SEQUENCES = /\u001b\[[\d;]{2,}[^\d;A-DFH]/g;

function keyOfCharacter(character: string): Key {
  if (/\p{Cc}/u.test(character)) return { name: CONTROL_NAMES[character] ?? '', text: '' };
  return { name: '', text: character };
}

function keysOf(input: string, key: InkKey): Key[] {
  const name = KEY_NAMES.find(([flag]) => key[flag])?.[1];
  if (name) return [{ name, text: '' }];
  if (key.ctrl) return [{ name: `ctrl-${input}`, text: '' }];
  return key.meta ? [] : Array.from(input, keyOfCharacter);
}

/** Calls `onKey` once for each key. Ink alone would report pasted text, such as "yes" and Enter, as a single key. */
export function useKeys(onKey: (key: Key) => void): void {
  useInput((input, key) => {
    for (const one of keysOf(input, key)) onKey(one);
  });
}

/**
 * Gives Ink its own stream of the keyboard's input. Ink sets an encoding on its stream, unrefs it and never pauses it.
 * On standard input itself, that would break the prompts that follow.
 */
export function openInput(keyboard: Keyboard, onHangUp: () => void): InkInput {
  const stream = Object.assign(new PassThrough(), {
    isTTY: true,
    setRawMode: (raw: boolean) => keyboard.setRawMode(raw),
    ref() {},
    unref() {},
  });
  // Latin-1 keeps every byte as it is, so a character that is split over two chunks stays intact.
  const forward = (chunk: Buffer): void => {
    stream.write(chunk.toString('latin1').replace(UNUSED_SEQUENCES, ''), 'latin1');
  };
  keyboard.on('error', onHangUp).on('end', onHangUp).on('data', forward).resume();
  return {
    stdin: stream as unknown as NodeJS.ReadStream,
    close: () => void keyboard.off('error', onHangUp).off('end', onHangUp).off('data', forward).pause(),
  };
}
