import type { ReactElement } from 'react';

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

export interface Key {
  /** The name of a special key, such as `up`, `enter` or `ctrl-c`. It is empty for a key that types text. */
  readonly name: string;
  /** The character that the key types. It is empty for a special key. */
  readonly text: string;
}

/** An interactive part of the display, such as the plan review or the progress bar. */
export interface View {
  /** Returns the current frame. */
  draw(size: Size): ReactElement;
  /** A view that handles keys fills the window. Any other view is drawn below the ordinary output. */
  readonly press?: (key: Key) => void;
}

/** Applies one key press to a line of typed text. */
export function editText(text: string, key: Key): string {
  if (key.name === 'ctrl-u') return '';
  return key.name === 'backspace' ? text.replace(/.$/u, '') : text + key.text;
}
