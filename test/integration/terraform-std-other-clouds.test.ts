// The standard components, templates and recipes for Azure, Google Cloud and Kubernetes, with the real providers.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { createProject, type Report } from '../../src/index.js';
import { builtIn } from '../../stdlib/index.js';
import { readFiles, writeFiles } from '../support/folder.js';
import { failure } from '../support/project.js';
import { startKubernetes } from '../support/terraform-kubernetes.js';
import { actionsIn, terraformProject } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const AZURE = { azure: { config: { location: 'westeurope' } } };
const GOOGLE = { gcp: { config: { location: 'europe-west1' } } };
const RECIPES = readFileSync(new URL('../../docs/how-to/recipes-other-clouds.md', import.meta.url), 'utf8');
const recipes = Object.fromEntries(
  Array.from(RECIPES.matchAll(/^## (.*)[^]*?^```yaml\n([^]*?)^```/gm), ([, title, yaml]) => [title!, yaml!]),
);

function sandbox(program: object) {
  const project = terraformProject(fence.env, { name: 'shop', ...program });
  writeFiles(project.dir, { 'stacks/dev.yaml': 'sandbox: true', 'app/package.json': '{}', 'site/index.html': 'Hello' });
  return project;
}

async function fromTemplate(template: string) {
  const project = terraformProject(fence.env, undefined, 'dev');
  for (const path of ['drystone.yaml', 'stacks']) rmSync(join(project.dir, path), { recursive: true });
  await createProject({ dir: project.dir, template, name: 'shop' });
  const stack = await project.open();
  const first = await stack.up();
  expect(first.diagnostics.filter(({ severity }) => severity === 'warning')).toEqual([]);
  return {
    dir: project.dir,
    deploy: (config = {}) => project.deploy(config),
    first,
    record: async (address: string): Promise<any> => (await stack.state.show(address))[0],
    edit: (path: string, from: string, to: string) => {
      writeFiles(project.dir, { [path]: readFileSync(join(project.dir, path), 'utf8').replace(from, to) });
    },
    destroy: async () => {
      await stack.destroy();
      expect(await stack.state.list()).toEqual([]);
    },
  };
}

const storedText = (dir: string) => Object.values(readFiles(join(dir, '.drystone'))).join('\n');
const messagesOf = async (run: Promise<Report>) => (await failure(run)).diagnostics.map(({ message }) => message);

test('azure-app joins the network of its private database, and ships an edit of its code', async () => {
  const { record, edit, deploy, destroy } = await fromTemplate('azure-app');
  const [app, server] = [await record('web/app'), await record('database/server')];
  const network = (await record('network/network')).id;
  expect(server.inputs).toMatchObject({
    public_network_access_enabled: false,
    delegated_subnet_id: `${network}/subnets/databases`,
    private_dns_zone_id: (await record('network/zone')).id,
  });
  expect(app.inputs.virtual_network_subnet_id).toBe(`${network}/subnets/apps`);
  expect(app.inputs.app_settings).toMatchObject({ DB_HOST: server.outputs.fqdn, DB_USER: 'appowner', DB_NAME: 'app' });
  expect(JSON.stringify(app.inputs.app_settings.DB_PASSWORD)).toContain('secret');
  expect(server.dependsOn).toContain('network/link');

  edit('app/server.mjs', 'Hello', 'Welcome');
  expect(actionsIn(await deploy())).toEqual({ 'web/app': 'update' });
  await destroy();
});

test('azure-website follows its folder, and leaves hidden files out', async () => {
  const { dir, record, edit, deploy, destroy } = await fromTemplate('azure-website');
  expect((await record('site/content/files["index.html"]')).inputs.content_type).toBe('text/html');
  edit('site/index.html', 'Hello', 'Welcome');
  rmSync(join(dir, 'site/404.html'));
  writeFiles(dir, { 'site/css/my site.css': 'p {}', 'site/.env': 'KEY=1' });
  expect(actionsIn(await deploy())).toEqual({
    'site/content/files["index.html"]': 'replace',
    'site/content/files["404.html"]': 'delete',
    'site/content/files["css/my site.css"]': 'create',
  });
  await destroy();
});

test('gcp-app joins the network of its private database, and reads the password from a secret', async () => {
  const { record, deploy, destroy } = await fromTemplate('gcp-app');
  const [service, instance] = [await record('web/service'), await record('database/instance')];
  const { template } = service.inputs;
  const [{ network }] = template.vpc_access.network_interfaces;
  expect(instance.inputs.settings.ip_configuration).toMatchObject({ ipv4_enabled: false, private_network: network });
  const secret_key_ref = { secret: (await record('web/secrets[DB_PASSWORD]')).inputs.secret_id, version: '1' };
  expect(template.containers[0].env).toContainEqual({ name: 'DB_HOST', value: instance.outputs.private_ip_address });
  expect(template.containers[0].env).toContainEqual({ name: 'DB_PASSWORD', value_source: { secret_key_ref } });
  expect((await record('web/readers[DB_PASSWORD]')).inputs.member).toBe(`serviceAccount:${template.service_account}`);
  expect(instance.dependsOn).toContain('network/peering');

  expect(actionsIn(await deploy({ image: 'nginx:1.28' }))).toEqual({ 'web/service': 'update' });
  await destroy();
});

test('the kubernetes template takes a new image', async () => {
  const { first, deploy, destroy } = await fromTemplate('kubernetes');
  expect(first.outputs).toEqual({ url: 'http://web.shop-dev' });
  expect(actionsIn(await deploy({ image: 'example/web:2' }))).toEqual({ 'web/deployment': 'update' });
  await destroy();
});

test.each(Object.keys(recipes))('the recipe "%s" deploys under the standard policies', async (title) => {
  const program = parse(recipes[title]!);
  const { azure, gcp } = program.providers;
  if (azure) azure.config.defaultTags = { owner: 'ana' };
  if (gcp) gcp.config.defaultLabels = { owner: 'ana' };
  const isPublicOnGoogle = title.includes('a public service');
  program.policies = {
    tags: { source: 'std:RequiredTags', config: { tags: ['owner'] } },
    private: { source: 'std:NothingPublic', level: isPublicOnGoogle ? 'warn' : 'block' },
    data: { source: 'std:ProtectData', stacks: ['dev'] },
  };
  const { outputs, diagnostics } = await (await sandbox(program).open()).up();
  expect(outputs['url']).toMatch(/^https:\/\/\w/);
  const violations = diagnostics.filter(({ code }) => code === 'policy-violation').map(({ message }) => message);
  expect(violations).toEqual(isPublicOnGoogle ? [expect.stringMatching(/web\/service .* invoker_iam_disabled/)] : []);
});

test('an Azure app is closed by default, and finds the registry in the name of its image', async () => {
  const images = { hub: 'library/nginx:1.28', own: 'shop.azurecr.io/team/web:1' };
  const resources = Object.fromEntries(
    Object.entries(images).map(([name, image]) => [name, { type: 'std:AzureWebApp', properties: { image } }]),
  );
  const stack = await sandbox({ providers: AZURE, resources }).open();
  await stack.up();
  const siteOf = async (name: string) => (await stack.state.show(`${name}/app`))[0]!.inputs['site_config'];
  expect(await siteOf('hub')).toMatchObject({
    ip_restriction_default_action: 'Deny',
    container_registry_use_managed_identity: false,
    application_stack: { docker_registry_url: 'https://index.docker.io', docker_image_name: images.hub },
  });
  expect(await siteOf('own')).toMatchObject({
    container_registry_use_managed_identity: true,
    application_stack: { docker_registry_url: 'https://shop.azurecr.io', docker_image_name: 'team/web:1' },
  });
});

test('what a cloud would refuse, or what could not work, is refused in the plan', async () => {
  const database = { host: 'db', port: 5432, name: 'app', user: 'app', password: 'made-up' };
  const mistakes = [
    ['AzureWebApp', {}, 'give either "folder" or "image"'],
    ['AzureWebApp', { image: 'a', database }, 'give the app the same "network"'],
    ['AzureWebApp', { image: 'a', copies: 4 }, 'the size B1 allows at most 3 copies'],
    ['AzureDatabase', { network: '${azureNetwork}', standby: true }, 'a standby needs a larger size'],
    ['AzureWebsite', { folder: 'app' }, 'there is no index.html in app'],
    ['GoogleService', { image: 'a', database }, 'give the service the same "network"'],
    ['GoogleService', { image: 'a', cpus: 4, memoryGb: 1 }, 'memoryGb must be from 2 to 16'],
    ['GoogleService', { image: 'a', minCopies: 9 }, 'maxCopies must be at least minCopies'],
    ['GoogleService', { image: 'a', environment: { PORT: 80 } }, 'Cloud Run sets PORT itself'],
    ['GoogleDatabase', { network: '${googleNetwork}', version: '8.4' }, '8.4 is not a version of postgres'],
    ['KubernetesApp', { image: 'a', domain: 'shop.example.com' }, 'a domain needs "certificateIssuer"'],
  ] as const;
  const resources = {
    azureNetwork: { type: 'std:AzureNetwork' },
    googleNetwork: { type: 'std:GoogleNetwork' },
    ...Object.fromEntries(mistakes.map(([type, properties], at) => [`m${at}`, { type: `std:${type}`, properties }])),
  };
  const stack = await sandbox({ providers: { ...AZURE, ...GOOGLE }, resources }).open();
  const messages = await messagesOf(stack.preview());
  expect(messages.filter((message) => !mistakes.some(([, , text]) => message.includes(text)))).toEqual([]);
  for (const [, , text] of mistakes) expect(messages).toContainEqual(expect.stringContaining(text));
});

test(
  'an app on a real API server, in a namespace that enforces the restricted standard',
  { timeout: 400_000 },
  async () => {
    const cluster = await startKubernetes();
    onTestFinished(cluster.stop);
    await fence.admit(cluster.url);
    const program = parse(recipes['Kubernetes: an app on HTTPS']!);
    program.providers.kubernetes.config = { config_path: cluster.kubeconfig };
    const { properties } = program.resources.web;
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    program.resources = {
      namespace: { type: 'kubernetes_namespace_v1', properties: { metadata: { name: 'shop', labels } } },
      myWeb: program.resources.web,
    };
    // No controller runs, so nothing rolls out, and a namespace is never emptied.
    program.resources.namespace.options = { retainOnDelete: true, provider: 'kubernetes' };
    program.outputs = { url: '${myWeb.url}' };
    program.config = { key: { type: 'string', secret: true, default: 'made-up-first' } };
    Object.assign(properties, {
      namespace: '${namespace.metadata.name}',
      waitUntilHealthy: false,
      cpus: 1,
      memoryMb: 1024,
      environment: { PRICE: '$(HOME) 5', WORKERS: 4 },
      secrets: { SESSION_KEY: '${config.key}' },
    });
    const project = terraformProject(fence.env, program);
    const read = (api: string, kind: string) => cluster.read(`/${api}/namespaces/shop/${kind}/my-web`);
    const deployment = () => read('apis/apps/v1', 'deployments');
    const ingress = () => read('apis/networking.k8s.io/v1', 'ingresses');

    const { kubernetes } = builtIn.providers;
    onTestFinished(() => void Object.assign(builtIn.providers, { kubernetes }));
    // The state is that of a version in which no built-in provider had this name.
    Reflect.deleteProperty(builtIn.providers, 'kubernetes');
    expect((await project.deploy()).outputs).toEqual({ url: 'https://shop.example.com' });
    Object.assign(builtIn.providers, { kubernetes });
    const pod = (await deployment()).spec.template;
    expect(pod.spec.containers[0]).toMatchObject({
      ports: [{ name: 'http', containerPort: 3000 }],
      env: [
        { name: 'PRICE', value: '$$(HOME) 5' },
        { name: 'WORKERS', value: '4' },
      ],
      envFrom: [{ secretRef: { name: 'my-web' } }],
      readinessProbe: { httpGet: { path: '/health', port: 'http' } },
    });
    const service = (await read('api/v1', 'services')).spec;
    expect(service).toMatchObject({
      selector: pod.metadata.labels,
      ports: [{ name: 'http', port: 80, targetPort: 'http' }],
    });
    expect((await ingress()).spec).toMatchObject({
      tls: [{ hosts: ['shop.example.com'], secretName: 'my-web-tls' }],
      rules: [{ http: { paths: [{ backend: { service: { name: 'my-web', port: { name: 'http' } } } }] } }],
    });
    const admits = async ({ spec }: { spec: object }) =>
      cluster.tryCreate('/api/v1/namespaces/shop/pods', { metadata: { name: 'trial' }, spec });
    expect(await admits(pod)).toBe(201);

    const { summary } = await project.deploy({ key: 'made-up-second' });
    expect(summary).toMatchObject({ update: 2, replace: 1 });
    expect(atob((await read('api/v1', 'secrets')).data.SESSION_KEY)).toBe('made-up-second');
    expect((await deployment()).spec.template.metadata.annotations).not.toEqual(pod.metadata.annotations);
    expect(storedText(project.dir) + JSON.stringify(await deployment())).not.toContain('made-up-second');

    Object.assign(properties, { domain: undefined, secrets: undefined, healthPath: undefined, user: 0 });
    project.write(program);
    expect((await project.deploy()).outputs).toEqual({ url: 'http://my-web.shop' });
    expect([await ingress(), await read('api/v1', 'secrets')]).toEqual([undefined, undefined]);
    const plainPod = (await deployment()).spec.template;
    expect(plainPod.spec.containers[0].readinessProbe).toMatchObject({ tcpSocket: { port: 'http' } });
    expect(await admits(plainPod)).toBe(403);

    await (await project.open()).destroy();
    expect([await deployment(), await read('api/v1', 'services')]).toEqual([undefined, undefined]);
  },
);

test('stacks from before kubernetes was a built-in provider keep their objects, also beside its types', async () => {
  const declared = { kubernetes: { source: 'terraform:hashicorp/kubernetes' } };
  const resources = { web: { type: 'std:KubernetesApp', properties: { image: 'web:1' } } };
  const settings = { type: 'kubernetes:core/v1:ConfigMap', properties: { metadata: { name: 'settings' } } };
  const { kubernetes } = builtIn.providers;
  onTestFinished(() => void Object.assign(builtIn.providers, { kubernetes }));
  for (const providers of [undefined, declared]) {
    const project = sandbox({ providers, resources });
    Reflect.deleteProperty(builtIn.providers, 'kubernetes');
    const { summary } = await project.deploy();
    expect(JSON.stringify(readFiles(join(project.dir, '.drystone')))).not.toContain('tf-kubernetes');
    Object.assign(builtIn.providers, { kubernetes });

    project.write({ name: 'shop', providers, resources: { ...resources, settings } });
    const report = await project.deploy();
    expect([actionsIn(report), report.drift]).toEqual([{ settings: 'create' }, []]);
    expect((await (await project.open()).destroy()).summary.delete).toBe(summary.create + 1);
  }
});
