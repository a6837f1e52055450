import { expect, test } from 'vitest';
import { failureOf, openAws, operationOf } from './open-aws.js';

const TYPE = 'secretsmanager:Secret';
const key = { name: 'shop/key', value: 'planted-value' };

test('keeps the value secret in records and lookups', async () => {
  const { harness } = await openAws();
  const created = await harness.create(TYPE, key);
  const { signal } = new AbortController();
  const inputs = { name: key.name, versionStage: 'AWSCURRENT' };
  const seen = [
    created.marked,
    (await harness.read(created))?.marked,
    (await harness.import(TYPE, created.outputs.arn))?.marked,
    await harness.connection.lookup({ type: TYPE, inputs: { name: key.name }, signal }),
    await harness.connection.lookup({ type: 'secretsmanager:SecretValue', inputs, signal }),
  ];
  for (const each of seen) expect(JSON.stringify(each)).toContain('"value":"[secret]"');
  expect(JSON.stringify(seen)).not.toContain(key.value);
});

test('adds a version only when the value changes', async () => {
  const { harness } = await openAws();
  const changed = await harness.update(await harness.create(TYPE, key), { ...key, value: 'second' });
  await harness.update(changed, { ...key, value: 'second', description: 'Now described' });
  const valueAt = async (versionStage?: string) =>
    (await harness.lookup('secretsmanager:SecretValue', { name: key.name, versionStage })).value;
  expect([await valueAt(), await valueAt('AWSPREVIOUS')]).toEqual(['second', key.value]);
  expect(await failureOf(valueAt('AWSPENDING'))).toMatchObject({ code: 'not-found' });
});

test('without a value, leaves the value to others and counts as holding data', async () => {
  const { harness, secrets } = await openAws();
  const created = await harness.create(TYPE, { name: key.name });
  await secrets.putSecretValue({ SecretId: key.name, SecretString: 'theirs' });
  expect((await harness.read(created))?.inputs).toEqual(created.inputs);
  expect(harness.requests.map(operationOf)).not.toContain('GetSecretValue');
  expect((await harness.plan(TYPE, { name: key.name })).holdsData).toBe(true);
  expect((await harness.plan(TYPE, key)).holdsData).toBe(false);
});

test('can be restored after a delete, and explains the name that this holds', async () => {
  const { harness, secrets } = await openAws();
  await harness.delete(await harness.create(TYPE, key));
  expect((await secrets.describeSecret({ SecretId: key.name })).DeletedDate).toBeDefined();
  expect(await failureOf(harness.create(TYPE, key))).toMatchObject({
    code: 'already-exists',
    message: expect.stringContaining('held by a deleted secret'),
    hint: expect.stringContaining('The sandbox lets those days pass'),
  });
  expect((await harness.create(TYPE, key)).id).toBe(key.name);
});

test('restores its own secret that someone deleted by hand', async () => {
  const { harness, secrets } = await openAws();
  const created = await harness.create(TYPE, key);
  await secrets.deleteSecret({ SecretId: key.name });
  expect(await harness.read(created)).toBeUndefined();
  const restored = await harness.create(TYPE, { ...key, value: 'second' }, { mark: created.mark });
  expect(restored.outputs).toEqual(created.outputs);
  expect((await secrets.getSecretValue({ SecretId: key.name })).SecretString).toBe('second');
});

test('leaves alone a later secret of the same name', async () => {
  const { harness } = await openAws();
  const ours = await harness.create(TYPE, { ...key, recoveryDays: 0 });
  await harness.delete(ours);
  const theirs = await harness.create(TYPE, key);
  expect(await harness.read(ours)).toBeUndefined();
  await harness.delete(ours);
  expect(await harness.read(theirs)).toBeDefined();
});

test('knows a secret whose create was cut short by its mark', async () => {
  const { harness } = await openAws();
  const made = await harness.create(TYPE, { ...key, recoveryDays: 0 });
  const ours = { ...made, marked: { ...made.marked, outputs: {} } };
  expect((await harness.update(ours, made.inputs)).outputs).toEqual(made.outputs);
  expect((await harness.read(ours))?.outputs).toEqual(made.outputs);
  await harness.delete(ours);
  const theirs = await harness.create(TYPE, { ...key, value: 'theirs' });
  expect(await harness.read(ours)).toBeUndefined();
  expect(await failureOf(harness.update(ours, key))).toMatchObject({ code: 'not-found' });
  await harness.delete(ours);
  expect((await harness.read(theirs))?.inputs.value).toBe('theirs');
});
