import { error, Failure } from '../core/diagnostic.js';
import type { ReportedDiagnostic } from './report.js';
import { Session, type StackHandle } from './session.js';

export interface RotateOptions {
  /** What `secrets:` is to say. Left out, the source stays and only the data key is new. */
  readonly to?: string | undefined;
}

export interface RotateResult {
  /** Where the key now comes from, as `secrets:` says it. */
  readonly source: string;
  /** How many encrypted values the stack file holds. */
  readonly values: number;
  /** How many files of state, history and sandbox data were written again. */
  readonly files: number;
  readonly warnings: readonly ReportedDiagnostic[];
}

export function rotateSecrets(handle: StackHandle, _options: RotateOptions = {}): Promise<RotateResult> {
  return new Session(handle).run(() => {
    throw new Failure(error('not-supported', 'this version cannot rotate secrets'));
  });
}
