import { once } from 'node:events';
import { resolve } from 'node:path';
import { adminToken, startServer, type ServerOptions } from '../../server/index.js';
import type { Context } from '../context.js';
import { CommandError } from '../command-error.js';
import { EXIT, valueOutcome, type Outcome } from '../outcome.js';

const DEFAULT_PORT = '7700';

function serverOptions({ flags, terminal }: Context): ServerOptions {
  const { data, port = DEFAULT_PORT, host, url, database, allowNetwork, runner } = flags;
  if (!data) throw new CommandError('usage', 'the server needs a folder for its data', 'For example: --data ./server');
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) {
    throw new CommandError('usage', '--port needs a number up to 65535', `For example: --port ${DEFAULT_PORT}`);
  }
  return { data: resolve(data), port: Number(port), host, url, database, allowNetwork, runner, env: terminal.env };
}

async function serve(context: Context): Promise<Outcome> {
  const { stdout, stderr, signal } = context.terminal;
  const say = (text: string): void => stdout.write(`${text}\n`);
  const running = await startServer({ ...serverOptions(context), log: (line) => stderr.write(line), say });
  say(`Drystone is serving ${running.server.url}`);
  if (!signal.aborted) await once(signal, 'abort');
  await running.close();
  return { kind: 'value', data: null, text: () => '', streamed: { status: EXIT.done } };
}

export async function server(context: Context): Promise<Outcome> {
  if (context.args[0] !== 'token') return serve(context);
  const token = await adminToken(serverOptions(context));
  return valueOutcome({ token }, `${token}\n`);
}
