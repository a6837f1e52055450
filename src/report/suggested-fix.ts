import type { Diagnostic, Fix } from '../core/diagnostic.js';

/** One suggestion that can be written in YAML without quotes. A list of several gives no fix. */
const SUGGESTION = /^Did you mean "?([\w$./][\w$./:@-]*(?: [\w./-]+)*)"?\?(?! Add its provider)/;
const NAMED = /"([^"\\]+)"|(\$\w+)/g;
const WORD_CHARACTER = /[\w-]/;

/**
 * The edit that a hint of the form `Did you mean "name"?` asks for. It replaces the word that the message quotes, and
 * only if that word stands once in the diagnostic's span.
 */
export function suggestedFix({ message, hint = '', span }: Diagnostic): Fix | undefined {
  const text = SUGGESTION.exec(hint)?.[1];
  if (!span || text === undefined) return undefined;
  const written = span.file.text.slice(span.start, span.end);
  for (const [, quoted, variable] of [...message.matchAll(NAMED)].reverse()) {
    const word = quoted ?? variable ?? '';
    const starts = [];
    for (let at = written.indexOf(word); at >= 0; at = written.indexOf(word, at + 1)) {
      if (!WORD_CHARACTER.test(written.charAt(at - 1) + written.charAt(at + word.length))) starts.push(span.start + at);
    }
    const [start, another] = starts;
    if (start === undefined || another !== undefined || word === text) continue;
    return { span: { file: span.file, start, end: start + word.length }, text };
  }
  return undefined;
}
