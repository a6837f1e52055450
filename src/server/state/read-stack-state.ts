import { readState, SEALED, type State } from '../../state/index.js';
import { Failure } from '../../core/diagnostic.js';
import type { Db } from '../database/tables.js';
import { conflict } from '../http/refusal.js';
import { storeOf } from './files.js';

/** A stack's state, read without its key, so each secret stays encrypted. */
export async function readStackState(db: Db, id: string): Promise<State> {
  try {
    return (await readState(storeOf(db, id), SEALED)).state;
  } catch (thrown) {
    const [problem] = thrown instanceof Failure ? thrown.diagnostics : [];
    throw problem ? conflict(problem.message, problem.hint) : thrown;
  }
}
