// Changes that keep an object and make the service delete data in it, and changes that would be lost themselves.
import { expect, test } from 'vitest';
import { awsOnMoto, resource } from '../support/aws-on-moto.js';
import { writeFiles } from '../support/folder.js';
import { actionsOf, codesOf } from '../support/project.js';

const aws = awsOnMoto();
const lossesIn = async (project: ReturnType<typeof aws.project>) =>
  (await project.preview()).changes.flatMap(({ address, dataLoss }) => (dataLoss ? address : [])).sort();

test('a retention that is set or cut needs the flag, and one that is lengthened or removed does not', async () => {
  const resources = (days: number | undefined, seconds: number | undefined, enabled: boolean, options?: object) => ({
    logs: resource('aws_cloudwatch_log_group', { name: 'app', retention_in_days: days }, options),
    stream: resource('aws_kinesis_stream', {
      name: 'clicks',
      shard_count: 1,
      retention_period: seconds && seconds / 3600,
    }),
    table: resource('aws_dynamodb_table', {
      name: 'carts',
      billing_mode: 'PAY_PER_REQUEST',
      hash_key: 'id',
      attribute: [{ name: 'id', type: 'S' }],
      ttl: enabled ? { enabled, attribute_name: 'until' } : undefined,
    }),
  });
  const project = aws.project(resources(30, 172_800, false));
  await project.up();
  expect(await lossesIn(project.write(resources(7, undefined, true)))).toEqual(['logs', 'stream', 'table']);
  expect(codesOf(await project.refusal())).toEqual(['data-loss', 'data-loss', 'data-loss']);
  expect(await lossesIn(project.write(resources(90, 259_200, false)))).toEqual([]);

  expect(actionsOf(await project.write(resources(undefined, 172_800, false)).up())).toEqual(['update logs']);
  project.write(resources(365, 172_800, false, { protect: true }));
  expect(codesOf(await project.refusal({ allowDataLoss: true }))).toEqual(['protected']);
  await project.write(resources(365, 172_800, false)).up({ allowDataLoss: ['logs'] });
});

test('switching point-in-time recovery off needs the flag, and is refused under protect', async () => {
  const keys = { name: 'carts', billing_mode: 'PAY_PER_REQUEST', hash_key: 'id', attribute: { name: 'id', type: 'S' } };
  const resources = (enabled: boolean, options?: object) => ({
    table: resource('aws_dynamodb_table', { ...keys, point_in_time_recovery: { enabled } }, options),
  });
  const project = aws.project(resources(true));
  await project.up();
  project.write(resources(false, { protect: true }));
  expect(codesOf(await project.refusal({ allowDataLoss: true }))).toEqual(['protected']);
  expect(codesOf(await project.write(resources(false)).refusal())).toEqual(['data-loss']);
  await project.up({ allowDataLoss: ['table'] });
  expect(await lossesIn(project.write(resources(true)))).toEqual([]);
});

const files = (options?: object) => resource('aws_s3_bucket', { bucket: 'files' }, options);
const rules = (days: number, prefix: string, bucket = '${files.id}') =>
  resource('aws_s3_bucket_lifecycle_configuration', {
    bucket,
    rule: [{ id: 'tidy', status: 'Enabled', filter: { prefix }, expiration: { days } }],
  });

test(
  'lifecycle rules need no flag with a new bucket, and need it once they are widened',
  { timeout: 300_000 },
  async () => {
    const project = aws.project({ files: files(), rules: rules(30, 'logs/', 'files') });
    expect(await lossesIn(project)).toEqual([]);
    await project.write({ files: files(), rules: rules(30, 'logs/') }).up();
    const losses = (next: object) => lossesIn(project.write({ files: files(), rules: next }));
    expect(await losses(rules(60, 'logs/old/'))).toEqual([]);
    expect(await losses(rules(7, 'logs/'))).toEqual(['rules']);
    expect(await losses(rules(30, ''))).toEqual(['rules']);
    project.write({ files: files({ protect: true }), rules: rules(7, 'logs/') });
    expect((await project.refusal({ allowDataLoss: true })).message).toContain(
      'files is protected, and rules would delete data',
    );
  },
);

test('new lifecycle rules for a bucket that exists need the flag, whether or not it is in the stack', async () => {
  const project = aws.project({ files: files() });
  await project.up();
  await aws.http('s3', 'PUT', '/theirs');
  project.write({ files: files(), rules: rules(30, ''), other: rules(30, '', 'theirs') });
  expect(codesOf(await project.refusal())).toEqual(['data-loss', 'data-loss']);
});

test('a repository policy, which is replaced to change it, needs the flag only to keep fewer images', async () => {
  const resources = (countNumber: number) => {
    const selection = { countNumber, countType: 'imageCountMoreThan', tagStatus: 'any' };
    const policy = JSON.stringify({ rules: [{ action: { type: 'expire' }, rulePriority: 1, selection }] });
    return {
      images: resource('aws_ecr_repository', { name: 'images' }),
      tidy: resource('aws_ecr_lifecycle_policy', { repository: '${images.name}', policy }),
    };
  };
  const project = aws.project(resources(10));
  await project.up();
  expect(actionsOf(await project.write(resources(20)).up())).toEqual(['replace tidy']);
  expect(codesOf(await project.write(resources(5)).refusal())).toEqual(['data-loss']);
  await project.up({ allowDataLoss: ['tidy'] });
  expect(await lossesIn(project.write({ images: resources(5).images }))).toEqual([]);
});

test('a file whose changes would not be deployed gets a warning', async () => {
  const page = (more?: object) => ({
    page: resource('aws_s3_object', { bucket: 'files', key: 'a', source: 'a.txt', ...more }),
  });
  const project = aws.project(page());
  writeFiles(project.dir, { 'a.txt': 'one' });
  expect((await project.preview()).diagnostics).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('source_hash is left out') },
  ]);
  expect((await project.write(page({ source_hash: 'one' })).preview()).diagnostics).toEqual([]);
});
