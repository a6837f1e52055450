import { sameValue } from '../../core/value.js';
import type { StateObject } from '../../state/records.js';
import type { StepSubject } from '../context.js';
import type { Doomed } from '../plan/plan.js';
import { announce, call, isStateOnly } from './call.js';
import { replan } from './replan.js';
import type { Run } from './run.js';
import type { Turn } from './turns.js';

/** Another record came to stand for an object while its delete waited. */
class NowShared extends Error {}

/** True if another record stands for the same real thing, as when a create answered with an id that was in use. */
function isSharedWithAnother({ journal: { state } }: Run, object: StateObject): boolean {
  const home = state.provider(object.provider);
  const isSameThing = (other: StateObject): boolean => {
    const { source, place, config } = state.provider(other.provider);
    const samePlace = place && home.place ? sameValue(place, home.place) : sameValue(config, home.config);
    return source === home.source && samePlace && sameValue(other.claim, object.claim);
  };
  return state.withId(object).some((other) => other.key !== object.key && isSameThing(other));
}

export async function deleteObject(run: Run, turn: Turn, doomed: Doomed, early: boolean): Promise<void> {
  const { journal, plan } = run;
  const successor = plan.resources.get(doomed.successor ?? '');
  if (successor && early) await replan(run, turn, successor);
  const object = journal.state.object(doomed.object.key);
  if (!object || (successor && run.spared.has(successor.node.id))) return;

  const { key, providerType: type } = object;
  const address = doomed.successor ?? object.address;
  const { connection, binding } = await run.connectRecord(object.provider, address);
  const stateOnly = await isStateOnly(run, binding.source, type);
  const isShared = (): boolean => !stateOnly && isSharedWithAnother(run, object);
  const forget = doomed.retain || isShared();
  const subject: StepSubject = {
    step: `delete ${key}`,
    address,
    resourceType: object.type,
    action: forget ? 'forget' : 'delete',
    replacing: doomed.why !== 'removed',
  };

  await announce(run, turn, subject, async (action) => {
    if (!forget) {
      const result = await call(run, {
        action,
        connection,
        request: { action: 'delete', type, mark: key, prior: object },
        intent: stateOnly ? undefined : { action: 'delete', key },
        timeout: successor?.node.options.timeouts?.delete ?? object.deleteTimeout,
        check() {
          if (isShared()) throw new NowShared();
        },
      });
      if (result.outcome === 'failed' && !stateOnly) journal.record({ kind: 'abandon', key });
      if (result.outcome !== 'done') throw run.failure(result.problems, address);
    }
    journal.record({ kind: 'remove', key });
  }).catch((thrown: unknown) => {
    if (!(thrown instanceof NowShared)) throw thrown;
    return deleteObject(run, turn, doomed, early);
  });
}
