import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { copyExample, EXAMPLE_PROJECTS, rehearseExample, usesTerraform } from '../support/examples.js';
import { readFiles } from '../support/folder.js';
import { startMoto } from '../support/moto.js';
import { startKubernetes } from '../support/terraform-kubernetes.js';
import { actionsIn, exampleProject, terraformProject } from '../support/terraform-project.js';
import { AWS_SETTINGS, fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const stateText = (dir: string) => Object.values(readFiles(join(dir, '.drystone'))).join('\n');

test.each(EXAMPLE_PROJECTS.filter(usesTerraform))('the dev stack of %s is a sandbox that deploys', (name) =>
  rehearseExample(copyExample(name), fence.env),
);

test.each([
  ['aws-network', { ports: [443, 8443] }, { firewall: 'update' }],
  [
    'aws-network',
    { range: '10.30.0.0/16' },
    { vpc: 'replace', 'subnets[a]': 'replace', 'subnets[b]': 'replace', firewall: 'replace', results: 'update' },
  ],
  ['kubernetes-app', { replicas: 3 }, { server: 'update', budget: 'update' }],
  ['kubernetes-app', { app: 'shop' }, { settings: 'replace', keys: 'replace', server: 'replace', budget: 'replace' }],
])('in the sandbox of %s, %j does what the README says', async (name, config, actions) => {
  const project = exampleProject(fence.env, name, 'dev');
  await (await project.open()).up();
  expect(actionsIn(await project.deploy(config))).toEqual(actions);
});

test('tls-certificates', async () => {
  const project = exampleProject(fence.env, 'tls-certificates', 'dev');
  const { outputs } = await project.deploy();
  const file = join(project.dir, 'out/api.example.test.pem');
  const chain = () =>
    readFileSync(file, 'utf8')
      .split(/(?=-----BEGIN)/)
      .map((pem) => new X509Certificate(pem));
  const [leaf, intermediate] = chain();
  expect(leaf!.checkHost('api.example.test')).toBe('api.example.test');
  expect(leaf!.verify(intermediate!.publicKey)).toBe(true);
  expect(intermediate!.verify(new X509Certificate(outputs.root as string).publicKey)).toBe(true);
  expect(JSON.stringify(outputs) + stateText(project.dir)).not.toContain('PRIVATE KEY');

  const certificates = (action: string) => ({
    'certificates["api.example.test"]': action,
    'certificates["www.example.test"]': action,
  });
  expect(actionsIn(await project.deploy({ renewDays: 7 }))).toEqual(certificates('update'));
  expect(actionsIn(await project.deploy({ days: 30 }))).toMatchObject(certificates('replace'));
  expect(chain()[0]!.serialNumber).not.toBe(leaf!.serialNumber);
  expect(chain()[0]!.publicKey.equals(leaf!.publicKey)).toBe(true);

  project.write('name: certificates\nresources: { broken: { type: nothing } }');
  const stack = await project.open();
  await stack.destroy();
  expect(await stack.state.list()).toEqual([]);
  expect(existsSync(file)).toBe(false);
});

test('kubernetes-app', { timeout: 400_000 }, async () => {
  const cluster = await startKubernetes();
  onTestFinished(cluster.stop);
  await fence.admit(cluster.url);
  const project = exampleProject(fence.env, 'kubernetes-app', 'prod');
  const base = { kubeconfig: cluster.kubeconfig, wait: false };
  const deployment = (name: string) => cluster.read(`/apis/apps/v1/namespaces/default/deployments/${name}`);
  const budget = (name: string) => cluster.read(`/apis/policy/v1/namespaces/default/poddisruptionbudgets/${name}`);

  const { outputs } = await project.deploy(base);
  expect(outputs).toEqual({ deployment: 'default/web', uid: (await deployment('web')).metadata.uid });
  expect((await cluster.read('/api/v1/namespaces/default/configmaps/web')).data).toEqual({
    GREETING: 'Hello',
    WORKERS: '4',
  });
  const key = Buffer.from(
    (await cluster.read('/api/v1/namespaces/default/secrets/web')).data.SESSION_KEY,
    'base64',
  ).toString();
  expect(key).toHaveLength(32);
  expect(stateText(project.dir)).not.toContain(JSON.stringify(key).slice(1, -1));

  const updated = await project.deploy({ ...base, replicas: 3 });
  expect(updated.changes.map(({ address, action, diff }) => [address, action, diff.map(({ path }) => path)])).toEqual([
    ['server', 'update', ['spec.replicas']],
    ['budget', 'update', ['manifest.spec.minAvailable', 'object.spec.minAvailable']],
  ]);
  expect([(await deployment('web')).spec.replicas, (await budget('web')).spec.minAvailable]).toEqual([3, 2]);

  const replaced = await project.deploy({ ...base, app: 'shop' });
  expect(actionsIn(replaced)).toEqual({ settings: 'replace', keys: 'replace', server: 'replace', budget: 'replace' });
  expect([await deployment('web'), await budget('web')]).toEqual([undefined, undefined]);
  expect((await budget('shop')).spec.minAvailable).toBe(1);

  await (await project.open({ config: base })).destroy();
  expect([await deployment('shop'), await budget('shop')]).toEqual([undefined, undefined]);

  // The one type at hand that has the nested attributes of protocol 6.
  const nested = terraformProject(fence.env);
  const rules = [{ api_groups: ['apps'], api_versions: ['v1'], operations: ['CREATE'], resources: ['deployments'] }];
  for (const [message, action] of [
    ['First', 'create'],
    ['Second', 'update'],
  ]) {
    const spec = {
      failure_policy: 'Fail',
      audit_annotations: [],
      match_constraints: { resource_rules: rules },
      validations: [{ expression: true, message }],
    };
    nested.write({
      name: 'test',
      providers: {
        kubernetes: { source: 'terraform:hashicorp/kubernetes', config: { config_path: cluster.kubeconfig } },
      },
      resources: {
        it: { type: 'kubernetes_validating_admission_policy_v1', properties: { metadata: { name: 'rule' }, spec } },
      },
    });
    expect(actionsIn(await nested.deploy())).toEqual({ it: action });
  }
});

test('aws-network', { timeout: 400_000 }, async () => {
  const moto = await startMoto();
  onTestFinished(moto.stop);
  await fence.admit(moto.url);
  const project = exampleProject({ ...fence.env, AWS_ENDPOINT_URL: moto.url }, 'aws-network', 'prod', (program) => {
    const { config } = program.providers['full-aws'];
    Object.assign(config, AWS_SETTINGS, { region: config.region });
    // After deleting a queue the provider waits for over two minutes, whatever the service answers.
    program.resources.jobs.options = { retainOnDelete: true };
  });
  const vpcs = async () => {
    const authorization = 'AWS4-HMAC-SHA256 Credential=testing/20260101/eu-west-1/ec2/aws4_request';
    const body = new URLSearchParams({ Action: 'DescribeVpcs', Version: '2016-11-15' });
    return (await fetch(moto.url, { method: 'POST', headers: { authorization }, body })).text();
  };

  const first = await project.deploy();
  expect(first.outputs.subnets).toEqual(['10.20.0.0/24', '10.20.1.0/24']);
  expect(await vpcs()).toContain(first.outputs.vpc);
  const stack = await project.open();
  expect((await stack.state.show('results'))[0]!.inputs.tags).toMatchObject({ network: first.outputs.vpc });

  expect(actionsIn(await project.deploy({ ports: [443, 8443] }))).toEqual({ firewall: 'update' });
  expect((await (await project.open({ config: { ports: [8443, 443] } })).preview()).changes).toEqual([]);

  const second = await project.deploy({ range: '10.30.0.0/16' });
  expect(actionsIn(second)).toEqual({
    vpc: 'replace',
    'subnets[a]': 'replace',
    'subnets[b]': 'replace',
    firewall: 'replace',
    results: 'update',
  });
  expect(await vpcs()).not.toContain(first.outputs.vpc);

  await stack.destroy();
  expect(await stack.state.list()).toEqual([]);
  expect(await vpcs()).not.toContain(second.outputs.vpc);
});
