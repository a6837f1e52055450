// One program through its whole life against moto. Every step is confirmed through the AWS SDK.
import {
  DeleteTableCommand,
  DescribeContinuousBackupsCommand,
  DescribeTableCommand,
  DynamoDBClient,
  ListTablesCommand,
  ListTagsOfResourceCommand,
} from '@aws-sdk/client-dynamodb';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { startMoto } from '../support/moto.js';

const SECRET = 'payment-key-4711';
const FILES = {
  'drystone.yaml': `
name: shop
config:
  tables: { type: list, items: string, default: [orders, carts] }
  team: { default: sales }
  cartKey: { default: id }
  apiKey: { type: string, secret: true }
providers:
  aws: { config: { region: eu-west-1 } }
resources:
  tables:
    type: aws:dynamodb:Table
    forEach: \${config.tables}
    properties:
      name: \${project}-\${stack}-\${each.key}
      partitionKey: { name: "\${each.key = 'carts' ? config.cartKey : 'id'}", type: string }
      pointInTimeRecovery: \${stack = 'prod'}
      tags: { team: "\${config.team}" }
  audit:
    type: aws:dynamodb:Table
    when: \${stack != 'dev'}
    properties:
      name: \${project}-\${stack}-audit
      partitionKey: { name: id, type: string }
      tags:
        watches: \${tables.orders.arn}
        key: \${config.apiKey}
outputs:
  names: \${tables.*.name}
  audit: \${audit.name ?? 'none'}
`,
  'stacks/_real.yaml': 'config: { team: finance }\n',
  'stacks/dev.yaml': 'config: { tables: [orders] }\n',
  'stacks/staging.yaml': 'extends: _real.yaml\n',
  'stacks/prod.yaml': 'extends: _real.yaml\n',
};

let moto: Awaited<ReturnType<typeof startMoto>>;
beforeAll(async () => void (moto = await startMoto()));
afterAll(() => moto.stop());

test(
  'up, an empty preview, an update, a replacement, a table restored, and destroy',
  { timeout: 600_000 },
  async () => {
    const dir = tempFolder(FILES);
    const aws = new DynamoDBClient({ region: 'eu-west-1', endpoint: moto.url });
    const names = async () => (await aws.send(new ListTablesCommand())).TableNames!.sort();
    const table = async (TableName: string) => (await aws.send(new DescribeTableCommand({ TableName }))).Table!;
    const tags = async (name: string) => {
      const { Tags } = await aws.send(new ListTagsOfResourceCommand({ ResourceArn: (await table(name)).TableArn }));
      return Object.fromEntries(Tags!.map(({ Key, Value }) => [Key, Value]));
    };
    const backups = async (TableName: string) =>
      (await aws.send(new DescribeContinuousBackupsCommand({ TableName }))).ContinuousBackupsDescription
        ?.PointInTimeRecoveryDescription?.PointInTimeRecoveryStatus;
    let printed = '';
    const run = async (stack: string, ...args: string[]) => {
      const result = await runCli(dir, [...args, '--stack', stack, '--yes', '--json'], {
        env: { AWS_ENDPOINT_URL: moto.url },
      });
      printed += result.stdout + result.stderr;
      return result.json;
    };
    const actions = ({ changes }: { changes: { action: string; address: string }[] }) =>
      changes.map(({ action, address }) => `${action} ${address}`);

    for (const stack of ['dev', 'staging', 'prod']) {
      await run(stack, 'config', 'set', 'apiKey', SECRET);
      expect(await run(stack, 'up')).toMatchObject({
        status: 'done',
        outputs: { audit: stack === 'dev' ? 'none' : `shop-${stack}-audit` },
      });
      expect(await run(stack, 'preview')).toMatchObject({ changes: [], drift: [] });
    }
    const real = (stack: string) => ['audit', 'carts', 'orders'].map((name) => `shop-${stack}-${name}`);
    expect(await names()).toEqual(['shop-dev-orders', ...real('prod'), ...real('staging')]);
    expect(await tags('shop-prod-audit')).toMatchObject({
      watches: (await table('shop-prod-orders')).TableArn,
      key: SECRET,
    });
    expect([await backups('shop-prod-orders'), await backups('shop-staging-orders')]).toEqual(['ENABLED', 'DISABLED']);

    await run('staging', 'config', 'set', 'team', 'support');
    expect(actions(await run('staging', 'up'))).toEqual(['update tables[orders]', 'update tables[carts]']);
    expect([(await tags('shop-staging-carts')).team, (await tags('shop-prod-carts')).team]).toEqual([
      'support',
      'finance',
    ]);

    await run('staging', 'config', 'set', 'cartKey', 'cartId');
    expect((await run('staging', 'up')).diagnostics).toMatchObject([{ code: 'data-loss' }]);
    expect((await table('shop-staging-carts')).KeySchema).toMatchObject([{ AttributeName: 'id' }]);
    expect(actions(await run('staging', 'up', '--allow-data-loss'))).toEqual(['replace tables[carts]']);
    expect((await table('shop-staging-carts')).KeySchema).toMatchObject([{ AttributeName: 'cartId' }]);

    await aws.send(new DeleteTableCommand({ TableName: 'shop-prod-carts' }));
    expect(actions(await run('prod', 'up'))).toEqual(['create tables[carts]']);
    expect([await backups('shop-prod-carts'), (await tags('shop-prod-carts')).team]).toEqual(['ENABLED', 'finance']);
    expect(printed + JSON.stringify(readFiles(dir))).not.toContain(SECRET);

    await run('staging', 'destroy');
    expect(await names()).toEqual(['shop-dev-orders', ...real('prod')]);
    for (const stack of ['dev', 'prod']) await run(stack, 'destroy');
    expect(await names()).toEqual([]);
  },
);
