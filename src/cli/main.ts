import { isServerVariable } from '../core/server-variables.js';
import type { Api } from './context.js';
import { isCi } from './is-ci.js';
import { EXIT } from './outcome.js';
import { run } from './run.js';
import { inputIsTerminal, standardInput } from './standard-input.js';
import { StreamChannel } from './stream-channel.js';
import type { Terminal } from './terminal.js';

/** Runs a command line as this process, and ends the process, whatever is still open. */
export async function main(
  argv: readonly string[],
  loadApi: () => Promise<Api> = () => import('../index.js'),
): Promise<never> {
  // Only a runner keeps a plugin's output away from the command's own, so this switch for embedders does not apply.
  delete process.env.DRYSTONE_ISOLATE;
  // The pager and the clouds' sign-in programs inherit this process's environment.
  const env = { ...process.env };
  for (const name of Object.keys(env).filter(isServerVariable)) delete process.env[name];
  const rawStdout = new StreamChannel(process.stdout);
  const rawStderr = new StreamChannel(process.stderr);
  const drawable = rawStdout.isTerminal && rawStderr.isTerminal && process.env.TERM !== 'dumb' && !isCi(process.env);
  const screen =
    drawable && inputIsTerminal()
      ? new (await import('./screen.js')).SharedScreen(rawStdout, process.stdout, () => process.stdin, {
          interrupt,
          hangUp,
        })
      : undefined;
  const pager = screen && (await import('./pager.js'));
  const stdout = screen?.share(rawStdout) ?? rawStdout;
  const stderr = screen?.share(rawStderr) ?? rawStderr;

  const stop = new AbortController();
  const strays: unknown[] = [];
  let cutShort: Parameters<Terminal['onCutShort']>[0] = () => {};
  let interrupted = false;
  let status: number | undefined;

  function interrupt(): void {
    if (interrupted || status !== undefined) {
      cutShort('interrupted');
      status = EXIT.interrupted;
      process.exit(status);
    }
    interrupted = true;
    stderr.write('\nInterrupted: finishing safely. Press Ctrl-C again to stop at once.\n');
    stop.abort();
  }

  // A closing terminal may send its signal twice, which must not count as a second Ctrl-C.
  function hangUp(): void {
    if (!interrupted) interrupt();
  }

  function onUncaught(thrown: unknown): void {
    if (status !== undefined) return;
    if (strays.push(thrown) === 1) stderr.write('Something failed in the background: finishing safely.\n');
    stop.abort();
  }

  process.on('SIGINT', interrupt);
  process.on('SIGTERM', interrupt);
  process.on('SIGHUP', hangUp);
  process.on('uncaughtException', onUncaught);
  process.on('unhandledRejection', onUncaught);
  process.on('exit', () => {
    screen?.restore();
    if (status !== undefined) return;
    cutShort('abandoned');
    process.exitCode = EXIT.failed;
  });

  const terminal: Terminal = {
    stdin: standardInput(stderr, stop.signal, interrupt),
    stdout,
    stderr,
    screen,
    page: pager && ((text) => pager.page(text, process.stdout.rows, process.env)),
    // A copy would not find PATH under the name Path on Windows.
    env: Object.keys(env).some(isServerVariable) ? env : process.env,
    signal: stop.signal,
    strays,
    onCutShort: (listener) => (cutShort = listener),
  };
  status = await run(argv, terminal, async () => {
    (await import('./divert-stdout.js')).divertStdout(stderr);
    return loadApi();
  });

  screen?.restore();
  const lost = await rawStdout.flush();
  if (lost) {
    stderr.write(`error: the output could not be written: ${lost.message}\n`);
    status ||= EXIT.failed;
  }
  await rawStderr.flush();
  process.exit(status);
}
