import type { Connection } from '../../plugin/provider-contract.js';
import type { StateObject } from '../../state/index.js';
import { ownerOf } from '../plan/ownership.js';
import { outdated, type Run } from './run.js';

/** Stops the step if the object has been swapped since it was last read: during the review, or with no refresh. */
export async function checkOwner(run: Run, connection: Connection, object: StateObject): Promise<void> {
  if (!object.ownership) return;
  run.throwIfStopped();
  const { providerType: type, key: mark, address } = object;
  const answer = await connection.read({ type, prior: object, mark, signal: run.neverAborted });
  if (!answer.ok) throw run.failure(answer.problems, address);
  const found = answer.value?.ownership;
  if (found && ownerOf(object, found) !== 'ours') {
    throw run.failure([outdated(`${address} may no longer be the object that this stack had`)], address);
  }
}
