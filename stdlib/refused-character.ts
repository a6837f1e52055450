export interface RefusedCharacter {
  /** Such as `"&" (U+0026)`, to follow "has" in a message. */
  readonly name: string;
  /** What to start the hint with. It may be empty. */
  readonly advice: string;
}

const SPACES: Readonly<Record<string, string>> = {
  ' ': 'a space',
  '\t': 'a tab',
  '\n': 'a line break',
  '\r': 'a line break',
};
const INVISIBLE = /[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/u;

/** Names the first character of `text` that `refused` matches, also where it cannot be told by looking. */
export function refusedCharacter(text: string, refused: RegExp): RefusedCharacter | undefined {
  const found = refused.exec(text);
  if (!found) return undefined;
  const [character] = found;
  const point = `(U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')})`;
  const space = SPACES[character];
  if (space) return { name: `${space} ${point}`, advice: '' };
  if (INVISIBLE.test(character)) return { name: `an invisible character ${point}`, advice: 'Type the text afresh. ' };
  if (!/\p{M}/u.test(character)) return { name: `${JSON.stringify(character)} ${point}`, advice: '' };

  const letter = /\p{L}$/u.exec(text.slice(0, found.index))?.[0];
  const name = `a separate accent ${point}${letter ? ` after "${letter}"` : ''}`;
  const marks = /^\p{M}+/u.exec(text.slice(found.index))?.[0] ?? '';
  const joined = `${letter ?? ''}${marks}`.normalize('NFC');
  return {
    name,
    advice: refused.test(joined) ? '' : `Write the two as one character, which you can copy: ${joined}\n`,
  };
}
