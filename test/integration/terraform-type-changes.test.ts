// One real object as a Terraform type and as a built-in or native one: in a real cluster, on moto, and in the sandbox.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { awsOnMoto, resource } from '../support/aws-on-moto.js';
import { writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { startKubernetes } from '../support/terraform-kubernetes.js';
import { terraformProject } from '../support/terraform-project.js';
import { AWS_SETTINGS } from '../support/terraform.js';

const aws = awsOnMoto();
let cluster: Awaited<ReturnType<typeof startKubernetes>>;
beforeAll(async () => {
  cluster = await startKubernetes();
  await aws.fence.admit(cluster.url);
}, 200_000);
afterAll(() => cluster.stop());

type Block = ReturnType<typeof resource>;

/** Expects the refusal, and follows its steps. */
async function retype(project: ReturnType<typeof terraformProject>, providers: object, address: string, block: Block) {
  const write = (options?: object) =>
    project.write({ name: 'test', providers, resources: { [address]: { ...block, options } } });
  write();
  const stack = await project.open();
  const refusal = await failure(stack.up({ allowDataLoss: true }));
  expect(codesOf(refusal)).toEqual(['type-changed']);
  const hint = refusal.diagnostics[0]?.hint ?? '';
  write(parse(/^ +import: .*/m.exec(hint)?.[0] ?? ''));
  await stack.state.forget(/drystone state forget (\S+)/.exec(hint)?.[1] ?? '');
  expect(actionsOf(await project.deploy())).toEqual([`import ${address}`]);
}

test('a config map goes from Terraform to native and back, and stays the same object', async () => {
  const terraform = { source: 'terraform:hashicorp/kubernetes', config: { config_path: cluster.kubeconfig } };
  const providers = { kubernetes: terraform };
  const properties = { metadata: { name: 'settings' }, data: { colour: 'red' } };
  const [old, native] = [
    resource('kubernetes_config_map_v1', properties),
    resource('kubernetes:core/v1:ConfigMap', properties),
  ];
  const env = { ...aws.env, KUBECONFIG: cluster.kubeconfig };
  const project = terraformProject(env, { name: 'test', providers, resources: { old, native } });
  expect(codesOf(await failure((await project.open()).preview()))).toEqual(['name-taken']);
  project.write({ name: 'test', providers, resources: { old } });
  await project.deploy();
  const uid = async () => (await cluster.read('/api/v1/namespaces/default/configmaps/settings')).metadata.uid;
  const before = await uid();
  await retype(project, providers, 'new', native);
  await retype(project, providers, 'new', old);
  expect(await uid()).toBe(before);

  // A cluster that is not there yet is surely not that of the current context.
  const text = { type: 'random:String' };
  const later = { ...terraform, config: { host: 'https://127.0.0.1:9/${text.result}' } };
  const other = terraformProject(env, {
    name: 'test',
    providers: { kubernetes: later },
    resources: { text, map: resource(native.type, { metadata: { name: 'other' } }) },
  });
  expect(codesOf(await failure((await other.open()).preview()))).toEqual(['ambiguous-provider']);
});

test('a bucket with a generated name goes from Terraform to built-in and back, with its file', async () => {
  const providers = { aws: { source: 'terraform:hashicorp/aws', config: AWS_SETTINGS } };
  const env = { ...aws.env, AWS_REGION: 'us-east-1' };
  const project = terraformProject(env, { name: 'test', providers, resources: { old: resource('aws_s3_bucket', {}) } });
  await project.deploy();
  const [, name] = /<Name>(.*?)</.exec(await aws.http('s3', 'GET', '/')) ?? [];
  await aws.http('s3', 'PUT', `/${name}/file`, 'kept');
  await retype(project, providers, 'new', resource('aws:s3:Bucket', {}));
  await retype(project, providers, 'new', resource('aws_s3_bucket', {}));
  expect(await aws.http('s3', 'GET', `/${name}/file`)).toBe('kept');
});

test('the sandbox finds one name under two kinds, and refuses what a real stack refuses', async () => {
  const providers = { aws: { source: 'terraform:hashicorp/aws', config: { region: 'eu-west-1' } } };
  const program = (resources: object) => ({ name: 'test', providers, resources });
  const network = resource('aws_vpc', { cidr_block: '10.0.0.0/16' });
  const queues = {
    a: resource('aws_sqs_queue', { name: 'jobs' }),
    b: resource('AWS::SQS::Queue', { QueueName: 'jobs' }),
  };
  const project = terraformProject(aws.env, program(queues));
  writeFiles(project.dir, { 'stacks/dev.yaml': 'sandbox: true' });
  const stack = await project.open();
  expect(codesOf(await failure(stack.preview()))).toEqual(['name-taken']);
  project.write(program({ network }));
  await stack.up();
  // Nothing says what the second has to do with a network, and nothing proves the opposite.
  for (const type of ['AWS::EC2::VPC', 'AWS::SQS::Queue']) {
    project.write(program({ other: resource(type, {}) }));
    expect((await failure(stack.preview())).diagnostics).toMatchObject([
      { code: 'type-changed', hint: expect.stringContaining('--target network') },
    ]);
  }
  expect(actionsOf(await stack.up({ targets: ['network'] }))).toEqual(['delete network']);
});
