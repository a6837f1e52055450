import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeFiles } from '../support/folder.js';
import { actionsOf, failure, fakeProject, thing } from '../support/project.js';
import { postgresPlace, s3Place, storeAt, type Place } from './stores/places.js';

let s3: Place;
let postgres: Place;
beforeAll(async () => void ([s3, postgres] = await Promise.all([s3Place(), postgresPlace()])));
afterAll(() => Promise.all([s3.stop(), postgres.stop()]));

const SECRET = thing('a', `value: "\${$secret('hunter2-hunter2')}"`);
const envWith = (more = {}) => ({ ...process.env, ...s3.env, ...postgres.env, ...more });
const stackFileIn = (dir: string) => readFileSync(join(dir, 'stacks/dev.yaml'), 'utf8');

async function textsAt(setting: string) {
  const store = storeAt(setting, 'dev', envWith());
  return Promise.all((await store.paths()).map((path) => store.read(path)));
}

test('a stack with a passphrase goes from a folder to S3, to PostgreSQL and back', async () => {
  const env = envWith({ DRYSTONE_PASSPHRASE: 'a long dummy passphrase' });
  const { cloud, dir, stack, deploy, stateFiles } = await fakeProject({ env, stackFile: 'secrets: passphrase\n' });
  const resources = [SECRET];
  await deploy(resources);

  for (const [index, place] of [s3.setting(), postgres.setting(), '.drystone/'].entries()) {
    const before = stackFileIn(dir);
    expect(await stack.state.migrate(place)).toMatchObject({ to: place, resources: resources.length });
    const after = stackFileIn(dir);
    writeFiles(dir, { 'stacks/dev.yaml': before });
    expect((await failure(stack.up())).message).toContain(`has moved to ${place}`);
    writeFiles(dir, { 'stacks/dev.yaml': after });
    resources.push(thing(`added${index}`));
    expect(actionsOf(await deploy(resources))).toEqual([`create added${index}`]);
  }

  expect(await stack.state.show('a', { showSecrets: true })).toMatchObject([{ inputs: { value: 'hunter2-hunter2' } }]);
  expect((await stack.history()).filter(({ operation }) => operation === 'state migrate')).toHaveLength(3);
  const stored = JSON.stringify([stateFiles(), await textsAt(s3.setting()), await textsAt(postgres.setting())]);
  expect([stored.includes('$secret'), stored.includes('hunter2')]).toEqual([true, false]);
  await stack.destroy();
  expect(cloud.objects.size).toBe(0);
});

test('a secret under the key file keeps a stack out of a shared place, until it is rotated', async () => {
  const { dir, stack, open, deploy } = await fakeProject({ env: envWith() });
  await deploy([SECRET]);
  const before = stackFileIn(dir);
  const places = [s3, postgres].map((place) => place.setting().replace('/shop', '/key-file'));
  for (const place of places) {
    expect((await failure(stack.state.migrate(place))).diagnostics).toMatchObject([
      { hint: expect.stringContaining('secrets rotate') },
    ]);
    expect([stackFileIn(dir), await textsAt(place)]).toEqual([before, []]);
  }

  const phrase = 'a long dummy passphrase';
  await (await open({ env: envWith({ DRYSTONE_NEW_PASSPHRASE: phrase }) })).secrets.rotate({ to: 'passphrase' });
  const shared = await open({ env: envWith({ DRYSTONE_PASSPHRASE: phrase }) });
  await shared.state.migrate(places[0]!);
  expect((await shared.preview()).summary).toMatchObject({ unchanged: 1, create: 0 });
});
