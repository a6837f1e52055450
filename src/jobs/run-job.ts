/** One job, from its claim to its end, as the runner sees it. */
import { writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { JOB_TRIES, retrying, ServerError, type TeamClient } from '../cloud/team/client.js';
import { isTransient } from '../cloud/token-cache.js';
import { error, Failure } from '../core/diagnostic.js';
import { DrystoneError } from '../report/report.js';
import { diagnosticsOf } from './diagnostics.js';
import { openGateway } from './gateway.js';
import { startProcess, type JobProcess } from './job-process.js';
import { GATEWAY_FILE, SOURCE_FILE, type Fetched, type JobInput } from './messages.js';
import type { RunnerOptions } from './options.js';
import type { Job, JobEnd } from './protocol.js';
import { openCache } from './provider-cache.js';

/** How long a job may take to stop before it is killed. An apply waits for the calls that it has started. */
const GRACE_MS = { plan: 5000, live: 0, apply: 30 * 60_000 };
const TRANSFER_MS = 600_000;

export interface Runner {
  readonly options: RunnerOptions;
  readonly client: TeamClient;
  readonly isolated: boolean;
}

/** `cancel` asks the job to stop safely, and `kill` ends it at once. */
interface Stops {
  readonly cancel: AbortSignal;
  readonly kill: AbortSignal;
}

const pathOf = ({ id }: Job, route: string): string => `/api/jobs/${id}/${route}`;

/** Renews the lease until `done`. A server that is away ends no job, since the job can change nothing without it. */
async function keepLease(
  { client }: Runner,
  job: Job,
  done: AbortSignal,
  cancel: () => void,
  kill: () => void,
): Promise<void> {
  const leaseMs = job.leaseSeconds * 1000;
  while (!done.aborted) {
    const pause = sleep(Math.min(1000, leaseMs / 10), undefined, { signal: done }).catch(() => {});
    try {
      const signal = AbortSignal.any([done, AbortSignal.timeout(leaseMs / 2)]);
      const answer = await client.call<{ cancel: boolean }>('POST', pathOf(job, 'heartbeat'), {}, { signal });
      if (answer.cancel) cancel();
    } catch (thrown) {
      if (thrown instanceof ServerError && !isTransient(thrown.status)) return kill();
    }
    await pause;
  }
}

async function untilEnded(process: JobProcess, { cancel, kill }: Stops): JobProcess['ended'] {
  cancel.addEventListener('abort', process.cancel);
  kill.addEventListener('abort', process.kill);
  return process.ended.finally(() => kill.removeEventListener('abort', process.kill));
}

async function obtainSource({ client, options }: Runner, job: Job, { cancel }: Stops): Promise<Buffer> {
  const transfer = (): { signal: AbortSignal } => ({ signal: AbortSignal.timeout(TRANSFER_MS) });
  if (job.source.kind === 'stored') {
    const download = async (): Promise<ArrayBuffer> =>
      (await client.send('GET', pathOf(job, 'source'), undefined, transfer())).arrayBuffer();
    return Buffer.from(await retrying(download, JOB_TRIES));
  }
  const fetching = startProcess(options, { program: 'fetch', input: job.source, trusted: true });
  const [output, { how }] = await Promise.all([text(fetching.stdout), untilEnded(fetching, { cancel, kill: cancel })]);
  if (how !== 'exit status 0') throw new Failure(error('git-error', `the fetch from git ended with ${how}`));
  const fetched = JSON.parse(output) as Fetched;
  if ('diagnostics' in fetched) throw new DrystoneError(fetched.diagnostics);
  const zip = Buffer.from(fetched.zip, 'base64');
  const path = pathOf(job, `source?commit=${fetched.commit}`);
  const headers = { 'content-type': 'application/zip' };
  await retrying(() => client.call('PUT', path, zip, { ...transfer(), headers }), JOB_TRIES);
  return zip;
}

/** Throws unless the job's process has sent its result. */
async function work(runner: Runner, whole: Job, stops: Stops): Promise<void> {
  const { options, isolated } = runner;
  const { source: _, ...job } = whole;
  const { trusted } = job;
  const [zip, cache] = await Promise.all([obtainSource(runner, whole, stops), openCache(options, whole)]);
  stops.cancel.throwIfAborted();

  const network = trusted || !isolated;
  const input: JobInput = { job, url: network ? options.url : undefined, cache };
  const kept = Object.values<string>(cache);
  const readable = [...kept, ...(trusted ? (options.mount ?? []) : [])];
  const confinement = isolated ? { readable, writable: job.phase === 'apply' ? kept : [], network } : undefined;
  let gateway: Server | undefined;
  function prepare(folder: string): void {
    writeFileSync(join(folder, SOURCE_FILE), zip);
    if (!network) gateway = openGateway(join(folder, GATEWAY_FILE), options.url);
  }
  try {
    const process = startProcess(options, { program: 'main', input, trusted, confinement, prepare });
    let started = false;
    process.stdout.on('data', () => (started = true));
    const { how, stderr } = await untilEnded(process, stops);
    if (how === 'exit status 0') return;
    // Once the program has been opened, the output may hold a secret.
    const hint = started ? 'It may have run out of memory, or lost the server.' : stderr.trim();
    throw new Failure(error('job-failed', `the job's process ended with ${how}`, { hint }));
  } finally {
    gateway?.close().closeAllConnections();
  }
}

export async function runJob(runner: Runner, job: Job): Promise<void> {
  const { client, options } = runner;
  const [cancel, kill, done] = [new AbortController(), new AbortController(), new AbortController()];
  const after = (milliseconds: number, action: () => void): void =>
    void sleep(milliseconds, undefined, { signal: done.signal }).then(action, () => {});
  const stop = (reason: string) => (): void => cancel.abort(new Failure(error('interrupted', reason)));
  cancel.signal.addEventListener('abort', () => after(GRACE_MS[job.phase], () => kill.abort()));
  const onClosing = stop('the runner was stopped');
  options.signal.addEventListener('abort', onClosing, { signal: done.signal });
  if (options.signal.aborted) onClosing();
  const lease = keepLease(
    runner,
    job,
    done.signal,
    stop(job.phase === 'live' ? 'it is no longer needed' : 'the run was cancelled'),
    () => {
      stop('the server has ended the job')();
      kill.abort();
    },
  );

  const what = job.phase === 'live' ? 'live plan' : `${job.phase} of ${job.work.operation}`;
  const title = `the ${what} for ${job.project}/${job.stack}`;
  options.log(`Started ${title}`);
  const end: JobEnd = await work(runner, job, { cancel: cancel.signal, kill: kill.signal }).then(
    () => ({ diagnostics: [] }),
    (thrown: unknown) => ({ diagnostics: diagnosticsOf(cancel.signal.reason ?? thrown) }),
  );
  const untold = await retrying(() => client.call('POST', pathOf(job, 'end'), end), JOB_TRIES).then(
    () => [],
    diagnosticsOf,
  );
  done.abort();
  await lease;
  options.log([`Ended ${title}`, ...[...end.diagnostics, ...untold].map(({ message }) => message)].join(': '));
}
