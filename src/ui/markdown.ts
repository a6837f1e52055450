/** Anyone's text in Markdown. As code it is never markup, HTML, a link or a mention of someone. */
import { escapeLine } from './escape.js';

function backticksAround(text: string, least: number): string {
  let longest = 0;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return '`'.repeat(Math.max(least, longest + 1));
}

export function codeSpan(text: string): string {
  const ticks = backticksAround(text, 1);
  const gap = /^$|^[` ]|[` ]$/.test(text) ? ' ' : '';
  return `${ticks}${gap}${escapeLine(text)}${gap}${ticks}`;
}

/** The lines must be free of control characters. */
export function codeBlock(lines: readonly string[], language: string): string {
  const text = lines.join('\n');
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}
