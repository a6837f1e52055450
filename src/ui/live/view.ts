export interface Size {
  readonly columns: number;
  readonly rows: number;
}

export interface Key {
  /** As Node's readline names it, such as `up` or `escape`. Both line ends are `enter`. */
  readonly name: string;
  /** What the key types. It is empty for a key that types nothing. */
  readonly text: string;
}

/** Something that is drawn again whenever it changes. */
export interface View {
  draw(size: Size): string;
  /** A view that takes keys fills the window. One that does not stands below the ordinary output. */
  readonly press?: (key: Key) => void;
}

export function editText(text: string, key: Key): string {
  if (key.name === 'ctrl-u') return '';
  return key.name === 'backspace' ? text.replace(/.$/u, '') : text + key.text;
}
