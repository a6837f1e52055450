// What a sandbox invents for the real aws provider, and which of its lookups may run there.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { aws } from '../../src/providers/terraform/sandbox/aws.js';
import type { StubAnswer } from '../../src/providers/terraform/sandbox/stub.js';
import { writeFiles } from '../support/folder.js';
import { terraformProject } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

/** The action of each request that reaches a stub, and `refused` for each that it refuses. */
const requests = vi.hoisted((): string[] => []);
vi.mock(import('../../src/providers/terraform/sandbox/stub.js'), async (original) => {
  const { startStub } = await original();
  return {
    async startStub(answer: StubAnswer | undefined) {
      const stub = await startStub((request) => {
        requests.push(new URLSearchParams(request.body).get('Action') ?? request.path);
        return answer?.(request);
      });
      stub.listeners.add(() => void requests.push('refused'));
      return stub;
    },
  };
});

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

function sandboxProject(program: string | object) {
  const project = terraformProject(fence.env, program);
  writeFiles(project.dir, { 'stacks/dev.yaml': 'sandbox: true\n' });
  return project;
}

test('whole applications deploy, and their invented values agree with each other', async () => {
  const program = readFileSync(new URL('fixtures/sandbox-applications.yaml', import.meta.url), 'utf8');
  const report = await sandboxProject(program).deploy();
  expect(report.diagnostics).toEqual([]);

  const outputs = report.outputs as Record<string, string[]>;
  const first = (name: string) => outputs[name]![0]!;
  const arn = (service: string, resource: string) => `arn:aws:${service}:eu-west-1:123456789012:${resource}`;
  const like = (pattern: string | RegExp) => expect.stringMatching(pattern);
  const apiUrl = `https://${first('api')}.execute-api.eu-west-1.sandbox.invalid`;
  expect(outputs).toEqual({
    zone: ['eu-west-1b', 'euw1-az2', 'euw1-az2'],
    address: [like(/^eipalloc-[\da-f]{17}$/), first('address')],
    function: ['work:1', 'work:live', 'work'].map((name) => arn('lambda', `function:${name}`)),
    api: [like(/^\w{10}$/), apiUrl, `${apiUrl}/live`, arn('execute-api', `${first('api')}/live`)],
    queue: [like(/^terraform-\w+\.fifo$/), arn('sqs', first('queue'))],
    key: [like(/:key\/[\da-f-]{36}$/), first('key')],
    databases: [like(/\.invalid$/), `${first('databases')}:5432`, like(/^\w+\.sandbox\.invalid$/), '8.0'],
    balancer: [like(/^app\/web\/\w{16}$/), like(`:listener/${first('balancer')}/`), arn('ecs', 'service/shop/web')],
    proofs: [like(/^_\w{32}\.shop\.test$/), like(/^_\w{32}\.www\.shop\.test$/)],
    site: [like(/^[\da-f-]{36}$/), like(/^arn:aws:cloudfront::\d{12}:distribution\/E\w{13}$/), 'AdministratorAccess'],
    cluster: [
      like(/^https:\/\/oidc\.eks\./),
      first('cluster').replace('https://', 'arn:aws:iam::123456789012:oidc-provider/'),
      like(/^-----BEGIN CERTIFICATE-----\n/),
    ],
  });
});

const LOOKUP_INPUTS: Record<string, object> = {
  aws_arn: { arn: 'arn:aws:s3:::files' },
  aws_service: { service_id: 's3' },
  aws_service_principal: { service_name: 's3' },
  aws_iam_policy_document: { statement: { actions: ['s3:GetObject'], resources: ['*'] } },
  aws_ecr_lifecycle_policy_document: {
    rule: { priority: 1, selection: { tag_status: 'any', count_type: 'imageCountMoreThan', count_number: 5 } },
  },
  aws_cloudwatch_log_data_protection_policy_document: {
    name: 'mask',
    statement: [{ audit: { findings_destination: {} } }, { deidentify: { mask_config: {} } }].map((operation) => ({
      data_identifiers: ['arn:aws:dataprotection::aws:data-identifier/EmailAddress'],
      operation,
    })),
  },
};

test('the pure lookups ask for nothing but the caller', async () => {
  requests.length = 0;
  const types = aws.pureLookups;
  const { outputs } = await sandboxProject({
    name: 'shop',
    providers: { aws: { source: 'terraform:hashicorp/aws', config: { region: 'eu-west-1' } } },
    lookups: Object.fromEntries(types.map((type) => [type, { type, properties: LOOKUP_INPUTS[type] ?? {} }])),
    outputs: Object.fromEntries(types.map((type) => [type, `\${${type}}`])),
  }).deploy();
  expect(Object.keys(outputs!)).toHaveLength(types.length);
  expect(outputs).toMatchObject({ aws_region: { description: 'Europe (Ireland)' }, aws_arn: { resource: 'files' } });
  expect(new Set(requests)).toEqual(new Set(['GetCallerIdentity']));
});
