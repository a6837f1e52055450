// Real processes of the CLI against each store.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { readState } from '../../src/state/read-state.js';
import type { StateStore } from '../../src/state/store.js';
import { openStore } from '../../src/deploy/storage/open-store.js';
import { codecWith } from '../state/support.js';
import { runCli, spawnCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { azurePlace, googlePlace, postgresPlace, s3Place, type Place } from './stores/places.js';

const localPlace = async (): Promise<Place> => ({ url: '', setting: () => 'state', env: {}, stop() {} });
const RACERS = Array.from({ length: 10 }, (_, n) => `r${n}`);
const LONG = { timeout: 600_000 };

/** Making the folder fails while another racer is at work. The first holds on until the test says go. */
const RACE = `name: shop
resources:
  racers:
    type: local:Command
    forEach: [${RACERS.join(', ')}]
    properties:
      create: [sh, -c, 'mkdir busy && until [ -e go ]; do sleep 0.1; done && sleep 0.2 && echo "$0" >> ran && rmdir busy', '\${each.key}']
`;

const PAUSE = `name: shop
config:
  who: { default: nobody }
resources:
  gate:
    type: local:Command
    properties:
      create: ['true']
      update: [sh, -c, 'touch "$WHO"; while [ "$WHO" = slow ] && [ -e slow ] && [ ! -e go ]; do sleep 0.1; done']
      environment: { WHO: '\${config.who}' }
outputs:
  who: \${config.who}
`;

/** The files that say what exists. A run that has lost the lock may still note in the history how it ended. */
async function filesOf(store: StateStore) {
  const paths = (await store.paths()).filter((path) => /^(journal|snapshots)\//.test(path)).sort();
  return Promise.all(paths.map(async (path) => [path, await store.read(path)]));
}

describe.each([
  ['a folder', localPlace],
  ['S3', s3Place],
  ['Azure Blob Storage', azurePlace],
  ['Cloud Storage', googlePlace],
  ['PostgreSQL', postgresPlace],
])('%s', (_, start) => {
  let place: Place;
  beforeAll(async () => {
    place = await start();
  });
  afterAll(() => place.stop());

  function project(name: string, program: string, setting = place.setting()) {
    const dir = tempFolder({ 'drystone.yaml': program, [`stacks/${name}.yaml`]: `state: ${setting}\n` });
    const env = { ...place.env, DRYSTONE_PASSPHRASE: 'dummy passphrase' };
    const { store } = openStore({ text: setting }, { dir, name, env });
    return { dir, env, store, state: async () => (await readState(store, codecWith(env))).state };
  }

  test('of ten processes that race, one works at a time and no write is lost', LONG, async () => {
    const { dir, env, store, state } = project('race', RACE);
    const up = (key: string) =>
      spawnCli(dir, ['up', '--yes', '--target', `racers[${key}]`, '--lock-timeout', '9m'], { env });
    const racers = RACERS.map(up);
    await Promise.any(racers.map((racer) => racer.waitFor('for the lock on this stack'))).finally(() =>
      writeFiles(dir, { go: '' }),
    );
    const results = await Promise.all(racers.map(({ result }) => result));
    expect(results.filter(({ status }) => status !== 0)).toEqual([]);
    expect(readFileSync(join(dir, 'ran'), 'utf8').trim().split('\n').sort()).toEqual(RACERS);
    expect((await state()).objects.map(({ address }) => address).sort()).toEqual(RACERS.map((key) => `racers[${key}]`));
    expect(await store.list('locks')).toEqual([]);
  });

  test('a holder that was paused until it lost its lock cannot write', LONG, async () => {
    // PostgreSQL takes a password in the address, which must get no further.
    const password = encodeURIComponent(place.env.PGPASSWORD ?? 'no password');
    const { dir, env, store, state } = project('pause', PAUSE, place.setting().replace('@', `:${password}@`));
    expect(await runCli(dir, ['up', '--yes'], { env })).toMatchObject({ status: 0 });
    const slow = spawnCli(dir, ['up', '--yes', '--json', '--config', 'who=slow'], {
      env: { ...env, DRYSTONE_LOCK_LEASE: '1' },
    });
    await vi.waitUntil(() => existsSync(join(dir, 'slow')) || slow.child.exitCode !== null, LONG);
    if (slow.child.exitCode !== null) throw new Error(`It ended too soon: ${JSON.stringify(await slow.result)}`);
    slow.child.kill('SIGSTOP');

    expect(await runCli(dir, ['up', '--yes', '--config', 'who=quick', '--lock-timeout', '5m'], { env })).toMatchObject({
      status: 0,
    });
    const before = await filesOf(store);
    writeFiles(dir, { go: '' });
    slow.child.kill('SIGCONT');
    const woken = await slow.result;
    expect([woken.status, woken.json.diagnostics]).toEqual([
      1,
      expect.arrayContaining([expect.objectContaining({ code: 'lock-lost' })]),
    ]);
    expect(await filesOf(store)).toEqual(before);
    expect((await state()).outputs).toEqual({ who: 'quick' });
    expect(JSON.stringify([readFiles(dir), before, woken]).split(password)).toHaveLength(place.env.PGPASSWORD ? 2 : 1);
  });
});
