/** Puts untrusted text into Markdown as code, so that it cannot become markup, HTML, a link or a mention. */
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
