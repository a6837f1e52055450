/** The offset at which the line around `offset` starts. */
export function lineStart(text: string, offset: number): number {
  let start = Math.min(offset, text.length);
  while (start > 0 && text[start - 1] !== '\n' && text[start - 1] !== '\r') start--;
  return start;
}

/** The offset at which the line around `offset` ends, before its line break. */
export function lineEnd(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && text[end] !== '\n' && text[end] !== '\r') end++;
  return end;
}

export interface Line {
  readonly start: number;
  readonly end: number;
  /** How many spaces it starts with. */
  readonly indent: number;
  /** What follows them. */
  readonly content: string;
}

/** The lines that hold more than spaces or a comment. */
export function contentLines(text: string): Line[] {
  const lines: Line[] = [];
  for (const { 0: line, index: start } of text.matchAll(/[^\r\n]+/g)) {
    if (/^[ \t]*(?:#|$)/.test(line)) continue;
    const indent = line.search(/[^ ]/);
    lines.push({ start, end: start + line.length, indent, content: line.slice(indent) });
  }
  return lines;
}

/** True if `line` is part of what `head` starts: it is indented further, or is an item or a closing bracket. */
export function belongsTo(line: Line, head: Line): boolean {
  return line.indent > head.indent || (line.indent === head.indent && /^(?:[\]}\t]|-(?:\s|$))/.test(line.content));
}

/** Text of the same length and the same lines, with nothing on them. */
export function blank(text: string): string {
  return text.replace(/[^\r\n]+/g, (line) => ' '.repeat(line.length));
}
