import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import {
  adminToken,
  backUp,
  restoreBackup,
  rotateMasterKey,
  startServer,
  type ServerOptions,
} from '../../server/index.js';
import type { Context } from '../context.js';
import { CommandError } from '../command-error.js';
import { EXIT, proseOutcome, valueOutcome, type Outcome } from '../outcome.js';

const DEFAULT_PORT = '7700';
const STOPPED: Outcome = { kind: 'value', data: null, text: () => '', streamed: { status: EXIT.done } };

function serverOptions({ flags, terminal }: Context): ServerOptions {
  const {
    data,
    port = DEFAULT_PORT,
    host,
    url,
    tlsCert,
    tlsKey,
    trustProxy,
    publicMetrics,
    allowNetwork,
    runner,
  } = flags;
  const { env } = terminal;
  if (!data) throw new CommandError('usage', 'the server needs a folder for its data', 'For example: --data ./server');
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) {
    throw new CommandError('usage', '--port needs a number up to 65535', `For example: --port ${DEFAULT_PORT}`);
  }
  const database = flags.database ?? (env.DRYSTONE_DATABASE || undefined);
  const network = { port: Number(port), host, url, tlsCert, tlsKey, trustProxy, publicMetrics, allowNetwork };
  return { ...network, data: resolve(data), database, runner, env };
}

async function demo(context: Context): Promise<Outcome> {
  const { flags, terminal } = context;
  const { stdout, signal } = terminal;
  const given = serverOptions({ ...context, flags: { port: '0', ...flags, data: flags.data || tmpdir() } });
  const { runDemo } = await import('../../demo/run-demo.js');
  const options = { ...given, data: flags.data ? given.data : undefined, database: flags.database };
  await runDemo(options, (text) => stdout.write(`${text}\n`), signal);
  return STOPPED;
}

export async function server(context: Context): Promise<Outcome> {
  if (context.flags.demo) return demo(context);
  const { stdout, stderr, signal } = context.terminal;
  const say = (text: string): void => stdout.write(`${text}\n`);
  const running = await startServer({ ...serverOptions(context), log: (line) => stderr.write(line), say });
  say(`Drystone is serving ${running.server.url}`);
  if (!signal.aborted) await once(signal, 'abort');
  await running.close();
  return STOPPED;
}

export async function token(context: Context): Promise<Outcome> {
  const made = await adminToken(serverOptions(context));
  return valueOutcome({ token: made }, `${made}\n`);
}

const prose = (data: object, ...lines: string[]): Outcome => proseOutcome(data, `${lines.join('\n')}\n`);

export async function backup(context: Context): Promise<Outcome> {
  const options = serverOptions(context);
  const made = await backUp(options, resolve(context.args[0] ?? ''));
  const key = options.env.DRYSTONE_MASTER_KEY ? 'DRYSTONE_MASTER_KEY' : join(options.data, 'master.key');
  return prose(
    made,
    `Wrote ${made.rows} rows to ${made.file}.`,
    `The master key is not in the backup, and a restore needs it. Keep a copy of ${key} in another place.`,
  );
}

export async function restore(context: Context): Promise<Outcome> {
  const restored = await restoreBackup(serverOptions(context), resolve(context.args[0] ?? ''));
  const { created, endedRuns, pausedSchedules } = restored;
  return prose(
    restored,
    `Restored the backup of ${created}.`,
    `Runs that were under way, and have been ended: ${endedRuns.join(', ') || 'none'}.`,
    `Schedules that deploy or destroy, and have been paused: ${pausedSchedules.join(', ') || 'none'}.`,
    'What was deployed after that time is not in the state, so read the next plan of each stack with care.',
    'Tokens, roles and passwords are as they were then. Revoke again what was revoked later.',
  );
}

export async function rotateKey(context: Context): Promise<Outcome> {
  const rotated = await rotateMasterKey(serverOptions(context));
  const { file, oldFile } = rotated;
  return prose(
    rotated,
    file
      ? `The new master key is in ${file}. Keep a copy in another place, and give it to every server of this database.`
      : 'The database now needs the key in DRYSTONE_NEW_MASTER_KEY. Make it the master key of every server.',
    `Earlier backups need the old key${oldFile ? `, which is in ${oldFile}` : ''}. Make a new backup now.`,
  );
}
