import type { Address } from './address.js';
import type { ErrorCode } from './codes/index.js';
import type { Path } from './path.js';
import type { SourceSpan } from './source.js';
import type { Secret } from './value.js';

/** A user's mistake, or a warning. It quotes no secret. An exception, in contrast, is a bug. */
export interface Diagnostic {
  /** An error if left out. */
  readonly severity?: 'error' | 'warning' | undefined;
  readonly code: ErrorCode;
  /** The cause, in one line without a full stop. */
  readonly message: string;
  /** The remedy, in whole sentences. */
  readonly hint?: string | undefined;
  /** Takes the place of the hint when secrets are asked for. It may hold one, in any form. */
  readonly secretHint?: Secret | undefined;
  readonly span?: SourceSpan | undefined;
  /** The one edit that mends it. A hint that starts with `Did you mean "name"?` gets one when it is reported. */
  readonly fix?: Fix | undefined;
  /** From code that knows values but not files: the value that it is about. Its caller turns this into `span`. */
  readonly path?: Path | undefined;
  /** Point at the last key of `path`, not at its value. */
  readonly atKey?: boolean | undefined;
  /** The line or the value may hold a secret: give its position and do not show it. */
  readonly concealed?: boolean | undefined;
  /** Further places, such as the first of two repeated keys or the line that uses a component. */
  readonly related?: readonly RelatedLocation[] | undefined;
  readonly address?: Address | undefined;
  /** For `likely-rename`: the alias that would keep the resource. */
  readonly rename?: { readonly from: Address; readonly to: Address } | undefined;
  /** Only for a bug in Drystone or in a plugin. */
  readonly stack?: string | undefined;
}

/** Puts `text`, which holds no secret, in the place of `span`. An empty span inserts it. */
export interface Fix {
  readonly span: SourceSpan;
  readonly text: string;
}

export interface RelatedLocation {
  readonly message: string;
  readonly span: SourceSpan;
}

export type DiagnosticDetails = Omit<Diagnostic, 'severity' | 'code' | 'message'>;

export function error(code: ErrorCode, message: string, details: DiagnosticDetails = {}): Diagnostic {
  return { severity: 'error', code, message, ...details };
}

export function warning(code: ErrorCode, message: string, details: DiagnosticDetails = {}): Diagnostic {
  return { severity: 'warning', code, message, ...details };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(isError);
}

export function isError({ severity }: Pick<Diagnostic, 'severity'>): boolean {
  return severity !== 'warning';
}

/** Carries diagnostics up from code that cannot go on. The API turns it into a `DrystoneError`. */
export class Failure extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: Diagnostic | readonly Diagnostic[]) {
    const all = [diagnostics].flat();
    super(all[0]?.message);
    this.diagnostics = all;
  }
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(thrown: unknown): string | undefined {
  const code = (thrown as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
