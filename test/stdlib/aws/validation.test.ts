import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { formatPath } from '../../../src/core/path.js';
import type { Declaration, Declarations } from '../../../src/plugin/index.js';
import { openProvider, UNKNOWN, type Inputs, type ProviderHarness } from '../../../src/testing/index.js';
import aws from '../../../stdlib/providers/aws/index.js';

let harness: ProviderHarness;
beforeAll(async () => {
  harness = await openProvider(aws, { name: 'aws' });
  harness.requests.length = 0;
});
afterAll(() => harness.close());

const index = { name: 'by-a', partitionKey: { name: 'a' } };
const rule = (fields: Inputs) => ({ lifecycleRules: [{ name: 'r', ...fields }] });
const move = (afterDays: number, storageClass: string) => ({ afterDays, storageClass });
const statement = { Effect: 'Deny', Principal: '*', Action: 's3:*', Resource: 'arn:aws:s3:::reports' };
const policy = (fields: Inputs) => ({ policy: { Statement: [{ ...statement, ...fields }] } });
const tags = (count: number) => ({ tags: Object.fromEntries(Array.from({ length: count }, (_, n) => [`t${n}`, ''])) });
const nested = (depth: number): unknown => (depth === 0 ? 1 : [nested(depth - 1)]);

type Rule = [mistake: Inputs, path: string, words: string];
const RULES: [type: string, valid: Inputs, rules: Rule[]][] = [
  [
    'dynamodb:Table',
    { partitionKey: { name: 'id' } },
    [
      [{ name: 'a!' }, 'name', '3 to 255'],
      [{ sortKey: { name: 'id' } }, 'sortKey.name', 'both the partition key and the sort key'],
      [
        { globalIndexes: [{ ...index, partitionKey: { name: 'id', type: 'number' } }] },
        'globalIndexes[0].partitionKey',
        'string in another key',
      ],
      [{ globalIndexes: [index, index] }, 'globalIndexes[1].name', 'two indexes'],
      [{ globalIndexes: [{ ...index, projection: 'include' }] }, 'globalIndexes[0].projection', 'which attributes'],
      [{ globalIndexes: [{ ...index, include: ['b'] }] }, 'globalIndexes[0].include', 'projection: include'],
      [{ globalIndexes: [{ ...index, readCapacity: 1 }] }, 'globalIndexes[0].readCapacity', 'on-demand'],
      [{ localIndexes: [{ name: 'by-a', sortKey: { name: 'a' } }] }, 'localIndexes', 'with a sort key'],
      [{ billingMode: 'provisioned', readCapacity: 1 }, 'billingMode', 'needs writeCapacity'],
      [{ writeCapacity: 1 }, 'writeCapacity', 'on-demand'],
      [{ tags: { 'aws:team': 'a' } }, 'tags["aws:team"]', 'reserved'],
      [{ tags: { 'drystone:mark': 'a' } }, 'tags["drystone:mark"]', 'reserved'],
      [{ tags: { team: 'R&D' } }, 'tags.team', 'forbidden character: "&" (U+0026)'],
      [{ tags: { owner: 'Zoe\u0308' } }, 'tags.owner', 'a separate accent (U+0308) after "e"'],
      [{ tags: { team: 'a'.repeat(257) } }, 'tags.team', '256'],
      [tags(50), 'tags', 'at most 49'],
    ],
  ],
  [
    'dynamodb:Item',
    { table: 'orders', key: { id: 'a' } },
    [
      [{ key: {} }, 'key', 'partition key'],
      [{ attributes: { id: 'b' } }, 'attributes.id', 'part of the key'],
      [{ attributes: { n: 1e200 } }, 'attributes.n', 'range'],
      [{ attributes: JSON.parse('{"__proto__": 1}') }, 'attributes.__proto__', 'cannot be named'],
      [{ attributes: { deep: nested(32) } }, `attributes.deep${'[0]'.repeat(31)}`, '32 levels'],
      [{ attributes: { text: 'ü'.repeat(210_000) } }, 'attributes', '400 KB'],
    ],
  ],
  [
    's3:Bucket',
    {},
    [
      [{ name: 'My_Bucket' }, 'name', 'lower-case'],
      [{ name: 'a..b' }, 'name', 'next to a dot'],
      [{ name: '10.0.0.1' }, 'name', 'IP address'],
      [{ name: 'data--x-s3' }, 'name', 'reserves'],
      [{ kmsKey: 'alias/a' }, 'kmsKey', 'encryption: kms'],
      [{ bucketKey: true }, 'bucketKey', 'encryption: kms'],
      [{ website: { redirectTo: 'example.com', errorDocument: 'a' } }, 'website.redirectTo', 'no documents'],
      [{ cors: [{ allowedOrigins: ['*.*.com'] }] }, 'cors[0].allowedOrigins[0]', 'only one *'],
      [rule({}), 'lifecycleRules[0]', 'does nothing'],
      [rule({ expireAfterDays: 9, keepOldVersions: 1 }), 'lifecycleRules[0].keepOldVersions', 'no old versions'],
      [rule({ tags: { a: 'b' }, abortUploadsAfterDays: 1 }), 'lifecycleRules[0].abortUploadsAfterDays', 'by tags'],
      [rule({ transitions: [move(29, 'infrequentAccess')] }), 'lifecycleRules[0].transitions[0]', '30 days'],
      [
        rule({ expireAfterDays: 9, transitions: [move(9, 'glacierDeepArchive')] }),
        'lifecycleRules[0].transitions[0]',
        'deleted after 9',
      ],
      [
        rule({ transitions: [move(9, 'glacierDeepArchive'), move(40, 'infrequentAccess')] }),
        'lifecycleRules[0].transitions[0]',
        'before they move',
      ],
    ],
  ],
  [
    's3:BucketPolicy',
    { bucket: 'reports', ...policy({}) },
    [
      [{ policy: '{ broken' }, 'policy', 'nor JSON text'],
      [{ policy: { statement } }, 'policy.statement', 'exactly this spelling'],
      [{ policy: { Statement: [] } }, 'policy', 'no statement'],
      [policy({ Effect: 'allow' }), 'policy.Statement[0]', 'Effect: Allow'],
      [policy({ Principal: undefined }), 'policy.Statement[0]', 'Principal or NotPrincipal'],
      [policy({ Resource: 'arn:aws:s3:::others/*' }), 'policy.Statement[0].Resource', 'only be about that bucket'],
      [policy({ Sid: 'a'.repeat(21_000) }), 'policy', '20 KB'],
    ],
  ],
  [
    's3:Object',
    { bucket: 'reports', key: 'a', content: 'a' },
    [
      [{ content: undefined }, '', 'needs content or source'],
      [{ source: 'a.txt' }, 'source', 'not both'],
      [{ content: undefined, source: 'absent.txt' }, 'source', 'does not exist'],
      [{ key: 'ü'.repeat(513) }, 'key', '1,024 bytes'],
      [{ key: '/a' }, 'key', 'starts with a slash'],
      [{ cacheControl: 'a\r\nb: c' }, 'cacheControl', 'header'],
      [{ metadata: { Owner: 'a' } }, 'metadata.Owner', 'lower-case'],
      [tags(11), 'tags', 'at most 10'],
    ],
  ],
  [
    'secretsmanager:Secret',
    {},
    [
      [{ name: 'my secret' }, 'name', 'only letters'],
      [{ recoveryDays: 3 }, 'recoveryDays', 'at least 7'],
      [{ value: 'a'.repeat(65_537) }, 'value', ''],
    ],
  ],
];

describe.each(RULES)('%s', (type, valid, rules) => {
  test.each(rules.map(([mistake, path, words]) => ({ mistake, path, words })))(
    'one mistake at $path gives one message: $words',
    async ({ mistake, path, words }) => {
      const problems = await harness.validate(type, { ...valid, ...mistake });
      expect(problems.map((problem) => formatPath(problem.path ?? []))).toEqual([path]);
      expect(`${problems[0]?.message} ${problems[0]?.hint}`).toContain(words);
      expect(harness.requests).toEqual([]);
    },
  );

  test('its example is valid', async () => {
    expect(await harness.validate(type, parse(harness.provider.resourceSchema(type)?.example ?? ''))).toEqual([]);
  });

  test('any property may be unknown', async () => {
    for (const name of Object.keys(harness.provider.resourceSchema(type)?.inputs ?? {})) {
      const problems = await harness.validate(type, { ...valid, [name]: UNKNOWN });
      // These two are mistakes beside the other properties, whatever their value.
      expect([name, problems.length]).toEqual([name, `${type} ${name}`.match(/Bucket kmsKey|Object source/) ? 1 : 0]);
    }
  });
});

test('every setting, property and output has a description', () => {
  const undescribed = (declarations: Declarations | undefined, at: string): string[] =>
    Object.entries(declarations ?? {}).flatMap(([name, declared]) => {
      const { description, fields, items } = declared as Declaration;
      const inner = undescribed(fields ?? (items as Declaration | undefined)?.fields, `${at} ${name}`);
      return description ? inner : [`${at} ${name}`, ...inner];
    });
  const types = Object.entries({ ...aws.resources, ...aws.lookups });
  const missing = types.flatMap(([type, { inputs, outputs }]) =>
    [inputs, outputs].flatMap((each) => undescribed(each, type)),
  );
  expect([...undescribed(aws.config, 'aws'), ...missing]).toEqual([]);
});
