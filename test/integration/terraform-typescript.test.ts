// The programs of docs/how-to/typescript.md, in the sandbox and through tsc. The second uses the real aws provider.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openStack, writeSchemas } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { fenceProviders, type Fence } from '../support/terraform.js';
import { pageFiles, typeErrors } from '../support/typescript-page.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

test("the page's first program deploys, and its config is typed", async () => {
  const { files, commands } = pageFiles('');
  const dir = tempFolder(files);
  for (const words of commands) expect(await runCli(dir, words)).toMatchObject({ status: 0 });
  const addresses = (await (await openStack({ dir })).state.list()).map(({ address }) => address);
  expect(addresses.sort()).toEqual(['files', 'tables[carts]', 'tables[orders]']);
  const wrong = `import { defineProgram } from 'drystone';
    export default defineProgram(({ config }) => {
      config.tabels;
      config.tables.toFixed();
      config.tables.join();
    });`;
  writeFiles(dir, { 'wrong.ts': wrong });
  expect(await typeErrors(dir)).toEqual(['wrong.ts:3', 'wrong.ts:4']);
});

const network = () => tempFolder({ ...pageFiles('network').files, 'stacks/dev.yaml': 'sandbox: true' });

test("the page's program makes a subnet in each zone", async () => {
  const stack = await openStack({ dir: network(), env: fence.env });
  const { outputs } = await stack.up();
  expect(outputs.subnetIds).toMatchObject({ 'eu-west-1a': expect.stringMatching(/^subnet-/) });
  expect((await stack.state.show('subnets[eu-west-1b]'))[0]!.inputs).toMatchObject({ cidr_block: '10.0.1.0/24' });
  expect((await stack.preview()).changes).toEqual([]);
});

const USES = `import { defineProgram } from 'drystone';
export default defineProgram(({ resource, lookup, forEach }) => {
  const vpc = resource('a', 'aws_vpc', { cidr_block: '10.0.0.0/16', tags: { a: 'b' }, instance_tenancy: undefined });
  resource('b', 'aws_security_group', { vpc_id: vpc.id, ingress: [{ from_port: 1, to_port: 1, protocol: 'tcp' }] });
  const run = resource('c', 'aws_lambda_function', { role: vpc.arn, environment: { variables: { id: vpc.id } } });
  resource('d', 'aws_wafv2_web_acl', { scope: 'REGIONAL', default_action: { allow: {} },
    visibility_config: { cloudwatch_metrics_enabled: true, metric_name: 'm', sampled_requests_enabled: true },
    rule: [{ name: 'r', priority: 1, statement: { not_statement: { statement: [{ geo_match_statement: { country_codes: ['NL'] } }] } },
      visibility_config: { cloudwatch_metrics_enabled: true, metric_name: 'm', sampled_requests_enabled: true } }] });
  const zones = lookup('e', 'aws_availability_zones', { filter: [{ name: 'a', values: [run.arn] }] });
  const ids = forEach(zones.names, (each) => resource('f', 'aws_subnet', { vpc_id: vpc.id, availability_zone: each.value }).id);
  resource('g', 'aws_lb', { subnets: ids.apply((all) => Object.values(all)) });
  resource('h', 'aws_vpc', { cidr_blok: '10.0.0.0/16' }); // refused
  resource('i', 'aws_vpc', { arn: 'computed' }); // refused
  resource('j', 'aws_vpc', { enable_dns_support: vpc.id }); // refused
  resource('k', 'aws_subnet', { cidr_block: '10.0.0.0/24' }); // refused
  resource('l', 'aws_lambda_function', { role: 'r', environment: { variabels: {} } }); // refused
  lookup('m', 'aws_vpc', { defalt: true }); // refused
  forEach(zones.names, (each) => void each.value.nme); // refused
  const queue = resource('n', 'AWS::SQS::Queue', { DelaySeconds: 1, Tags: { a: vpc.id } });
  resource('o', 'AWS::WAFv2::WebACL', { Scope: 'REGIONAL', DefaultAction: { Allow: {} }, Description: queue.Arn,
    VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: 'm', SampledRequestsEnabled: true },
    Rules: [{ Name: 'r', Priority: 1, Statement: { NotStatement: { Statement: { GeoMatchStatement: { CountryCodes: ['NL'] } } } },
      VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: 'm', SampledRequestsEnabled: true } }] });
  resource('p', 'kubernetes:core/v1:Service', { metadata: { name: queue.QueueName }, spec: { ports: [{ port: 80, targetPort: 'http' }] } });
  resource('q', 'AWS::SQS::Queue', { DelaySecond: 1 }); // refused
  return { arn: vpc.anr }; // refused
});
`;

test('schema writes types by which tsc finds mistakes, and only those', async () => {
  const dir = network();
  writeFiles(dir, { 'uses.ts': USES });
  expect(await writeSchemas({ dir, env: fence.env })).toMatchObject({ diagnostics: [] });
  expect(statSync(join(dir, '.schemas/types.d.ts')).size).toBeLessThan(4_000_000);
  const refused = USES.split('\n').flatMap((line, at) => (line.endsWith('// refused') ? `uses.ts:${at + 1}` : []));
  expect(await typeErrors(dir)).toEqual(refused);
});
