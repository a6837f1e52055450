import type { Path } from '../core/path.js';

export interface ProviderErrorOptions {
  readonly code?:
    | 'provider-error'
    | 'no-credentials'
    | 'permission-denied'
    | 'already-exists'
    | 'not-empty'
    | 'not-found'
    | 'invalid-value';
  /** What the user can do about it. */
  readonly hint?: string | undefined;
  /** What a program printed. It is shown in place of the hint, but only on request if the call was given a secret. */
  readonly printed?: string | undefined;
  /** The input or setting that it is about, so that the message points at that line. */
  readonly path?: Path | undefined;
  /**
   * The call may have had its effect, as after a lost reply. The next run then finds out before it tries again.
   * After a `create`, that is assumed unless this is false or the `code` says that the request was turned down.
   */
  readonly uncertain?: boolean | undefined;
  readonly cause?: unknown;
}

/** An expected failure, shown in plain words. Anything else that a plugin throws is shown with its stack. */
export class ProviderError extends Error {
  override readonly name: string = 'ProviderError';
  readonly code: NonNullable<ProviderErrorOptions['code']>;
  readonly hint: string | undefined;
  readonly printed: string | undefined;
  readonly path: Path | undefined;
  readonly uncertain: boolean;
  /** The plugin has said that the call had no effect. */
  readonly hadNoEffect: boolean;

  constructor(message: string, options: ProviderErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.code = options.code ?? 'provider-error';
    this.hint = options.hint;
    this.printed = options.printed;
    this.path = options.path;
    this.uncertain = options.uncertain ?? false;
    this.hadNoEffect = options.uncertain === undefined ? this.code !== 'provider-error' : !options.uncertain;
  }
}

/** Also true for the error of another installed copy of Drystone, which an npm package may bring along. */
export function isProviderError(thrown: unknown): thrown is ProviderError {
  if (thrown instanceof ProviderError) return true;
  return thrown instanceof Error && thrown.name === 'ProviderError' && 'code' in thrown && 'uncertain' in thrown;
}
