export interface KeyFault {
  /** Follows "the key ... of this loop". */
  readonly cause: string;
  readonly hint: string;
}

const LINES = String.raw`To read the lines of a file, write $split($file('names.txt'), /\r?\n/)[$ != ''].`;

/**
 * Describes a loop key that is surely a mistake. The keys of a mapping were written on purpose, so they may be empty
 * or have spaces around them.
 */
export function keyFault(key: string, isFromMapping: boolean): KeyFault | undefined {
  if (key.includes('\r'))
    return { cause: 'holds a carriage return, which ends each line of a file from Windows', hint: LINES };
  if (/[\p{Cc}\u200B\uFEFF]/u.test(key)) {
    const hint = 'Remove it where the key comes from. $trim(...) takes line ends and tabs off a text.';
    return { cause: 'holds a line end, a tab or another invisible character', hint };
  }
  if (isFromMapping) return undefined;
  if (key === '') return { cause: 'is empty, as the piece after the last line end of a file is', hint: LINES };
  if (key === key.trim()) return undefined;
  return { cause: 'starts or ends with a space', hint: 'Take the spaces off each item with $map(list, $trim).' };
}
