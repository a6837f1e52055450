/** The process of a job. It exits with 0 once the server has its result. */
import { resolve } from 'node:path';
import { stackPath } from '../../cloud/team/address.js';
import { clientWithToken, JOB_TRIES, retrying } from '../../cloud/team/client.js';
import { DrystoneError, type StackOptions } from '../../index.js';
import { diagnosticsOf } from '../diagnostics.js';
import { SOURCE_FILE, type JobInput } from '../messages.js';
import type { JobResult } from '../protocol.js';
import { unpackSource } from '../source/unpack-source.js';
import { doWork } from './do-work.js';
import { eventSender } from './event-sender.js';
import { planLive } from './plan-live.js';
import { readInput } from './read-input.js';
import { settleIn } from './surroundings.js';

/** A command on someone's computer may hold the lock, or have died holding it. */
const LOCK_WAIT_SECONDS = 90;

const { input, cancelled } = await readInput<JobInput>();
const { project, stack, token, sandbox, baseStack, seed, folder } = input.job;
const url = await settleIn(input);
process.stdout.write('started\n');

const client = clientWithToken(url, token, process.env);
const get = <T>(route: string): Promise<T> =>
  retrying(() => client.call<T>('GET', `${stackPath(project, stack)}/job/${route}`), JOB_TRIES);
const post = (route: string, body: unknown): Promise<unknown> =>
  retrying(() => client.call('POST', `${stackPath(project, stack)}/job/${route}`, body), JOB_TRIES);
const sender = eventSender((events) => post('events', { events }));

async function unpack(): Promise<StackOptions> {
  const dir = await unpackSource(SOURCE_FILE, resolve('source'), folder);
  const server = { url, project, token, sandbox, baseStack, seed };
  return { dir, stack, server, host: { tell: sender.tell }, lockTimeout: LOCK_WAIT_SECONDS };
}

function failed(thrown: unknown): JobResult {
  const report = thrown instanceof DrystoneError ? thrown.report : undefined;
  return { status: cancelled.aborted ? 'interrupted' : 'failed', report, diagnostics: diagnosticsOf(thrown) };
}

if (input.job.phase === 'live') await planLive(unpack, get, post);

const result = await unpack()
  .then((options) => doWork(input.job, options, cancelled))
  .catch(failed);
await sender.flush();
// If a result is refused, as for its size, an apply still says how it ended. A plan that nobody can read has failed.
await post('result', result).catch((thrown: unknown) => {
  const status = result.status === 'planned' ? 'failed' : result.status;
  return post('result', { status, diagnostics: diagnosticsOf(thrown) });
});
process.exit(0);
