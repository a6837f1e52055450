/** Kills a runner that has outlived its parent. It is a thread, so it also works while a plugin blocks the main one. */
import { setTimeout as sleep } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';

const CHECK_INTERVAL_MS = 500;
/** How long an apply may go on draining without a parent. */
const DRAIN_TIMEOUT_MS = 10_000;

// On Windows a child keeps its parent's id, and the system ends it together with the parent.
while (process.ppid === workerData) await sleep(CHECK_INTERVAL_MS);
await sleep(DRAIN_TIMEOUT_MS);
process.kill(process.pid, 'SIGKILL');
