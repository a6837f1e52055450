import type { CreateIntent } from '../../state/index.js';
import { lookForCreate, outcomeUnknown, recordCreated } from '../recovery.js';
import { outdated, type Run } from './run.js';

/**
 * Takes a last look for an earlier create before its intent is given up, since "not found" may have been stale. An
 * object that turns up is recorded for deletion, which only a later plan may show and do.
 */
export async function giveUpCreate(run: Run, intent: CreateIntent): Promise<void> {
  run.throwIfStopped();
  const { connection } = await run.connectRecord(intent.provider, intent.address);
  const answer = await lookForCreate(intent, connection, { ...run.context, signal: run.neverAborted }, true);
  if (!answer.ok) throw run.failure(answer.problems, intent.address);
  if (answer.value.status === 'cannot-tell') throw run.failure([outcomeUnknown(intent, 'error')], intent.address);
  if (answer.value.status !== 'found') {
    run.journal.record({ kind: 'abandon', key: intent.key });
    return;
  }
  run.journal.record(
    recordCreated(run.journal.state, intent, answer.value.object, { ...answer.value, unwanted: true }),
  );
  throw run.failure(
    [outdated(`an earlier try at creating ${intent.address} has turned out to have worked`)],
    intent.address,
  );
}
