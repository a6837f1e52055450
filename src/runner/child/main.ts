/** The program of a runner's process. Its one argument is the id of its parent. */
import { Worker } from 'node:worker_threads';
import type { ParentMessage } from '../protocol.js';
import { redactOutput } from '../redact-output.js';
import { CallServer } from './call-server.js';

/** Lets a signal arrive that was sent to both processes, and has ended the parent first. */
const SIGNAL_DELAY_MS = 10;

const writeOutput = process.stdout.write.bind(process.stdout);
// Output that nobody reads any more must not stop an apply.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
redactOutput(writeOutput);

const server = new CallServer(import('./operations.js').then(({ OPERATIONS }) => OPERATIONS));

/** Exits once the output has been written, whatever a plugin has left open. */
function exit(): void {
  writeOutput('', () => process.exit(0));
}

/** Calls that are already draining may finish. Otherwise the parent was killed, and the run ends with it. */
async function outliveParent(): Promise<void> {
  await server.drained();
  exit();
}

// A terminal sends these to the parent and the child alike.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => server.abortAll());
process.on('uncaughtException', (thrown) => server.fail(thrown));
process.on('unhandledRejection', (thrown) => server.fail(thrown));
process.on('message', (message: ParentMessage) => (message.type === 'exit' ? exit() : server.receive(message)));
process.on('disconnect', () => setTimeout(() => void outliveParent(), SIGNAL_DELAY_MS));

new Worker(new URL('watchdog.js', import.meta.url), { workerData: Number(process.argv[2]) }).unref();
