// A provider that points somewhere else than before, and a state from before places were known.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { awsOnMoto, READ, resource, TRUST } from '../support/aws-on-moto.js';
import { runCli } from '../support/cli.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { startKubernetes } from '../support/terraform-kubernetes.js';
import { terraformProject } from '../support/terraform-project.js';

const aws = awsOnMoto();
const OTHER_ACCOUNT = '999999999999';
const putMode = () => aws.json('ssm', 'AmazonSSM.PutParameter', { Name: 'mode', Type: 'String', Value: 'live' });
const mode = (more = {}) => resource('aws_ssm_parameter', { name: 'mode', type: 'String', value: 'live', ...more });

test('another context in the kubeconfig stops the run, with or without a namesake', { timeout: 400_000 }, async () => {
  const clusters = await Promise.all([startKubernetes(), startKubernetes()]);
  for (const { stop, url } of clusters) {
    onTestFinished(stop);
    await aws.fence.admit(url);
  }
  const [ours, theirs] = clusters;
  const home = tempFolder();
  const use = ({ kubeconfig }: typeof ours) => writeFiles(home, { config: readFileSync(kubeconfig) });
  const program = {
    name: 'test',
    providers: {
      kubernetes: { source: 'terraform:hashicorp/kubernetes', config: { config_path: join(home, 'config') } },
    },
    resources: { space: resource('kubernetes_namespace_v1', { metadata: { name: 'shop' } }) },
  };
  const [project, other] = [terraformProject(aws.env, program), terraformProject(aws.env, program)];
  use(ours);
  await project.deploy();
  expect((await failure((await other.open()).up())).diagnostics).toMatchObject([
    { code: 'already-exists', hint: expect.stringContaining('import: "shop"') },
  ]);

  use(theirs);
  const stack = await project.open();
  expect(codesOf(await failure(stack.destroy()))).toEqual(['place-changed']);
  await other.deploy();
  expect(codesOf(await failure(stack.destroy()))).toEqual(['place-changed']);
  expect((await theirs.read('/api/v1/namespaces/shop')).status.phase).toBe('Active');
  expect(await stack.state.list()).toHaveLength(1);

  const forget = await runCli(project.dir, ['state', 'forget', '--provider', 'kubernetes', '--yes'], { env: aws.env });
  expect([forget.status, await stack.state.list()]).toEqual([0, []]);
});

test('another account stops the run although the provider is not to ask for it, and gone is gone in ours', async () => {
  const project = aws.project({ mode: mode() });
  await project.up();
  aws.gate.account = OTHER_ACCOUNT;
  expect(codesOf(await failure((await project.open()).destroy()))).toEqual(['place-changed']);
  aws.gate.account = undefined;
  await aws.json('ssm', 'AmazonSSM.DeleteParameter', { Name: 'mode' });
  expect(actionsOf(await project.up())).toEqual(['create mode']);
});

test('where the account cannot be asked for, even one missing object stops the run, and the place is kept', async () => {
  const project = aws.project({ mode: mode() });
  await project.up();
  const noAnswer = (action: string) => (action === 'GetCallerIdentity' ? 'AccessDenied' : undefined);
  aws.gate.intercept = noAnswer;
  await project.write({ mode: mode({ description: 'new' }) }).up();
  aws.gate.account = OTHER_ACCOUNT;
  expect((await project.refusal()).diagnostics).toMatchObject([
    { code: 'all-vanished', hint: expect.stringContaining('refresh') },
  ]);
  aws.gate.intercept = undefined;
  expect(codesOf(await project.refusal())).toEqual(['place-changed']);
});

test("a new region moves only what lives in the provider's region", async () => {
  const resources = {
    mode: mode(),
    pinned: mode({ name: 'pinned', region: 'us-east-1' }),
    user: resource('aws_iam_user', { name: 'ann' }),
  };
  const project = aws.project(resources);
  await project.up();
  expect(actionsOf(await project.write(resources, { region: 'eu-west-1' }).up())).toEqual(['replace mode']);
  expect((await (await project.open()).destroy()).summary.delete).toBe(3);
});

test('a stack of the first release is unchanged, gains its place from its objects, and its data is guarded', async () => {
  const dir = tempFolder();
  const fixture = new URL('fixtures/released-terraform', import.meta.url);
  cpSync(fixture, dir, { recursive: true });
  cpSync(join(dir, 'state'), join(dir, '.drystone/stacks/dev'), { recursive: true });
  const stack = await openStack({ dir, env: { ...aws.env, DRYSTONE_PASSPHRASE: 'a passphrase for this fixture' } });
  expect(codesOf(await failure(stack.destroy()))).toEqual(['all-vanished']);

  await putMode();
  await aws.json('glue', 'AWSGlue.CreateDatabase', { DatabaseInput: { Name: 'sales' } });
  expect((await stack.preview()).changes).toEqual([]);
  const program = readFileSync(join(dir, 'drystone.yaml'), 'utf8');
  writeFiles(dir, { 'drystone.yaml': program.replace(/ {2}sales:.*\n/, '').replace('  mode:', '  renamed:') });
  expect(codesOf(await failure(stack.up())).sort()).toEqual(['data-loss', 'likely-rename']);

  aws.gate.account = OTHER_ACCOUNT;
  await putMode();
  expect(codesOf(await failure(stack.destroy()))).toEqual(['place-changed']);

  aws.gate.account = undefined;
  writeFiles(dir, { 'drystone.yaml': program });
  await stack.up();
  aws.gate.account = '888888888888';
  expect((await failure(stack.preview())).message).toContain('resources are in account 123456789012');
});

test('history names the caller, and an exclusion spares a parent that is named in plain text', async () => {
  const role = resource('aws_iam_role', { name: 'worker', assume_role_policy: TRUST });
  const rule = resource('aws_iam_role_policy', { name: 'read', role: 'worker', policy: READ });
  const stack = await aws.project({ role, rule }).open();
  expect(actionsOf(await stack.up({ exclude: ['rule'] }))).toEqual(['create role']);
  expect((await stack.history())[0]?.identities).toEqual([expect.stringMatching(/^arn:aws:/)]);
  await stack.up();
  const { changes, heldBack } = await stack.preview({ destroy: true, exclude: ['rule'] });
  expect([changes, heldBack?.map(({ address }) => address).sort()]).toEqual([[], ['role', 'rule']]);
});
