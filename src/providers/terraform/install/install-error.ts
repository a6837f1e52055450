import type { ErrorCode } from '../../../core/codes/index.js';
import { error, Failure } from '../../../core/diagnostic.js';

export function installError(code: ErrorCode, message: string, hint: string): Failure {
  return new Failure(error(code, message, { hint }));
}

export function checksumMismatch(what: string, against: string, remedy: string): Failure {
  const hint = `It may be damaged, or someone may have changed it, so it was not used. ${remedy}`;
  return installError('checksum-mismatch', `${what} does not have the checksum that ${against}`, hint);
}

export function differsFromLock(what: string, source: string): Failure {
  const remedy = `If you are sure that you trust the new file, remove ${source} from drystone.lock.`;
  return checksumMismatch(what, 'drystone.lock records', remedy);
}
