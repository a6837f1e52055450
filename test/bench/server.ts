// The team server's four figures. docs/server/operating.md gives the method.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { openStorage } from '../../src/server/storage.js';
import { freePort, startPostgres } from '../support/postgres.js';
import { closedEnvironment, DRYSTONE, operatorToken, startProcess } from '../support/server-process.js';
import { apiClient } from '../support/server.js';
import { median } from './measure.js';
import { engineAlone } from './programs.js';

const { values } = parseArgs({ options: { postgres: { type: 'boolean' }, quick: { type: 'boolean' } } });
const FULL = { stacks: 1000, auditRows: 100_000, samples: 200, clients: 50, resources: 1000, runs: 5, idleSeconds: 30 };
const SIZE = values.quick ? { ...FULL, stacks: 100, samples: 20, clients: 5, runs: 1, idleSeconds: 5 } : FULL;
const PROJECTS = 20;
const CLIENT_RESOURCES = 20;

const dir = mkdtempSync(join(tmpdir(), 'drystone-bench-'));
const data = join(dir, 'data');
const postgres = values.postgres ? await startPostgres() : undefined;
const env = { ...closedEnvironment(dir), DRYSTONE_DATABASE: postgres?.url };
const token = await operatorToken(data, env);
const url = `http://127.0.0.1:${await freePort()}`;
const api = apiClient(url, token);
const serve = (...flags: string[]) =>
  startProcess([DRYSTONE, 'server', '--data', data, '--port', new URL(url).port, ...flags], env, 'is serving');

const results: { figure: string; measured: string; target: string; met: boolean }[] = [];
const report = (figure: string, measured: string, target: string, met: boolean) => {
  console.error(`${figure}: ${measured}`);
  results.push({ figure, measured, target, met });
};

async function millisecondsOf(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function idleMemory(figure: string) {
  await sleep(SIZE.idleSeconds * 1000);
  const megabytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)])) / 1024;
  report(figure, `${megabytes.toFixed(0)} MB`, 'under 150 MB', megabytes < 150);
}

/** Stacks, their tags and their runs come through the API, and the rest of the audit log straight from here. */
async function fill() {
  const git = { repository: 'http://127.0.0.1:9/shop.git', branch: 'main' };
  // No runner may take these runs.
  const quiet = await serve('--no-runner');
  const storage = await openStorage({ data, port: 0, env, database: postgres?.url });
  for (let n = 0; n < PROJECTS; n++) await api('PUT', `/api/projects/p${n}`, {});
  for (let n = 0; n < SIZE.stacks; n++) {
    const stacks = `/api/projects/p${n % PROJECTS}/stacks`;
    await api('POST', stacks, { name: `s${n}` });
    await api('PUT', `${stacks}/s${n}/tags/team`, { value: `t${n % 7}` });
    await api('PUT', `${stacks}/s${n}/deployment`, { git });
    const { number } = await api('POST', `${stacks}/s${n}/runs`, { work: { operation: 'up' } });
    await api('POST', `${stacks}/s${n}/runs/${number}/cancel`, {});
  }
  const rows = Array.from({ length: 1000 }, (_, n) => {
    const [project, stack, actor] = [`p${n % PROJECTS}`, `s${n}`, `person${n % 30}`];
    const row = { actor, action: ['run.done', 'key.use', 'state.lock'][n % 3]!, project, stack, address: '192.0.2.1' };
    const details = JSON.stringify({ operation: 'up', requester: actor, summary: { create: n, update: 2 } });
    return { ...row, time: Date.now(), details, words: [...Object.values(row), details].join(' ') };
  });
  for (let made = 0; made < SIZE.auditRows; made += rows.length)
    await storage.db.insertInto('audit').values(rows).execute();
  await storage.close();
  await quiet.kill();
}

async function lists() {
  const paths = [
    ['/api/projects', '/api/stacks', '/api/stacks?search=s99', '/api/stacks?project=p3', '/api/runs'],
    ['/api/audit', '/api/audit?after=50000', '/api/audit?action=run.*', '/api/audit?actor=person7'],
    ['/api/audit?search=nothing-has-this', '/api/projects/p3/audit', '/api/projects/p3/stacks/s3/audit'],
  ];
  for (const path of paths.flat()) {
    const times: number[] = [];
    for (let n = 0; n < SIZE.samples; n++) times.push(await millisecondsOf(() => api('GET', path)));
    const p95 = times.sort((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1]!;
    report(`${path}, 95th percentile`, `${p95.toFixed(0)} ms`, 'under 100 ms', p95 < 100);
  }
}

/** A first `up` as a whole process. */
function deployer(stack: string, resources: number, onServer: boolean) {
  const cwd = join(dir, stack);
  mkdirSync(join(cwd, 'stacks'), { recursive: true });
  writeFileSync(join(cwd, 'drystone.yaml'), engineAlone(resources).drystone);
  writeFileSync(join(cwd, `stacks/${stack}.yaml`), onServer ? `state: ${url}/bench\n` : '{}\n');
  const how = { cwd, env: { ...closedEnvironment(dir), DRYSTONE_TOKEN: token }, maxBuffer: 2 ** 26 };
  return () => promisify(execFile)(process.execPath, [DRYSTONE, 'up', '--yes'], how);
}
const resourcesIn = async (stack: string) => (await api('GET', `/api/projects/bench/stacks/${stack}/resources`)).total;

async function largeStack() {
  const [local, remote]: [number[], number[]] = [[], []];
  for (let run = 0; run < SIZE.runs; run++) {
    local.push(await millisecondsOf(deployer(`local${run}`, SIZE.resources, false)));
    remote.push(await millisecondsOf(deployer(`large${run}`, SIZE.resources, true)));
  }
  const ratio = median(remote) / median(local);
  const measured = `${ratio.toFixed(2)} times (${median(remote).toFixed(0)} ms and ${median(local).toFixed(0)} ms)`;
  const isMet = ratio <= 1.5 && (await resourcesIn('large0')) === SIZE.resources;
  report(`${SIZE.resources} resources, server and local state`, measured, 'at most 1.5 times', isMet);
}

async function manyClients() {
  const stacks = Array.from({ length: SIZE.clients }, (_, n) => `client${n}`);
  const clients = stacks.map((stack) => deployer(stack, CLIENT_RESOURCES, true));
  let whole = 0;
  const time = await millisecondsOf(() =>
    Promise.all(
      clients.map(async (deploy, n) => {
        const isDone = await deploy().catch(({ stderr }) => console.error(stderr));
        if (isDone && (await resourcesIn(stacks[n]!)) === CLIENT_RESOURCES) whole++;
      }),
    ),
  );
  const measured = `${whole} done in ${(time / 1000).toFixed(1)} s`;
  report(`${SIZE.clients} clients deploying at once`, measured, 'all done', whole === SIZE.clients);
}

await fill();
const server = await serve();
try {
  await idleMemory('Idle server');
  await lists();
  await api('PUT', '/api/projects/bench', {});
  await largeStack();
  await manyClients();
  await idleMemory('Idle server, after all this');
} finally {
  await server.kill();
  await postgres?.stop();
  rmSync(dir, { recursive: true, force: true });
}
const machine = `${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[1]!.toFixed(1)}, Node ${process.version}`;
console.log(`${postgres ? 'PostgreSQL' : 'SQLite'}, ${SIZE.stacks} stacks, ${SIZE.auditRows} audit rows; ${machine}`);
console.table(results);
process.exitCode = results.every(({ met }) => met) ? 0 : 1;
