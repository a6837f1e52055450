import type { Diagnostic } from '../../core/diagnostic.js';
import { idKey, isGuarded } from '../../state/index.js';
import type { StepSubject } from '../context.js';
import { findDuplicate, type Duplicate } from '../identity.js';
import type { Deletion } from '../plan/plan.js';
import { shellWord } from '../recovery.js';
import { announce, call, isStateOnly } from './call.js';
import { checkOwner } from './check-owner.js';
import { replan } from './replan.js';
import type { Run } from './run.js';

/** Another record got the id of an object while its delete waited. */
class NowShared extends Error {}

function mayBeShared(address: string, { object }: Duplicate): Diagnostic {
  return {
    code: 'name-taken',
    message: `the old object of ${address} may be the very one that ${object.address} stands for, so it was not deleted`,
    hint: `If they are one object, run: drystone state forget ${shellWord(address)}\nIf they are two, delete the old one by hand.`,
  };
}

export async function deleteObject(run: Run, deletion: Deletion, early: boolean): Promise<void> {
  const { journal, plan } = run;
  const successor = plan.resources.get(deletion.successor ?? '');
  if (successor && early) await replan(run, successor);
  const object = journal.state.object(deletion.object.key);
  if (!object || (successor && run.spared.has(successor.node.id))) return;

  const { key, providerType: type } = object;
  const address = deletion.successor ?? object.address;
  const connected = await run.connectRecord(object.provider, address);
  const { connection, binding } = connected;
  const stateOnly = await isStateOnly(run, binding.source, type);
  // Another record may stand for the same real thing, as when a create answered with an id that was in use.
  const namesakes = (): string[] => (stateOnly ? [] : journal.state.withId(object).map((other) => other.key));
  const compared = new Set(namesakes());
  const duplicate =
    compared.size > 1 && !deletion.retain ? await findDuplicate(journal.state, connected, type, object) : undefined;
  if (duplicate && !journal.state.object(duplicate.object.key)) return deleteObject(run, deletion, early);
  const forget = deletion.retain || duplicate?.certain;
  const subject: StepSubject = {
    step: `delete ${key}`,
    address,
    resourceType: object.type,
    action: forget ? 'forget' : 'delete',
    replacing: deletion.why !== 'removed',
  };

  await announce(run, subject, async (action) => {
    if (duplicate?.certain) run.forgotten.add(key);
    if (!forget) {
      // If this delete also takes an unguarded duplicate, the check at the end of the run creates that again.
      if (duplicate && isGuarded(duplicate.object) && plan.deletions.get(duplicate.object.key)?.retain !== false) {
        throw run.failure([mayBeShared(address, duplicate)], address);
      }
      await checkOwner(run, connection, object);
      const result = await call(run, {
        action,
        connection,
        request: { action: 'delete', type, mark: key, prior: object },
        intent: stateOnly ? undefined : { action: 'delete', key },
        timeout: successor?.node.options.timeouts?.delete ?? object.deleteTimeout,
        check() {
          if (namesakes().some((other) => !compared.has(other))) throw new NowShared();
        },
      });
      if (result.outcome === 'failed' && !stateOnly) journal.record({ kind: 'abandon', key });
      if (result.outcome !== 'done') throw run.failure(result.problems, address);
      run.deleted.add(idKey(object));
    }
    journal.record({ kind: 'remove', key });
  }).catch((thrown: unknown) => {
    if (!(thrown instanceof NowShared)) throw thrown;
    return deleteObject(run, deletion, early);
  });
}
