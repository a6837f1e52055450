/** The protocol counts lines and columns from 0, and Drystone from 1. Both count UTF-16 units. */
import type { Position, Range } from 'vscode-languageserver';
import { offsetOf, positionOf, type Position as Counted, type SourceFile, type SourceSpan } from '../core/source.js';

export function toPosition({ line, column }: Counted): Position {
  return { line: line - 1, character: column - 1 };
}

export function toRange({ file, start, end }: SourceSpan): Range {
  return { start: toPosition(positionOf(file, start)), end: toPosition(positionOf(file, end)) };
}

export function toOffset(file: SourceFile, { line, character }: Position): number {
  return offsetOf(file, { line: line + 1, column: character + 1 });
}

/** A cursor just after the last character counts too. */
export function touches({ start, end }: Pick<SourceSpan, 'start' | 'end'>, offset: number): boolean {
  return start <= offset && offset <= end;
}
