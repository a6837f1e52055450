// Seeded sequences of edits, drift, failures and crashes, through the API and a proxy in front of a real API server.
import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { DrystoneError } from '../../../src/index.js';
import { workload } from '../../stdlib/kubernetes/samples.js';
import { readFiles, tempFolder, writeFiles } from '../../support/folder.js';
import type { startKubernetes } from '../../support/terraform-kubernetes.js';
import { terraformProject } from '../../support/terraform-project.js';

type Cluster = Awaited<ReturnType<typeof startKubernetes>>;

const SECRET = 'planted-made-up-secret';
const extra = (value: number) => (value % 2 ? { extra: 'yes' } : {});

/** `body` is what the program sets, and `live` what the server must then have. An odd `fixed` needs a replacement. */
const KINDS = [
  {
    type: 'core/v1:ConfigMap',
    path: 'api/v1/*/configmaps',
    body: (value: number) => ({ data: { value: `${value}`, ...extra(value) } }),
    view: (object: any) => object.data,
    drift: ({ data }: any) => ({ data: { value: 'edited', ...(data.extra && { extra: 'edited' }) } }),
  },
  {
    type: 'core/v1:Secret',
    path: 'api/v1/*/secrets',
    body: (value: number, fixed: number) => ({
      type: `t${fixed}`,
      stringData: { value: SECRET + value, ...extra(value) },
    }),
    view: ({ type, data, stringData }: any) => [
      type,
      stringData ?? Object.fromEntries(Object.entries<string>(data).map(([key, one]) => [key, atob(one)])),
    ],
    drift: ({ data }: any) => ({ data: { value: 'eA==', ...(data.extra && { extra: 'eA==' }) } }),
  },
  {
    type: 'apps/v1:Deployment',
    path: 'apis/apps/v1/*/deployments',
    body: (value: number, fixed: number) => ({
      spec: workload(`a${fixed}`, value % 2 ? { args: [`${value}`] } : {}, { replicas: value }),
    }),
    view: ({ spec }: any) => [spec.selector, spec.replicas, spec.template.spec.containers[0].args],
    drift: () => ({ spec: { replicas: 9 } }),
  },
  {
    type: 'example.com/v1:Sample',
    path: 'apis/example.com/v1/*/samples',
    body: (value: number) => ({ spec: { size: value, ...(value % 2 === 1 && { tags: ['a'] }) } }),
    view: ({ spec }: any) => [spec.size, spec.tags],
    drift: ({ spec }: any) => ({ spec: { size: 9, ...(spec.tags && { tags: ['b'] }) } }),
  },
];

const small = fc.nat(3);
const seldom = fc.constantFrom(0, 0, 0, 1);
const step = fc.record({
  edits: fc.array(fc.record({ slot: small, to: fc.option(fc.record({ name: seldom, value: small, fixed: seldom })) }), {
    minLength: 1,
    maxLength: 4,
  }),
  outside: fc.option(fc.record({ slot: small, removes: seldom })),
  fault: fc.option(fc.record({ at: fc.constantFrom(0, 0, 1, 2), acts: fc.boolean(), crashes: fc.boolean() })),
  // Going back after a failure shows whether a change that was never recorded is noticed.
  next: fc.constantFrom('goes on', 'settles', 'goes back'),
  destroys: fc.nat(7).map((one) => one === 3),
});

const edit = (value: number) => ({
  edits: [{ slot: 0, to: { name: 0, value, fixed: 0 } }],
  outside: null,
  fault: null,
  destroys: false,
});

/** Every sequence starts with what chance seldom brings: a lost update that is taken back, and a removed field that a person has edited. */
const OPENING: (typeof step extends fc.Arbitrary<infer Step> ? Step : never)[] = [
  { ...edit(1), next: 'goes on' },
  { ...edit(3), fault: { at: 0, acts: true, crashes: true }, next: 'goes back' },
  { ...edit(2), outside: { slot: 0, removes: 0 }, next: 'settles' },
];

/** Gives how many faults struck. */
export async function runModel(cluster: Cluster, seed: number, steps: number) {
  const namespace = `model-${seed}`;
  await cluster.send('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  const pathOf = (slot: number) => `/${KINDS[slot]!.path.replace('*', `namespaces/${namespace}`)}`;
  const list = async (slot: number): Promise<any[]> => (await cluster.read(pathOf(slot))).items;

  const env: Record<string, string> = { DRYSTONE_KEY_FILE: join(tempFolder(), 'key') };
  const project = terraformProject(env);
  const [state, saved] = [join(project.dir, '.drystone'), join(tempFolder(), 'state')];
  // The computer's note of the last serial goes back with the state.
  env.HOME = env.XDG_CONFIG_HOME = env.APPDATA = join(state, 'home');
  let fault: { at: number; acts: boolean; crashes: boolean } | null = null;
  let [writes, struck, isDead] = [0, 0, false];
  const written = new Set<string>();
  const running = new Set<Promise<unknown>>();

  async function relay(request: IncomingMessage, response: ServerResponse) {
    const { method = '', url = '', headers } = request;
    const body = await text(request);
    const isWrite = /PATCH|DELETE/.test(method) && !url.includes('dryRun');
    const hit = isWrite && writes++ === fault?.at ? fault : undefined;
    const passes = !isDead && hit?.acts !== false;
    if (hit) struck++;
    // What is on disk at this moment is all that a killed process leaves.
    if (hit?.crashes)
      cpSync(state, saved, { recursive: true, filter: (path) => !/lock|\.tmp$/.test(path.slice(state.length)) });
    isDead ||= hit?.crashes === true;
    if (isWrite && passes) written.add(url.split('?')[0]!.replace(/\/[^/]+$/, ''));
    const more = { 'content-type': headers['content-type'] ?? '', 'content-length': String(Buffer.byteLength(body)) };
    const sent = passes ? cluster.send(method, url, body, more) : undefined;
    if (sent) running.add(sent);
    const answer = await sent;
    if (answer && !hit) response.writeHead(answer.status).end(answer.body);
    else response.writeHead(500).end('{"message":"injected"}');
  }
  const proxy = createServer((request, response) => void relay(request, response));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const server = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const contexts = [{ name: 'a', context: { cluster: 'a' } }];
  writeFiles(project.dir, { kubeconfig: JSON.stringify({ clusters: [{ name: 'a', cluster: { server } }], contexts }) });
  const providers = { kubernetes: { config: { kubeconfigFile: 'kubeconfig', context: 'a', namespace } } };

  let program = new Map<number, { name: number; value: number; fixed: number }>();
  const stack = await project.open();

  async function run(mode: 'up' | 'destroy') {
    const plan = await (mode === 'up' ? stack.preview() : undefined);
    [writes, isDead] = [0, false];
    written.clear();
    const result = await (mode === 'up' ? stack.up({ allowDataLoss: true }) : stack.destroy()).catch(
      (thrown: unknown) => {
        if (!(thrown instanceof DrystoneError) || writes <= (fault?.at ?? Infinity)) throw thrown;
        return thrown.diagnostics;
      },
    );
    await Promise.all(running);
    if (isDead) {
      rmSync(state, { recursive: true });
      cpSync(saved, state, { recursive: true });
      rmSync(saved, { recursive: true });
    }
    [fault, isDead] = [null, false];
    const planned = plan?.changes.map(({ address }) => pathOf(Number(address.slice(1))));
    if (planned) expect(planned).toEqual(expect.arrayContaining([...written]));
    const stored = JSON.stringify([plan, result, readFiles(state)]);
    for (const form of [SECRET, btoa(SECRET).slice(0, 20)]) expect(stored).not.toContain(form);
    for (const slot of KINDS.keys())
      for (const { metadata } of await list(slot)) expect(stored).toContain(metadata.annotations['drystone-mark']);
  }

  function save(wanted: typeof program) {
    program = wanted;
    const resources = Array.from(program, ([slot, { name, value, fixed }]) => {
      const metadata = { name: `n${name}`, annotations: { 'drystone-wait': 'false' } };
      const { type, body } = KINDS[slot]!;
      return [`r${slot}`, { type: `kubernetes:${type}`, properties: { metadata, ...body(value, fixed) } }];
    });
    project.write({ name: 'model', providers, resources: Object.fromEntries(resources) });
  }

  async function settle() {
    await run('up');
    expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
    for (const [slot, { body, view }] of KINDS.entries()) {
      const wanted = program.get(slot);
      const real = (await list(slot)).map((object) => [object.metadata.name, view(object)]);
      expect(real).toEqual(wanted ? [[`n${wanted.name}`, view(body(wanted.value, wanted.fixed))]] : []);
    }
  }

  for (const { edits, outside, next, destroys, fault: planned } of fc.sample(step, {
    seed,
    numRuns: steps,
    unbiased: true,
    examples: OPENING,
  })) {
    const [before, edited] = [program, new Map(program)];
    for (const { slot, to } of edits) void (to ? edited.set(slot, to) : edited.delete(slot));
    save(edited);
    for (const object of outside ? await list(outside.slot) : []) {
      const path = `${pathOf(outside!.slot)}/${object.metadata.name}`;
      if (outside!.removes) await cluster.send('DELETE', path);
      else await cluster.send('PATCH', `${path}?fieldManager=kubectl-edit`, KINDS[outside!.slot]!.drift(object));
    }
    fault = planned;
    await run(destroys ? 'destroy' : 'up');
    if (next === 'goes back') save(before);
    if (next !== 'goes on') await settle();
  }
  await settle();
  await run('destroy');
  expect([await stack.state.list(), await Promise.all([...KINDS.keys()].map(list))].flat(2)).toEqual([]);
  return struck;
}
