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
