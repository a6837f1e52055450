import type { ReactElement } from 'react';
import { alignRows } from '../columns.js';
import { fitLine } from '../fit-text.js';
import type { Key, Size } from '../live/view.js';
import type { Style } from '../style.js';
import { Lines, type Keys } from './layout.js';

const OUTLINE_KEYS: Keys = [
  ['↑ ↓', 'Move by a line'],
  ['PgUp PgDn', 'Move by a page'],
  ['Home End', 'Go to the top or the end'],
  ['Space → ←', 'Open or close a resource'],
  ['*', 'Show or hide defaults'],
  ['Tab', 'Show one kind of change'],
  ['/', 'Search'],
];

/** The page that `?` opens. The key that closes it does nothing else, so it cannot approve or apply a plan. */
export class KeyList {
  readonly #keys: Keys;
  isOpen = false;

  /** `keys` are the view's own, which come before those of the outline. */
  constructor(keys: Keys) {
    this.#keys = [...keys, ...OUTLINE_KEYS];
  }

  /** Handles a key, or returns false to leave it to the caller. */
  press(key: Key, searching: boolean): boolean {
    if (!this.isOpen && (searching || key.text !== '?')) return false;
    this.isOpen = !this.isOpen;
    return true;
  }

  draw({ columns, rows }: Size, style: Style): ReactElement {
    const list = alignRows(this.#keys).flatMap((line) => fitLine(line, columns));
    const shown = [style('strong', 'Keys'), ...list].slice(0, Math.max(1, rows - 1));
    return <Lines lines={[...shown, style('faint', 'Press any key to go back.')]} />;
  }
}
