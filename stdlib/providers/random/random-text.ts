import { randomInt } from 'node:crypto';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const DIGITS = '0123456789';
/** Quotes, slashes, `@`, `$` and spaces are left out, because databases refuse them or shells interpret them. */
export const SPECIAL = '!#%*+-=?^_';

export interface TextRules {
  readonly length: number;
  readonly special: boolean;
  readonly upperCase: boolean;
}

/** If the length allows it, the text has a character of every requested kind, as password rules often demand. */
export function randomText({ length, special, upperCase }: TextRules): string {
  const kinds = [LOWER, DIGITS, ...(upperCase ? [LOWER.toUpperCase()] : []), ...(special ? [SPECIAL] : [])];
  const alphabet = kinds.join('');
  // Drawing again, rather than patching a character in, keeps every valid text equally likely.
  for (;;) {
    const characters = Array.from({ length }, () => alphabet.charAt(randomInt(alphabet.length)));
    const varied = kinds.every((kind) => characters.some((character) => kind.includes(character)));
    if (varied || length < kinds.length) return characters.join('');
  }
}
