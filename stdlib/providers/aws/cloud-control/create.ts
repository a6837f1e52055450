/** Creates an object so that a crash at any point neither loses it nor makes a second one. */
import { randomUUID } from 'node:crypto';
import { ProviderError } from '../../../../src/plugin/index.js';
import { alreadyExists } from '../already-exists.js';
import { AwsError } from '../connection/aws-error.js';
import { identifierOf } from './claims.js';
import { canRepeat, findEarlier, resultOf, unlessRefused } from './earlier-create.js';
import type { Attempt, Creation, Finding } from './earlier-create.js';
import { failureOf, getResource, isPassing, outcomeOf, type Progress, type Real } from './requests.js';
import { markIn } from './tags.js';

export interface NewObject extends Creation {
  readonly desiredState: string;
  readonly checkpoint: (reached: string | { readonly operation: string }) => Promise<void>;
}

const MOST_TRIES = 3;

export function attemptIn(operation: string | undefined): Attempt | undefined {
  const attempt = operation === undefined ? undefined : (JSON.parse(operation) as Attempt);
  if (!attempt || attempt.version === 1) return attempt;
  throw new ProviderError('a newer version of Drystone began to create this resource', {
    hint: 'Use that version to finish it.',
    uncertain: true,
  });
}

/** Keeps the create open, whatever goes wrong in `call`. */
async function uncertainly<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (thrown) {
    if (!(thrown instanceof ProviderError) || thrown.uncertain) throw thrown;
    throw new ProviderError(thrown.message, { code: thrown.code, hint: thrown.hint, cause: thrown, uncertain: true });
  }
}

/** Some services overwrite a namesake, so it is looked for first. That also shows whose object a failed create leaves. */
async function newAttempt({ api, type, inputs, mark }: Creation): Promise<Attempt | Finding> {
  const id = identifierOf(type, inputs);
  const real = id === undefined ? 'refused' : await unlessRefused(() => getResource(api, type, id));
  if (typeof real !== 'object') return { version: 1, clientToken: randomUUID(), time: Date.now(), vacant: !real };
  if (markIn(real.model, type.tagging) === mark) return { status: 'found', real };
  throw alreadyExists(`the ${type.name} ${real.id}`, real.id, type.identifier.at(-1) ?? '');
}

async function send(object: NewObject, attempt: Attempt, isRepeat: boolean): Promise<[Finding, Progress]> {
  const { api, type, desiredState } = object;
  const save = (more: Partial<Attempt>): Promise<void> =>
    object.checkpoint({ operation: JSON.stringify({ ...attempt, ...more }) });
  await save({});
  const request = { TypeName: type.name, DesiredState: desiredState, ClientToken: attempt.clientToken };
  const { ProgressEvent: started } = await api.send('CreateResource', request).catch(async (thrown: unknown) => {
    if (isRepeat) return uncertainly(() => Promise.reject(thrown as Error));
    if (thrown instanceof AwsError && !thrown.afterLostReply) await save({ refused: true });
    throw thrown;
  });
  return uncertainly(async () => {
    await save({ requestToken: started?.RequestToken });
    const outcome = await outcomeOf(api, started);
    return [await resultOf(object, attempt, outcome), outcome];
  });
}

function outcomeUnknown(): ProviderError {
  return new ProviderError('an earlier try at creating it may have worked, and AWS can no longer tell', {
    hint: 'Run the command again to see what to do.',
    uncertain: true,
  });
}

/** The attempt to go on with: the earlier one while its token is good, or else a new one. */
async function resume(object: NewObject, earlier: Attempt | undefined): Promise<Attempt | Finding> {
  if (!earlier) return newAttempt(object);
  const finding = await uncertainly(() => findEarlier(object, earlier));
  if (finding.status === 'found') return finding;
  if (['unseen', 'unclear'].includes(finding.status) && canRepeat(earlier)) return earlier;
  if (finding.status === 'unclear' || finding.status === 'disputed') throw outcomeUnknown();
  return newAttempt(object);
}

export async function createObject(object: NewObject, earlier: Attempt | undefined): Promise<Real> {
  let next = await resume(object, earlier);
  for (let tries = 1; ; tries++) {
    const isRepeat = next === earlier;
    const [finding, outcome] = 'status' in next ? [next] : await send(object, next, isRepeat);
    if (finding.status === 'found' && !finding.incomplete) return finding.real;
    const id = finding.status === 'found' ? finding.real.id : undefined;
    if (id !== undefined) await object.checkpoint(id);
    if (!outcome)
      throw new ProviderError('an earlier try at creating it has failed halfway', { hint: 'Run the command again.' });

    const succeeded = outcome.OperationStatus === 'SUCCESS';
    // A repeat only reports how the earlier request ended, which says nothing of how a new one would.
    const mayRetry = finding.status === 'ended' && (isRepeat || isPassing(outcome)) && tries < MOST_TRIES;
    if (mayRetry) next = await newAttempt(object);
    else if (!succeeded) throw failureOf(outcome, finding.status === 'disputed');
    else {
      if (outcome.Identifier) await object.checkpoint(outcome.Identifier);
      throw new ProviderError('AWS has created it, but does not show it yet', {
        hint: 'Run the command again.',
        uncertain: true,
      });
    }
  }
}
