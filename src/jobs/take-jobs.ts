/** A runner: it asks a server for jobs, and gives each a process of its own. */
import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism, hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientWithToken, retrying, ServerError } from '../cloud/team/client.js';
import { isTransient } from '../cloud/token-cache.js';
import { isolationProblem, MANIFEST } from './isolation.js';
import type { RunnerOptions } from './options.js';
import type { ClaimRequest, Job } from './protocol.js';
import { runJob } from './run-job.js';

const WAIT_SECONDS = 20;
const PAUSE_MS = 1000;
/** Live plans mostly wait, but each keeps its memory. */
const LIVE_AT_ONCE = 6;

/** Gives the number of jobs that it took. It throws if the server refuses the runner. */
export async function takeJobs(options: RunnerOptions): Promise<number> {
  const { url, token, env, once, signal, log, builtIn = false } = options;
  const parallel = options.parallel ?? (once ? 1 : Math.max(2, availableParallelism()));
  const client = clientWithToken(url, token, env);
  mkdirSync(options.data, { recursive: true, mode: 0o700 });
  const problem = await isolationProblem(options);
  const isolated = problem === undefined;
  const taken = builtIn ? "only administrators' programs" : "only trusted programs, which can read this user's files";
  log(isolated ? 'Jobs are isolated with bubblewrap' : `Jobs are not isolated (${problem}), so it takes ${taken}`);
  const { version } = createRequire(import.meta.url)(MANIFEST) as { version: string };
  const runner = `${hostname().slice(0, 100)}-${randomBytes(3).toString('hex')}`;
  const request: ClaimRequest = { runner, version, isolated, builtIn, waitSeconds: once ? 0 : WAIT_SECONDS };

  let isAway = false;
  async function claim(live: boolean): Promise<Job | undefined> {
    const ask = (): Promise<{ job?: Job }> => {
      const limit = AbortSignal.any([signal, AbortSignal.timeout(2000 * WAIT_SECONDS)]);
      return client.call('POST', '/api/jobs/claim', { ...request, live }, { signal: limit });
    };
    try {
      const { job } = await (once ? retrying(ask) : ask());
      isAway = false;
      return job;
    } catch (thrown) {
      if (signal.aborted) return undefined;
      if (once || !(thrown instanceof ServerError && isTransient(thrown.status))) throw thrown;
      if (!isAway) log(`Waiting for the server: ${thrown.message}`);
      isAway = true;
      return undefined;
    }
  }

  let count = 0;
  async function fill(slots: number, live: boolean): Promise<void> {
    const running = new Set<Promise<void>>();
    try {
      while (!signal.aborted) {
        const [wasIdle, asked] = [running.size === 0, performance.now()];
        const job = running.size < slots ? await claim(live) : undefined;
        if (job) {
          count++;
          const ended: Promise<void> = runJob({ options, client, isolated }, job).finally(() => running.delete(ended));
          running.add(ended);
        } else if (once && wasIdle) break;
        else if (performance.now() - asked < PAUSE_MS)
          await Promise.race([...running, sleep(PAUSE_MS, undefined, { signal }).catch(() => {})]);
      }
    } finally {
      await Promise.all(running);
    }
  }

  // A live plan lasts as long as its form is open, so it never takes the slot of a run.
  const kinds = [fill(parallel, false), ...(once ? [] : [fill(LIVE_AT_ONCE, true)])];
  await Promise.allSettled(kinds);
  await Promise.all(kinds);
  return count;
}
