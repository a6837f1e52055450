import type { ReactElement } from 'react';
import { alignRows } from '../columns.js';
import { escapeLine } from '../escape.js';
import { editText, type Key, type Size, type View } from '../live/view.js';
import type { Style } from '../style.js';
import { CARET, keyHints, Lines } from './layout.js';

export interface Choice {
  readonly name: string;
  readonly description: string;
}

const HINTS = [
  ['↑↓', 'move, or type a name'],
  ['Enter', 'choose'],
  ['Esc', 'cancel'],
] as const;

/** Shows a list to choose from. `answer` gets the chosen name, or undefined for Escape. */
export function choiceView(
  question: string,
  choices: readonly Choice[],
  style: Style,
  answer: (name: string | undefined) => void,
): View {
  const rows = alignRows(
    choices.map(({ name, description }) => [escapeLine(name), escapeLine(description)]),
    '',
  );
  let typed = '';
  /** The index of the selected choice. It is negative while no name starts with the typed text. */
  let cursor = 0;

  function press(key: Key): void {
    if (key.name === 'escape' || key.name === 'ctrl-d') answer(undefined);
    else if (key.name === 'enter') {
      if (cursor >= 0) answer(choices[cursor]?.name);
    } else if (key.name === 'up' || key.name === 'down') {
      typed = '';
      cursor = Math.max(0, Math.min(choices.length - 1, cursor + (key.name === 'up' ? -1 : 1)));
    } else if (editText(typed, key) !== typed) {
      typed = editText(typed, key);
      const exact = choices.findIndex(({ name }) => name === typed);
      cursor = exact >= 0 ? exact : choices.findIndex(({ name }) => name.toLowerCase().startsWith(typed.toLowerCase()));
    }
  }

  function draw(size: Size): ReactElement {
    const room = Math.max(1, size.rows - 4);
    const top = Math.max(0, cursor - room + 1);
    const list = rows.map((row, index) => (index === cursor ? style('strong', `› ${row}`) : `  ${row}`));
    const lines = [
      `${style('strong', question)} ${escapeLine(typed)}${CARET}`,
      cursor < 0 ? style('strong', 'No name starts like that.') : '',
      ...list.slice(top, top + room),
      '',
      keyHints(HINTS, size.columns, style),
    ];
    return <Lines lines={lines} />;
  }

  return { press, draw };
}
