/** `caution` is yellow, which is hard to read on white. Use it for signs and labels, and `strong` for sentences. */
export type Tone = 'strong' | 'faint' | 'good' | 'caution' | 'danger';

/** Colours escaped text. Colour only repeats what a word or a sign already says. */
export type Style = (tone: Tone, text: string) => string;

const CODES: Readonly<Record<Tone, readonly [on: number, off: number]>> = {
  strong: [1, 22],
  faint: [2, 22],
  good: [32, 39],
  caution: [33, 39],
  danger: [31, 39],
};

export const PLAIN: Style = (_tone, text) => text;
export const COLOURED: Style = (tone, text) => `\u001b[${CODES[tone][0]}m${text}\u001b[${CODES[tone][1]}m`;
