import { expect, test } from 'vitest';
import { actionsOf, codesOf, failure } from '../../support/project.js';
import { awsProject, resource } from './aws-project.js';
import { openAws } from './open-aws.js';

const logs = { name: 'logs', prefix: 'logs/', expireAfterDays: 365 };
const versions = { name: 'versions', deleteOldVersionsAfterDays: 30, keepOldVersions: 3 };
const bucket = (lifecycleRules: object[], options = {}) => ({
  files: resource('s3:Bucket', { name: 'files', lifecycleRules }, options),
});
const orders = { name: 'orders', partitionKey: { name: 'id' } };

async function lossesOf(type: string, before: Record<string, unknown>, after: Record<string, unknown>) {
  const { harness } = await openAws();
  const planned = await harness.plan(type, after, await harness.create(type, before));
  expect(planned.action).toBe('update');
  return (planned.destroysData ?? []).map(({ path, reason }) => `${path.at(-1)} ${reason}`);
}

const ruleLosses = (before: object[], after: object[]) =>
  lossesOf('s3:Bucket', { name: 'files', lifecycleRules: before }, { name: 'files', lifecycleRules: after });

test.each<[before: object[], after: object, loss: string]>([
  [[], logs, 'expireAfterDays is set to 365 days, so older objects are deleted'],
  [[], versions, 'deleteOldVersionsAfterDays is set to 30 days, so older versions are deleted'],
  [[logs], { ...logs, expireAfterDays: 1 }, 'expireAfterDays is cut from 365 days to 1, so older objects are deleted'],
  [[logs], { ...logs, prefix: 'log' }, 'prefix widens the rule, so more objects are deleted'],
  [[logs], { ...logs, prefix: 'data/' }, 'prefix widens the rule, so more objects are deleted'],
  [[{ ...logs, tags: { a: 'b' } }], { ...logs, tags: { a: 'c' } }, 'tags widens the rule, so more objects are deleted'],
  [[{ ...logs, largerThanBytes: 9 }], logs, 'largerThanBytes widens the rule, so more objects are deleted'],
  [[{ ...logs, smallerThanBytes: 9 }], logs, 'smallerThanBytes widens the rule, so more objects are deleted'],
  [[{ ...logs, enabled: false }], logs, 'enabled is switched on, so expired objects are deleted'],
  [[versions], { ...versions, keepOldVersions: 1 }, 'keepOldVersions is cut from 3 to 1, so more versions are deleted'],
])('from %j to %j: %s', async (before, after, loss) => {
  expect(await ruleLosses(before, [after])).toEqual([loss]);
});

test.each<[string, object[]]>([
  ['removing a rule', [versions]],
  ['renaming and reordering', [versions, { ...logs, name: 'old-logs' }]],
  [
    'lengthening',
    [
      { ...logs, expireAfterDays: 400 },
      { ...versions, keepOldVersions: 4 },
    ],
  ],
  ['narrowing', [{ ...logs, prefix: 'logs/a', tags: { a: 'b' }, largerThanBytes: 0, smallerThanBytes: 9 }]],
  ['pausing', [{ ...logs, expireAfterDays: 1, enabled: false }]],
  ['a rule that another covers', [logs, { name: 'web', prefix: 'logs/web/', expireAfterDays: 400 }]],
  ['a rule that only tidies', [{ name: 'tidy', abortUploadsAfterDays: 7, removeDeleteMarkers: true }]],
])('%s is no loss', async (_title, after) => {
  expect(await ruleLosses([logs, versions], after)).toEqual([]);
});

test('suspending versioning is a loss only where objects expire', async () => {
  const suspend = (lifecycleRules: object[]) =>
    lossesOf('s3:Bucket', { name: 'files', lifecycleRules, versioning: true }, { name: 'files', lifecycleRules });
  expect(await suspend([logs])).toEqual(['versioning is switched off, so objects that expire are deleted for good']);
  expect(await suspend([versions])).toEqual([]);
});

test.each<[before: object, after: object, losses: unknown[]]>([
  [{}, { timeToLiveAttribute: 'at' }, [expect.stringContaining('timeToLiveAttribute is set to "at"')]],
  [{ timeToLiveAttribute: 'to' }, { timeToLiveAttribute: 'at' }, [expect.stringContaining('is set to "at"')]],
  [{ pointInTimeRecovery: true }, {}, ['pointInTimeRecovery is switched off, so its backups are deleted']],
  [{ timeToLiveAttribute: 'at' }, { pointInTimeRecovery: true }, []],
  [{ timeToLiveAttribute: 'at' }, { timeToLiveAttribute: 'at', tags: { a: 'b' } }, []],
])('a table from %j to %j', async (before, after, losses) => {
  expect(await lossesOf('dynamodb:Table', { ...orders, ...before }, { ...orders, ...after })).toEqual(losses);
});

test('a shorter expiry needs allowDataLoss, and is refused on a protected bucket', async () => {
  const { up } = await awsProject();
  await up(bucket([logs]));
  const cut = (expireAfterDays: number) => [{ ...logs, expireAfterDays }];
  expect(codesOf(await failure(up(bucket(cut(30)))))).toEqual(['data-loss']);
  expect((await up(bucket(cut(30)), { allowDataLoss: true })).changes).toMatchObject([{ dataLoss: true }]);

  expect(actionsOf(await up(bucket(cut(60), { protect: true })))).toEqual(['update files']);
  const { diagnostics } = await failure(up(bucket(cut(1), { protect: true }), { allowDataLoss: true }));
  const message = expect.stringContaining('lifecycleRules[0].expireAfterDays is cut from 60 days to 1');
  expect(diagnostics).toMatchObject([{ code: 'protected', message }]);
});

test('ignoreChanges follows a rule by its name, when it is edited and another is added above it', async () => {
  const { up, prod } = await awsProject();
  const options = { ignoreChanges: ['lifecycleRules[*].expireAfterDays'] };
  await up(bucket([logs], options));
  const added = { name: 'scratch', prefix: 'logs/', expireAfterDays: 400 };
  await up(bucket([added, { ...logs, prefix: 'logs/web/', expireAfterDays: 1 }], options));
  expect(await prod.evaluate('files.lifecycleRules')).toMatchObject([added, { ...logs, prefix: 'logs/web/' }]);
});

test('ignoreChanges follows an index by its name', async () => {
  const { up, prod } = await awsProject();
  const index = (name: string, readCapacity: number, writeCapacity: number) => ({
    name,
    partitionKey: { name: 'status' },
    readCapacity,
    writeCapacity,
  });
  const table = (...globalIndexes: object[]) => ({
    orders: resource(
      'dynamodb:Table',
      { ...orders, billingMode: 'provisioned', readCapacity: 1, writeCapacity: 1, globalIndexes },
      { ignoreChanges: ['globalIndexes[*].readCapacity'] },
    ),
  });
  await up(table(index('old', 50, 1)));
  await up(table(index('new', 2, 1), index('old', 1, 3)));
  expect(await prod.evaluate('orders.globalIndexes')).toMatchObject([index('new', 2, 1), index('old', 50, 3)]);
});

test('ignoreChanges follows a CORS rule by its origins', async () => {
  const { up, prod } = await awsProject();
  const program = (...cors: object[]) => ({
    files: resource('s3:Bucket', { cors }, { ignoreChanges: ['cors[*].allowedMethods'] }),
  });
  const own = { allowedOrigins: ['https://example.com'], allowedMethods: ['PUT'] };
  const anyone = { allowedOrigins: ['*'], allowedMethods: ['GET'] };
  await up(program(own));
  await up(program(anyone, { ...own, allowedMethods: ['HEAD'] }));
  expect(await prod.evaluate('files.cors')).toMatchObject([anyone, own]);
});
