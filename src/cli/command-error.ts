import type { ErrorCode } from '../core/codes/index.js';
import type { ReportedDiagnostic } from '../index.js';

/** A failure that the command line finds by itself. It is no `DrystoneError`, so that it can do without the API. */
export class CommandError extends Error {
  readonly diagnostics: readonly ReportedDiagnostic[];

  constructor(code: ErrorCode, message: string, hint?: string) {
    super(message);
    this.diagnostics = [{ severity: 'error', code, message, ...(hint === undefined ? {} : { hint }) }];
  }
}

export function interruptedError(): CommandError {
  return new CommandError('interrupted', 'interrupted before anything was changed');
}
