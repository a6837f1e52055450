import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { ServerError, serverOrigin } from '../../cloud/team/client.js';
import { codeOf, Failure, messageOf } from '../../core/diagnostic.js';
import { isServerVariable } from '../../core/server-variables.js';
import { diagnosticsOf } from '../../jobs/diagnostics.js';
import { takeJobs } from '../../jobs/take-jobs.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { CommandError } from '../command-error.js';
import { runOptions, type Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';

const TOKEN_HINT = 'Ask an administrator for a token of the kind runner, and put it into DRYSTONE_TOKEN.';

export async function runner(context: Context): Promise<Outcome> {
  const { env, stderr, signal } = context.terminal;
  const { url, once, passEnv, mount } = context.flags;
  if (!url)
    throw new CommandError(
      'usage',
      "a runner needs the server's address",
      'For example: --url https://drystone.example.com',
    );
  const token = env.DRYSTONE_TOKEN;
  if (!token) throw new CommandError('no-credentials', 'a runner needs a token', TOKEN_HINT);
  const unusable = passEnv?.find((name) => isServerVariable(name) || env[name] === undefined);
  if (unusable !== undefined) {
    // What follows an equals sign may be a secret.
    const message = `${unusable.split('=')[0]} cannot be passed to jobs`;
    throw new CommandError(
      'usage',
      message,
      "Give --pass-env the name of a variable that is set, other than the runner's token.",
    );
  }
  const data = resolve(context.flags.data ?? join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'drystone/runner'));
  const log = (message: string): void => stderr.write(`${new Date().toISOString()} ${escapeLine(message)}\n`);
  const { parallel } = runOptions(context);
  try {
    const how = { once, parallel, passEnv, mount: mount?.map((path) => resolve(path)) };
    const jobs = await takeJobs({ url: serverOrigin(url), token, data, env, signal, log, ...how });
    return proseOutcome({ jobs }, `Took ${countOf(jobs, 'job')}.\n`);
  } catch (thrown) {
    if (thrown instanceof ServerError && [401, 403].includes(thrown.status))
      throw new CommandError('no-credentials', thrown.message, TOKEN_HINT);
    if (thrown instanceof Failure) return { kind: 'failure', diagnostics: diagnosticsOf(thrown) };
    if (codeOf(thrown) === undefined) throw thrown;
    throw new CommandError(
      'cannot-write',
      `the runner cannot use ${data}: ${messageOf(thrown)}`,
      'Name another folder with --data.',
    );
  }
}
