import type { Diagnostic } from '../../core/diagnostic.js';
import { idKey, isGuarded } from '../../state/index.js';
import type { StepSubject } from '../context.js';
import { findTwin, type Twin } from '../identity.js';
import type { Doomed } from '../plan/plan.js';
import { shellWord } from '../recovery.js';
import { announce, call, isStateOnly } from './call.js';
import { checkOwner } from './check-owner.js';
import { replan } from './replan.js';
import type { Run } from './run.js';

/** Another record got the id of an object while its delete waited. */
class NowShared extends Error {}

function mayBeShared(address: string, { object }: Twin): Diagnostic {
  return {
    code: 'name-taken',
    message: `the old object of ${address} may be the very one that ${object.address} stands for, so it was not deleted`,
    hint: `If they are one object, run: drystone state forget ${shellWord(address)}\nIf they are two, delete the old one by hand.`,
  };
}

export async function deleteObject(run: Run, doomed: Doomed, early: boolean): Promise<void> {
  const { journal, plan } = run;
  const successor = plan.resources.get(doomed.successor ?? '');
  if (successor && early) await replan(run, successor);
  const object = journal.state.object(doomed.object.key);
  if (!object || (successor && run.spared.has(successor.node.id))) return;

  const { key, providerType: type } = object;
  const address = doomed.successor ?? object.address;
  const connected = await run.connectRecord(object.provider, address);
  const { connection, binding } = connected;
  const stateOnly = await isStateOnly(run, binding.source, type);
  // Another record may stand for the same real thing, as when a create answered with an id that was in use.
  const namesakes = (): string[] => (stateOnly ? [] : journal.state.withId(object).map((other) => other.key));
  const compared = new Set(namesakes());
  const twin = compared.size > 1 && !doomed.retain ? await findTwin(journal.state, connected, type, object) : undefined;
  if (twin && !journal.state.object(twin.object.key)) return deleteObject(run, doomed, early);
  const forget = doomed.retain || twin?.certain;
  const subject: StepSubject = {
    step: `delete ${key}`,
    address,
    resourceType: object.type,
    action: forget ? 'forget' : 'delete',
    replacing: doomed.why !== 'removed',
  };

  await announce(run, subject, async (action) => {
    if (twin?.certain) run.forgotten.add(key);
    if (!forget) {
      // What has no guard is created again by the check at the end of the run, if this delete takes it.
      if (twin && isGuarded(twin.object) && plan.doomed.get(twin.object.key)?.retain !== false) {
        throw run.failure([mayBeShared(address, twin)], address);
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
    return deleteObject(run, doomed, early);
  });
}
