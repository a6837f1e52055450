/** Kills a runner whose parent has ended. It is a thread, so it also works while a plugin blocks the main one. */
import { setTimeout as sleep } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';

const CHECK_INTERVAL_MS = 250;
/** A main thread that is only busy gets this long to exit by itself. */
const GRACE_MS = 750;

// On Windows a child keeps its parent's id, and the system ends it together with the parent.
while (process.ppid === workerData) await sleep(CHECK_INTERVAL_MS);
await sleep(GRACE_MS);
process.kill(process.pid, 'SIGKILL');
