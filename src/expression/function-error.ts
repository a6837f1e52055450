import type { ErrorCode } from '../core/codes/index.js';

export interface FunctionErrorDetails {
  /** `function-failed` if left out. */
  readonly code?: ErrorCode | undefined;
  readonly hint?: string | undefined;
  /** For a bug in a plugin: the stack to show. */
  readonly stack?: string | undefined;
}

/**
 * An error from a function, reported at the call. The message and hint are withheld if the expression has read a
 * secret.
 */
export class FunctionError extends Error {
  readonly details: FunctionErrorDetails;

  constructor(message: string, details: FunctionErrorDetails = {}) {
    super(message);
    this.details = details;
  }
}

/** A mistake in the text that a function reads, which is its first argument. The report names that text's file. */
export class DataError extends FunctionError {
  readonly line: number;

  constructor(cause: string, line: number, hint?: string) {
    super(cause, { hint });
    this.line = line;
  }
}
