/** The program of a runner's process. Its one argument is the id of its parent. */
import { Worker } from 'node:worker_threads';
import type { ParentMessage } from '../protocol.js';
import { shareSecrets } from '../relay-output.js';
import { CallServer } from './call-server.js';

shareSecrets();
const server = new CallServer(import('./operations.js').then(({ OPERATIONS }) => OPERATIONS));

/** Exits once the output has been written, whatever a plugin has left open. */
function exit(): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(0)));
}

// A terminal sends these to the parent and the child alike.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => server.abortAll());
process.on('uncaughtException', (thrown) => server.fail(thrown));
process.on('unhandledRejection', (thrown) => server.fail(thrown));
process.on('message', (message: ParentMessage) => (message.type === 'exit' ? exit() : server.receive(message)));
// The parent has ended. Unlike a kill, an exit also ends the programs that providers have started.
process.on('disconnect', () => process.exit(1));

new Worker(new URL('watchdog.js', import.meta.url), { workerData: Number(process.argv[2]) }).unref();
