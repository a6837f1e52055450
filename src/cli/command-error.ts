import type { ErrorCode } from '../core/codes/index.js';
import type { ReportedDiagnostic } from '../index.js';

/** An error raised by the command line itself. It is not a `DrystoneError`, so the API need not be loaded for it. */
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
