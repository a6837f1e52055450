import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientWithToken, retrying, ServerError, serverOrigin, teamClient } from '../../cloud/team/client.js';
import { removeLogin, savedServers, savedToken, saveLogin } from '../../cloud/team/logins.js';
import { Failure, messageOf } from '../../core/diagnostic.js';
import type { Me } from '../../server/people/schemas.js';
import { escapeLine } from '../../ui/escape.js';
import { CommandError, interruptedError } from '../command-error.js';
import type { Context } from '../context.js';
import { proseOutcome, type Outcome } from '../outcome.js';
import { readPiped } from '../read-piped.js';
import type { Terminal } from '../terminal.js';

const POLL_MS = 1000;

/** People leave out the scheme, as they do in a browser. */
const originOf = (url: string): string => serverOrigin(url.includes('://') ? url : `https://${url}`);

/** The server that was named, or else the only one with a saved login. */
function chosenServer({ args: [url], terminal }: Context, command: string): string {
  if (url !== undefined) return originOf(url);
  const [first, ...others] = savedServers(terminal.env);
  if (first === undefined) {
    const hint = 'To sign in, run: drystone login URL\nTo check DRYSTONE_TOKEN, run: drystone whoami URL';
    throw new CommandError('no-credentials', 'you are not signed in to any server', hint);
  }
  if (others.length === 0) return first;
  const hint = [first, ...others].map((origin) => `drystone ${command} ${origin}`).join('\n');
  throw new CommandError('usage', 'you are signed in to several servers, so name one', hint);
}

async function readToken({ stdin, signal }: Terminal): Promise<string> {
  const typed = stdin.isTerminal
    ? await stdin.ask('Token (typing is hidden): ', { hidden: true })
    : await readPiped(stdin);
  if (signal.aborted) throw interruptedError();
  if (typed?.trim()) return typed.trim();
  throw new CommandError('usage', 'no token was given', 'Paste it at the prompt, or send it on standard input.');
}

async function confirmInBrowser(origin: string, { env, stderr, signal }: Terminal): Promise<string> {
  const { call } = clientWithToken(origin, undefined, env);
  const client = /[A-Za-z0-9][\w.-]{0,99}/.exec(hostname())?.[0] ?? 'computer';
  const { url, code, secret } = await call<{ url: string; code: string; secret: string }>('POST', '/api/logins', {
    client,
  });
  stderr.write(`Open this page in a browser:\n  ${escapeLine(url)}\n`);
  stderr.write(`Confirm there if it shows the code ${escapeLine(code)}. Waiting for up to ten minutes.\n`);
  for (;;) {
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
    if (signal.aborted) throw interruptedError();
    const { token } = await retrying(() => call<{ token?: string }>('POST', '/api/logins/collect', { secret }));
    if (token) return token;
  }
}

export async function login({ args: [url = ''], flags, terminal }: Context): Promise<Outcome> {
  const { env } = terminal;
  const origin = originOf(url);
  const token = await (flags.withToken ? readToken(terminal) : confirmInBrowser(origin, terminal));
  const me = await retrying(() => clientWithToken(origin, token, env).call<Me>('GET', '/api/me'));
  saveLogin(env, origin, token);
  const note = env.DRYSTONE_TOKEN ? 'DRYSTONE_TOKEN is set. Commands use that token until you unset it.\n' : '';
  const text = escapeLine(`Signed in to ${origin} as ${me.name}, until ${me.expires.slice(0, 10)}.`);
  return proseOutcome({ server: origin, ...me }, `${text}\n${note}`);
}

export async function logout(context: Context): Promise<Outcome> {
  const { env } = context.terminal;
  const origin = chosenServer(context, 'logout');
  if (!savedServers(env).includes(origin)) {
    return proseOutcome({ server: origin }, `You were not signed in to ${origin}.\n`);
  }
  let note = '';
  try {
    await clientWithToken(origin, savedToken(env, origin), env).call('POST', '/api/sign-out');
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    const hasEnded = thrown instanceof ServerError && thrown.status === 401;
    if (!hasEnded) note = `The token was not revoked: ${escapeLine(messageOf(thrown))}. Revoke it in the console.\n`;
  }
  removeLogin(env, origin);
  return proseOutcome({ server: origin }, `Signed out of ${origin}.\n${note}`);
}

function describeGrant({ role, project, stack, team }: Me['grants'][number]): string {
  const where = project === undefined ? 'the whole server' : [project, stack].filter(Boolean).join('/');
  return `  ${role} on ${where}${team ? `, through the team ${team}` : ''}`;
}

export async function whoami(context: Context): Promise<Outcome> {
  const { env } = context.terminal;
  const origin = chosenServer(context, 'whoami');
  const me = await teamClient(origin, env).call<Me>('GET', '/api/me');
  const source = env.DRYSTONE_TOKEN ? 'The token in DRYSTONE_TOKEN' : 'The login';
  const lines = [
    `You are ${me.name} on ${origin}.`,
    `${source} lasts until ${me.expires.slice(0, 10)}${me.project ? `, and is for the project ${me.project} only` : ''}.`,
    ...(me.grants.length > 0 ? ['Roles:', ...me.grants.map(describeGrant)] : []),
    ...(me.grants.length === 0 && me.kind !== 'runner' ? ['You have no role yet. Ask an administrator for one.'] : []),
  ];
  return proseOutcome({ server: origin, ...me }, lines.map((line) => `${escapeLine(line)}\n`).join(''));
}
