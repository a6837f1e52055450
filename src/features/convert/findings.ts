/** What a conversion has to tell: the parts that it left out, and those that work differently. */
import { error, Failure, warning, type Diagnostic } from '../../core/diagnostic.js';
import { positionOf, type SourceSpan } from '../../core/source.js';
import type { MappingEntry } from '../../language/index.js';

/** Ends the conversion of one part. `Findings.attempt` catches it. */
export function refuse(span: SourceSpan | undefined, message: string, hint: string | undefined): never {
  throw new Failure(error('not-converted', message, { span, hint }));
}

export function spanOfEntry({ keySpan, value }: MappingEntry): SourceSpan {
  return { ...keySpan, end: Math.max(keySpan.end, value.span.end) };
}

/** Gives `Pulumi.yaml:12-20`. */
function linesOf({ file, start, end }: SourceSpan): string {
  return `${file.path}:${[...new Set([start, end].map((offset) => positionOf(file, offset).line))].join('-')}`;
}

export class Findings {
  readonly diagnostics: Diagnostic[] = [];
  /** The items of the program's `unconverted` list, which keeps it from being deployed. */
  readonly unconverted: string[] = [];
  readonly leftOut: { readonly span: SourceSpan; readonly heading: string }[] = [];

  /** A part that is used in several places is reported once. */
  #add(diagnostic: Diagnostic): boolean {
    const { message, span } = diagnostic;
    const isSame = (other: Diagnostic): boolean =>
      other.message === message && other.span?.file === span?.file && other.span?.start === span?.start;
    if (this.diagnostics.some(isSame)) return false;
    this.diagnostics.push({ ...diagnostic, concealed: span?.file.sensitive });
    return true;
  }

  note(span: SourceSpan | undefined, message: string, hint: string): void {
    this.#add(warning('not-converted', message, { span, hint }));
  }

  /** For what a person has to finish. `part` is all that it concerns. */
  block(span: SourceSpan | undefined, message: string, hint: string | undefined, part = span): void {
    if (!this.#add(error('not-converted', message, { span, hint }))) return;
    this.unconverted.push(
      `${part ? `${linesOf(part)}: ` : ''}${message}. ${hint ?? ''}`.replaceAll(/\s+/g, ' ').trim(),
    );
  }

  /** Converts a part. If `work` refuses, the part is listed and its lines stay in the new program as a comment. */
  attempt<T>(part: SourceSpan, work: () => T): T | undefined {
    try {
      return work();
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      for (const { span = part, message, hint } of thrown.diagnostics) this.block(span, message, hint, part);
      const isNew = !this.leftOut.some(({ span }) => span.file === part.file && span.start === part.start);
      if (isNew && !part.file.sensitive)
        this.leftOut.push({ span: part, heading: `Not converted, from ${linesOf(part)}` });
      return undefined;
    }
  }
}
