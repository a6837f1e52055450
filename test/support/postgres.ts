import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { condaEnvironment } from './conda.js';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts PostgreSQL on a free loopback port, where it asks everyone for a password. Call `stop` when done. */
export async function startPostgres() {
  const bin = join(await condaEnvironment(), 'bin');
  const [user, password] = ['admin', 'dummy/p@ss#word'];
  const dir = mkdtempSync(join(tmpdir(), 'drystone-postgres-'));
  // PostgreSQL refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  const owner = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  writeFileSync(join(dir, 'password'), password);
  if (owner) for (const path of [dir, join(dir, 'password')]) chownSync(path, owner.uid, owner.gid);
  const options = { ...owner, cwd: dir };
  const setUp = [
    '-D',
    'data',
    '-U',
    user,
    '--pwfile',
    'password',
    '--auth',
    'scram-sha-256',
    '--no-locale',
    '--no-sync',
  ];
  await promisify(execFile)(join(bin, 'initdb'), setUp, options);

  const port = await freePort();
  const settings = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-c', 'fsync=off'];
  const child = spawn(join(bin, 'postgres'), settings, options);
  const quit = () => child.kill('SIGQUIT');
  process.once('exit', quit);
  await new Promise<void>((resolve, reject) => {
    let printed = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      printed = (printed + text).slice(-4000);
      if (printed.includes('ready to accept connections')) resolve();
    });
    child.once('error', reject).once('close', () => reject(new Error(`postgres ended:\n${printed}`)));
  });

  async function query(sql: string, database = 'postgres') {
    const client = new pg.Client({ host: '127.0.0.1', port, user, password, database, ssl: false });
    await client.connect();
    try {
      return (await client.query(sql)).rows;
    } finally {
      await client.end();
    }
  }

  async function stop() {
    process.off('exit', quit);
    if (child.exitCode === null && child.signalCode === null && quit()) await once(child, 'exit');
    rmSync(dir, { recursive: true, force: true });
  }
  const url = `postgres://${user}:${encodeURIComponent(password)}@127.0.0.1:${port}/postgres`;
  return { port, user, password, url, query, stop };
}
