// The AWS components, templates and recipes in a sandbox, with the real provider.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createProject, openStack, type Report } from '../../src/index.js';
import { AWS_TEMPLATES, editFile } from '../support/aws-templates.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { failure } from '../support/project.js';
import { actionsIn } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const PAGE = readFileSync(new URL('../../docs/how-to/recipes-aws.md', import.meta.url), 'utf8');
const [HEAD = '', ...RECIPES] = Array.from(PAGE.matchAll(/^```yaml\n([^]*?)^```/gm), ([, code]) => code!);
const TITLES = Array.from(PAGE.matchAll(/^## (.*)/gm), ([, title]) => title!);
const FILES = {
  'stacks/dev.yaml': 'sandbox: true\n',
  'stacks/prod.yaml': '',
  'api/index.mjs': '',
  'worker/index.mjs': '',
  'report/main.py': '',
  'site/index.html': '',
};
const POLICIES = `
policies:
  tags: { source: std:RequiredTags, config: { tags: [owner] } }
  private: { source: std:NothingPublic }
  data: { source: std:ProtectData }
`;
/** The types through which requests come in. NothingPublic says that it cannot judge them, and refuses nothing. */
const WAYS_IN =
  /^(.* could not judge|,|aws_(apigatewayv2_(api|route)|cloudfront_distribution|ecs_service|lb(_listener)?))$/;

function project(program: string, files: Record<string, string> = {}) {
  const dir = tempFolder({ ...FILES, ...files, 'drystone.yaml': HEAD + program });
  const open = (config = {}) => openStack({ dir, env: fence.env, stack: 'dev', config });
  const edit = (from: string, to: string) => editFile(dir, 'drystone.yaml', from, to);
  return { dir, open, edit, preview: async () => (await open()).preview() };
}

const planned = ({ changes }: Report, address: string, path: string) =>
  changes.find((change) => change.address === address)?.diff.find((line) => line.path === path)?.after;

test.each(AWS_TEMPLATES)(
  '$template passes the std policies in prod, takes an edit and is destroyed',
  async ({ template, edit: [path, from, to], actions }) => {
    const dir = tempFolder();
    await createProject({ dir, template, name: 'shop' });
    const program = readFileSync(join(dir, 'drystone.yaml'), 'utf8');
    const tagged = program.replace('"${config.region}"', '$&, defaultTags: { owner: ana }');
    writeFiles(dir, { 'drystone.yaml': tagged + POLICIES, 'stacks/prod.yaml': 'sandbox: true\n' });
    const { diagnostics } = await (await openStack({ dir, env: fence.env, stack: 'prod' })).preview();
    const warnings = diagnostics.filter(({ code }) => code !== 'policy-deferred');
    const words = warnings.flatMap(({ message }) => message.split(/(?:,|(?<=judge)) /));
    expect(words.filter((word) => !WAYS_IN.test(word))).toEqual([]);

    const open = () => openStack({ dir, env: fence.env });
    const { sandbox, summary } = await (await open()).up();
    expect(sandbox).toBe(true);
    editFile(dir, path, from, to);
    const edited = await open();
    const plan = await edited.preview();
    expect(actionsIn(plan)).toEqual(actions);
    expect(JSON.stringify(plan.changes)).not.toMatch(/deleteFirst|broken for a while/);
    await edited.up();
    expect((await edited.preview()).changes).toEqual([]);
    expect((await (await open()).destroy()).summary.delete).toBe(summary.create);
  },
);

test.each(TITLES)('the recipe "%s" deploys', async (title) => {
  expect(RECIPES).toHaveLength(TITLES.length);
  const recipe = RECIPES[TITLES.indexOf(title)]!;
  const stack = await project(recipe).open(recipe.includes('apiKey') ? { apiKey: 'not-a-real-key' } : {});
  const { summary, diagnostics } = await stack.up();
  expect(summary.create).toBeGreaterThan(3);
  expect(diagnostics.filter(({ severity }) => severity === 'warning')).toEqual([]);
});

test('a rename with an alias replaces nothing, and another zone only adds to a network', async () => {
  const { open, edit, preview } = project(`resources:
  network: { type: std:AwsNetwork, properties: { zones: 2 } }
  old-data: { type: std:AwsDatabase, properties: { network: '\${network}' }, options: { aliases: [data] } }
  old-jobs: { type: std:AwsQueue, options: { aliases: [jobs] } }
  old-work: { type: std:AwsFunction, properties: { folder: api, http: public }, options: { aliases: [work] } }
`);
  await (await open()).up();
  edit('  old-', '  new-');
  edit('aliases: [', 'aliases: [old-');
  expect(new Set(Object.values(actionsIn(await preview())))).toEqual(new Set(['move']));

  edit('zones: 2', 'zones: 3');
  const actions = actionsIn(await preview());
  expect(actions).toMatchObject({ 'network/private[3]': 'create', 'new-data/subnets': 'update' });
  expect(new Set(Object.values(actions))).toEqual(new Set(['move', 'create', 'update']));

  edit('zones: 3', 'zones: 4');
  expect((await failure(preview())).message).toContain('this region has fewer zones');

  edit('zones: 4', 'zones: 3');
  edit('eu-west-1', 'eu-west-3');
  expect(planned(await preview(), 'network/public[1]', 'availability_zone')).toBe('eu-west-3a');
});

test('schedules in plain words become the expressions of AWS', async () => {
  const schedules = {
    'every minute': 'rate(1 minutes)',
    'every 15 minutes': 'rate(15 minutes)',
    'every 2 days': 'rate(2 days)',
    'every day at 03:00': 'cron(0 3 * * ? *)',
    'every weekday at 8:30': 'cron(30 8 ? * MON-FRI *)',
    'every Thursday at 23:09': 'cron(9 23 ? * THU *)',
    'cron(0 3 1 * ? *)': 'cron(0 3 1 * ? *)',
  };
  const report = await project(`resources:
  jobs:
    type: std:AwsFunction
    forEach: ${JSON.stringify(Object.keys(schedules))}
    properties: { folder: api, schedule: '\${each.key}' }
`).preview();
  const expressionOf = (words: string) => planned(report, `jobs["${words}"]/schedule`, 'schedule_expression');
  expect(Object.keys(schedules).map(expressionOf)).toEqual(Object.values(schedules));
});

test("a function's archive leaves out secrets and what it is told to", async () => {
  const { dir, open } = project(
    'resources:\n  api: { type: std:AwsFunction, properties: { folder: api, exclude: [tests/**] } }\n',
    { 'api/.env': 'TOKEN=1', 'api/tests/a.mjs': '' },
  );
  const stack = await open();
  await stack.up();
  const [lambda] = await stack.state.show('api/lambda');
  expect(Object.keys(unzipSync(readFileSync(join(dir, lambda!.inputs.filename as string))))).toEqual(['index.mjs']);
});

const DATABASE = "{ host: a, port: 1, name: a, user: a, passwordArn: 'arn:aws:ssm:::a', securityGroup: sg-1 }";
const NETWORK = 'network: { id: vpc-1, range: 10.0.0.0/16, privateSubnets: [a, b] }';

test('each mistake is refused before anything is made, and leads to its line', async () => {
  const mistakes = [
    ['AwsNetwork', 'range: 10.0.0.0/8', 'Give a private range'],
    ['AwsFunction', 'folder: api, schedule: nightly', 'Write it like'],
    ['AwsFunction', 'folder: api, uses: [orders]', 'Give the ARN of a table'],
    ['AwsFunction', "folder: api, reads: ['arn:aws:sqs:eu-west-1:123456789012:jobs']", 'Give the ARN of a table'],
    ['AwsFunction', `folder: api, database: ${DATABASE}`, 'also needs its "network"'],
    ['AwsFunction', 'folder: aip', 'aip'],
    ['AwsDatabase', `${NETWORK}, engine: mysql, version: '17'`, '17 is not a version of mysql'],
    ['AwsContainerService', `${NETWORK}, image: a, cpus: 1, memoryGb: 1`, 'from 2 to 8'],
    ['AwsContainerService', `${NETWORK}, image: a, secrets: { KEY: plain }`, 'not its value'],
    ['AwsContainerService', `${NETWORK}, image: a, public: true`, 'publicSubnets'],
    ['AwsWebsite', 'folder: api', 'there is no index.html in api'],
    ['AwsWebsite', 'folder: .', 'publish the whole project'],
    ['AwsWebsite', 'folder: site, domain: https://example.com', 'without https://'],
    ['AwsWebsite', 'folder: site, domain: www.example.com, dnsZone: ample.com', 'is not in the dnsZone'],
  ] as const;
  const lines = mistakes.map(
    ([type, properties], at) => `  m${at}: { type: std:${type}, properties: { ${properties} } }`,
  );
  const { diagnostics } = await failure(project(`resources:\n${lines.join('\n')}\n`).preview());
  const firstLine = HEAD.split('\n').length + 1;
  const reports = diagnostics.map((one) => JSON.stringify(one).replaceAll('\\"', '"'));
  const isReported = (words: string, line: number) =>
    reports.some((text) => text.includes(words) && text.includes(`"file":"drystone.yaml","line":${line},`));
  expect(mistakes.filter(([, , words], at) => !isReported(words, firstLine + at))).toEqual([]);
});
