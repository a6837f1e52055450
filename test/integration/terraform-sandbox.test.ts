// Rehearsals with the real providers. Each provider runs in a network namespace that holds only the sandbox's stub.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeFiles } from '../support/folder.js';
import { actionsIn, terraformProject } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

function sandboxProject(program: string, env = fence.env) {
  const project = terraformProject(env, program);
  writeFiles(project.dir, { 'stacks/dev.yaml': 'sandbox: true\n' });
  return project;
}

const AWS = `name: shop
providers:
  tf: { source: terraform:hashicorp/aws, config: { region: eu-west-1 } }
lookups:
  zones: { type: aws_availability_zones }
  me: { type: aws_caller_identity }
  image: { type: aws_ami, properties: { most_recent: true, owners: [amazon] } }
  trust:
    type: aws_iam_policy_document
    properties:
      statement: { actions: ['sts:AssumeRole'], principals: { type: Service, identifiers: [lambda.amazonaws.com] } }
resources:
  net: { type: aws_vpc, properties: { cidr_block: 10.0.0.0/16 } }
  part:
    type: aws_subnet
    properties: { vpc_id: '\${net.id}', cidr_block: 10.0.1.0/24, availability_zone: '\${zones.names[1]}' }
  host: { type: aws_instance, properties: { ami: '\${image.id}', instance_type: t3.micro, subnet_id: '\${part.id}' } }
  jobs: { type: aws_sqs_queue, properties: { name: jobs } }
  role: { type: aws_iam_role, properties: { name: worker, assume_role_policy: '\${trust.json}' } }
  work:
    type: aws_lambda_function
    properties: { function_name: work, role: '\${role.arn}', package_type: Image, image_uri: work }
  feed: { type: aws_lambda_event_source_mapping, properties: { event_source_arn: '\${jobs.arn}', function_name: '\${work.arn}' } }
  orders:
    type: aws_dynamodb_table
    properties: { name: orders, billing_mode: PAY_PER_REQUEST, hash_key: id, attribute: [{ name: id, type: S }] }
  files: { type: aws_s3_bucket, properties: { bucket: shop-files } }
  note: { type: 'aws:s3:Object', properties: { bucket: '\${files.id}', key: a.txt, content: '\${jobs.url}' } }
  carts: { type: 'aws:dynamodb:Table', properties: { name: carts, partitionKey: { name: id } } }
outputs:
  all: \${[net.id, net.arn, net.default_security_group_id, part.availability_zone, me.account_id, image.id, host.private_ip, jobs.url, jobs.arn, role.arn, work.arn, files.arn, carts.arn]}
`;
const AZURE = `name: shop
providers:
  azurerm: { source: terraform:hashicorp/azurerm }
lookups:
  me: { type: azurerm_client_config }
  sub: { type: azurerm_subscription }
resources:
  group: { type: azurerm_resource_group, properties: { name: shop, location: westeurope } }
  net:
    type: azurerm_virtual_network
    properties: &here { name: main, resource_group_name: '\${group.name}', location: westeurope, address_space: [10.0.0.0/16] }
  part:
    type: azurerm_subnet
    properties: { name: apps, resource_group_name: '\${group.name}', virtual_network_name: '\${net.name}', address_prefixes: [10.0.1.0/24] }
  plan:
    type: azurerm_service_plan
    properties: { name: plan, resource_group_name: '\${group.name}', location: westeurope, os_type: Linux, sku_name: B1 }
  site:
    type: azurerm_linux_web_app
    properties:
      { name: shop-site, resource_group_name: '\${group.name}', location: westeurope, service_plan_id: '\${plan.id}', virtual_network_subnet_id: '\${part.id}', site_config: {}, identity: { type: SystemAssigned } }
  reader:
    type: azurerm_role_assignment
    properties: { scope: '\${group.id}', role_definition_name: Reader, principal_id: '\${site.identity.principal_id}' }
  store: { type: 'azure:storage:Account', properties: { name: shopstore, resourceGroup: '\${group.name}', location: westeurope } }
  code:
    type: azurerm_linux_function_app
    properties:
      { name: shop-code, resource_group_name: '\${group.name}', location: westeurope, service_plan_id: '\${plan.id}', storage_account_name: '\${store.name}', site_config: {} }
outputs:
  all: \${[group.id, part.id, site.id, site.default_hostname, reader.id, me.subscription_id, me.object_id, sub.id, store.id]}
`;
const GOOGLE = `name: shop
providers:
  google: { source: terraform:hashicorp/google, config: { project: shop-dev, region: europe-west1 } }
lookups:
  own: { type: google_project }
  zones: { type: google_compute_zones }
  image: { type: google_compute_image, properties: { family: debian-12, project: debian-cloud } }
resources:
  net: { type: google_compute_network, properties: { name: main, auto_create_subnetworks: false } }
  part: { type: google_compute_subnetwork, properties: { name: apps, network: '\${net.id}', ip_cidr_range: 10.0.0.0/24 } }
  robot: { type: google_service_account, properties: { account_id: shop-robot } }
  host:
    type: google_compute_instance
    properties:
      name: web
      machine_type: e2-micro
      zone: \${zones.names[1]}
      boot_disk: { initialize_params: { image: '\${image.self_link}' } }
      network_interface: { subnetwork: '\${part.self_link}' }
      service_account: { email: '\${robot.email}', scopes: [cloud-platform] }
  sales: { type: google_bigquery_dataset, properties: { dataset_id: sales } }
  orders:
    type: gcp:bigquery:Table
    properties: { dataset: '\${sales.dataset_id}', name: orders, schema: [{ name: id, type: STRING }] }
outputs:
  all: \${[net.id, part.self_link, robot.email, host.id, own.number, own.project_id, orders.id]}
`;
const KUBERNETES = `name: shop
providers:
  kubernetes: { source: terraform:hashicorp/kubernetes }
resources:
  space: { type: kubernetes_namespace_v1, properties: { metadata: { name: shop } } }
  web:
    type: kubernetes_service_v1
    properties: { metadata: { name: web, namespace: '\${space.metadata.name}' }, spec: { port: { port: 80 } } }
  thing:
    type: kubernetes_manifest
    properties: { manifest: { apiVersion: v1, kind: ConfigMap, metadata: { name: one, namespace: shop } } }
outputs:
  all: \${[space.id, web.id, web.metadata.uid, web.spec.cluster_ip, thing.object.kind]}
`;

test.each(Object.entries({ AWS, AZURE, GOOGLE, KUBERNETES }))('%s', async (_, program) => {
  const project = sandboxProject(program);
  const started = Date.now();
  const report = await project.deploy().catch((e) => {
    console.log(
      JSON.stringify(
        e.diagnostics?.map((d) => [d.message, d.hint]),
        null,
        1,
      ),
    );
    throw e;
  });
  console.log(
    report.outputs,
    report.diagnostics.map((d) => d.message),
    Date.now() - started,
    actionsIn(report),
  );
  await (await project.open()).destroy();
});
