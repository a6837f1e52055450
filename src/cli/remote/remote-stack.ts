/** The server and the stack that a command is about. */
import { parseServerAddress, SERVER_HINT, SERVER_NAME, stackPath } from '../../cloud/team/address.js';
import { retrying, teamClient, type TeamClient } from '../../cloud/team/client.js';
import { Failure } from '../../core/diagnostic.js';
import { diagnosticsOf } from '../../jobs/diagnostics.js';
import { findLocalStack, type LocalStack } from '../../jobs/source/local-stack.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export interface RemoteStack extends LocalStack {
  readonly client: TeamClient;
  /** Where its routes start. */
  readonly path: string;
  /** Reads one of them, and waits for a server that restarts. */
  get<T>(route: string): Promise<T>;
  post<T>(route: string, body: unknown): Promise<T>;
  /** The command line for one of its runs. */
  command(verb: string, number: number): string;
}

/** About a minute, once the server has answered. */
const TRIES = 40;

function chosenStack({ flags, project }: Context): LocalStack {
  if (flags.server === undefined) return findLocalStack(project, flags.stack);
  const server = parseServerAddress(flags.server);
  if (!server) throw new CommandError('usage', '--server needs the address of a project', SERVER_HINT);
  if (flags.stack && SERVER_NAME.test(flags.stack)) return { server, name: flags.stack, sandbox: undefined };
  throw new CommandError('usage', '--server needs the name of a stack too', 'For example: --stack prod');
}

export async function withRemoteStack(
  context: Context,
  work: (stack: RemoteStack) => Promise<Outcome>,
): Promise<Outcome> {
  try {
    const local = chosenStack(context);
    const client = teamClient(local.server.origin, context.terminal.env);
    const path = stackPath(local.server.project, local.name);
    const server = context.flags.server === undefined ? '' : ` --server ${local.server.text}`;
    let tries: number | undefined;
    return await work({
      ...local,
      client,
      path,
      async get<T>(route: string) {
        const answer = await retrying(() => client.call<T>('GET', path + route), tries);
        tries = TRIES;
        return answer;
      },
      post: (route, body) => client.call('POST', path + route, body),
      command: (verb, number) => `drystone run ${verb} ${number} --stack ${local.name}${server}`,
    });
  } catch (thrown) {
    if (thrown instanceof Failure) return { kind: 'failure', diagnostics: diagnosticsOf(thrown) };
    throw thrown;
  }
}
