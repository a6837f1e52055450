/** Waits for long operations, by Azure-AsyncOperation, by Location, or by the resource's provisioningState. */
import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor, type JsonObject } from '../../../../src/plugin/index.js';
import { failureOf } from '../client/failure.js';
import { waitOptions } from '../client/send.js';
import type { Call } from '../define.js';
import { textAt } from './json.js';
import { exchange, isOwnUrl, refusal, type Reply } from './requests.js';

/** In minutes. A managed SQL instance takes hours. The option `timeouts` ends a call sooner. */
const LONGEST_WAIT = 24 * 60;
const LONGEST_PAUSE_SECONDS = 600;
const WORKING =
  /^(accepted|inProgress|resolvingDNS|(creat|updat|patch|delet|(de)?provision|migrat|mov|scal|upgrad|restor|start|stopp|cancell?)ing)$/i;

const RESTING =
  /^(succeeded|failed|cancell?ed|ready|running|active|available|created|provisioned|completed|registered|enabled|pending\w*|)$/i;

export interface Operation {
  readonly url: string;
  /** The status is in the body, as with Azure-AsyncOperation. Otherwise 202 means that it goes on. */
  readonly hasStatus: boolean;
}

export function operationOf({ status, header }: Reply): Operation | undefined {
  const [statusUrl, location] = [header('azure-asyncoperation'), header('location')];
  if (statusUrl) return { url: statusUrl, hasStatus: true };
  return location && status === 202 ? { url: location, hasStatus: false } : undefined;
}

const stateOf = (body: JsonObject | undefined): string => textAt(body, 'properties', 'provisioningState') ?? '';
const isFailure = (state: string): boolean => /^(failed|cancell?ed)$/i.test(state);

export const hasFailed = (body: JsonObject | undefined): boolean => isFailure(stateOf(body));

/**
 * By the contract, every state but three means work, yet some services rest in one of their own. So an unknown state
 * counts only after a write that has no other sign of its end.
 */
export function isInProgress(body: JsonObject | undefined, isOnlySign = false): boolean {
  if (/^Microsoft\.Resources\//i.test(textAt(body, 'type') ?? '') && stateOf(body) === 'Running') return true;
  return isOnlySign ? !RESTING.test(stateOf(body)) : WORKING.test(stateOf(body));
}

async function pauseAsAsked({ client, signal }: Call, { header }: Reply): Promise<void> {
  const seconds = Math.min(Number(header('retry-after')), LONGEST_PAUSE_SECONDS);
  if (seconds > 0) await sleep(seconds * client.interval, undefined, { signal });
}

/**
 * Throws if the operation fails. False if it cannot be followed, so that only the resource can tell: its address is
 * on another host, has expired, or needs a role that the user lacks.
 */
export async function follow(call: Call, what: string, operation: Operation, first?: Reply): Promise<boolean> {
  let [{ url }, last] = [operation, first];
  const poll = async (): Promise<boolean | undefined> => {
    if (!isOwnUrl(call, url)) return false;
    call.progress(`waiting for ${what}`);
    if (last) await pauseAsAsked(call, last);
    try {
      last = await exchange(call, 'GET', url);
    } catch (thrown) {
      if ([403, 404].includes(failureOf(thrown).status ?? 0)) return false;
      throw thrown;
    }
    if (!operation.hasStatus) {
      url = last.header('location') ?? url;
      return last.status === 202 ? undefined : true;
    }
    const status = textAt(last.body, 'status') ?? '';
    if (isFailure(status)) throw refusal(400, last.body, { method: 'GET', url }, `the operation ended as ${status}`);
    if (status === '' && last.status !== 202) return false;
    return /^succeeded$/i.test(status) || undefined;
  };
  return waitFor(what, poll, waitOptions(call, LONGEST_WAIT));
}
