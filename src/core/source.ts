export interface SourceFile {
  /** The path as shown to the user: relative to the project's folder, with forward slashes. */
  readonly path: string;
  /** The decoded text, without a byte order mark. Offsets count its UTF-16 units. */
  readonly text: string;
  /** Lines of this file may hold secrets, so a message never shows a line beside the one it is about. */
  readonly sensitive?: boolean;
  /** It is not known which of its lines are secret, so none is shown. */
  readonly hidden?: boolean;
}

/** Offsets are kept all the way; lines and columns are worked out only for a message. */
export interface SourceSpan {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

export interface Position {
  readonly line: number;
  readonly column: number;
}

const lineStarts = new WeakMap<SourceFile, readonly number[]>();

function startsOf(file: SourceFile): readonly number[] {
  let starts = lineStarts.get(file);
  if (!starts) {
    starts = [0, ...Array.from(file.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
    lineStarts.set(file, starts);
  }
  return starts;
}

/** Lines and columns count from 1. */
export function positionOf(file: SourceFile, offset: number): Position {
  const starts = startsOf(file);
  let low = 0;
  for (let high = starts.length - 1; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
}

export function offsetOf(file: SourceFile, { line, column }: Position): number {
  return Math.min((startsOf(file)[line - 1] ?? file.text.length) + column - 1, file.text.length);
}

export function lineText(file: SourceFile, line: number): string {
  const starts = startsOf(file);
  return file.text.slice(starts[line - 1] ?? file.text.length, starts[line]).replace(/\r?\n$|\r$/, '');
}

/** Gives `drystone.yaml:24`. */
export function formatSpan(span: SourceSpan): string {
  return `${span.file.path}:${positionOf(span.file, span.start).line}`;
}
