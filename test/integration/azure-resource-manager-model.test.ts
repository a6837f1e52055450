// Seeded sequences of edit, apply, drift, fail, crash and destroy against the emulator of Resource Manager.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { userConfigFolder } from '../../src/cloud/config-folder.js';
import { DrystoneError, type Report } from '../../src/index.js';
import { resourceManager } from '../../stdlib/providers/azure/sandbox/index.js';
import {
  failOperations,
  outsider,
  resource,
  SERVERS,
  SPACE,
  subnet,
  SUBNETS,
  NETWORKS,
} from '../stdlib/azure/resource-manager/support.js';
import { GROUP, project, refuse, seeded } from '../stdlib/azure/support.js';
import { readFiles, tempFolder } from '../support/folder.js';

const SEEDS = Number(process.env.ARM_MODEL_SEEDS ?? 4);
const STEPS = 8;
const FAULTS = [
  'none',
  'throttle',
  'lose-reply',
  'refuse',
  'fail-after-effect',
  'fail-operation',
  'crash',
  'crash',
] as const;

function programOf(pick: (count: number) => number) {
  const placed = { resourceGroup: GROUP, tags: pick(2) ? { round: `r${pick(3)}` } : {} };
  const inline = pick(4) ? { subnets: [subnet('inline', 10 + pick(2))], flowTimeoutInMinutes: 4 + pick(2) } : {};
  const optional = {
    a: resource(SUBNETS, { parent: '${network}', ...subnet('a', 1 + pick(2)) }),
    b: resource(SUBNETS, { parent: '${network}', ...subnet(`b${pick(2)}`, 5) }),
    db: resource(`${SERVERS}/databases`, {
      parent: '${sql}',
      name: 'orders',
      properties: { maxSizeBytes: 1 + pick(2) },
    }),
    role: resource('Microsoft.Authorization/roleAssignments', {
      parent: '${network}',
      properties: { roleDefinitionId: 'reader', principalId: '${who.properties.principalId}' },
    }),
  };
  return {
    network: resource(NETWORKS, {
      ...placed,
      name: 'main',
      location: pick(4) ? 'westeurope' : 'uksouth',
      properties: { ...SPACE, ...inline },
    }),
    sql: resource(SERVERS, { ...placed, properties: { administratorLoginPassword: `planted-${pick(2)}` } }),
    who: resource('Microsoft.ManagedIdentity/userAssignedIdentities', placed),
    ...Object.fromEntries(Object.entries(optional).filter(() => pick(4))),
  };
}

it.each(Array.from({ length: SEEDS }, (_, seed) => seed + 1))('seed %i', { timeout: 120_000 }, async (seed) => {
  let random = seed * 7919;
  const pick = (count: number) => (random = (random * 48_271) % 2_147_483_647) % count;
  const { azure, stub, store, log } = await seeded();
  const them = outsider(azure);
  let program = programOf(pick);
  const { stack, write, dir } = await project(azure.url, program);
  const [state, saved] = [join(dir, '.drystone'), join(tempFolder({}), 'saved')];
  const real = () => store.keys('resource/').map((key) => key.slice('resource'.length));
  const shown: unknown[] = [];
  /** The subnets that a PUT of their network left out. */
  const dropped: string[] = [];

  /** A crash is the state as it was on disk at one request, with no later request reaching Azure. */
  async function run(operation: 'up' | 'destroy', fault: (typeof FAULTS)[number]) {
    let [writesLeft, delay, crashed] = [1 + pick(4), pick(3), false];
    azure.sandbox.inject = () =>
      (fault === 'throttle' || fault === 'lose-reply') && pick(6) === 0 ? fault : undefined;
    stub((request) => {
      if (crashed) return refuse(400, 'Crashed');
      const isWrite = request.method !== 'GET';
      if (isWrite) writesLeft--;
      if (request.method === 'PUT') {
        const inside = real().filter((id) => id.startsWith(`${request.url.pathname.toLowerCase()}/subnets/`));
        dropped.push(
          ...inside.filter((id) => !id.endsWith('/inline') && !String(request.body).toLowerCase().includes(id)),
        );
      }
      if (writesLeft > 0) return undefined;
      if (fault === 'crash' && delay-- === 0) {
        crashed = true;
        cpSync(state, saved, { recursive: true, filter: (path) => !/[/\\]locks$|\.tmp$/.test(path) });
        if (pick(2)) void resourceManager.handle(request, store);
        return refuse(400, 'Crashed');
      }
      if (fault === 'fail-operation') failOperations(azure);
      if (fault === 'fail-after-effect' && isWrite) void resourceManager.handle(request, store);
      if (!isWrite || (fault !== 'refuse' && fault !== 'fail-after-effect')) return undefined;
      return fault === 'refuse' ? refuse(403, 'AuthorizationFailed') : refuse(500, 'InternalServerError');
    });
    log.length = 0;
    const report = await (operation === 'up' ? stack.up({ allowDataLoss: true }) : stack.destroy()).catch(
      (thrown: unknown): Report | undefined => {
        if (!(thrown instanceof DrystoneError) || fault === 'none' || fault === 'throttle') throw thrown;
        shown.push(thrown.diagnostics);
        return thrown.report;
      },
    );
    stub();
    azure.sandbox.inject = undefined;
    shown.push(report);
    if (crashed) {
      rmSync(state, { recursive: true });
      cpSync(saved, state, { recursive: true });
      rmSync(saved, { recursive: true });
      // Drystone would otherwise notice that the state has gone back.
      rmSync(join(userConfigFolder(process.env), 'serials'), { recursive: true });
    }
    const mayDelete = report?.changes.filter(({ action }) => action === 'delete' || action === 'replace').length ?? 0;
    const deleted = new Set(log.filter(({ method }) => method === 'DELETE').map(({ url }) => url.pathname));
    expect(dropped).toEqual([]);
    expect(deleted.size).toBeLessThanOrEqual(mayDelete);
  }

  async function expectSettled() {
    await run('up', 'none');
    expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
    const entries = await stack.state.list();
    const network = entries.find(({ address }) => address === 'network')?.id ?? '';
    const { properties } = program.network.properties as {
      properties: { subnets?: object[]; flowTimeoutInMinutes?: number };
    };
    const inline = properties.subnets ? [`${network}/subnets/inline`] : [];
    expect(real()).toEqual([...entries.map(({ id }) => id ?? ''), ...inline].map((id) => id.toLowerCase()).sort());
    expect((await them.get(network)).properties.flowTimeoutInMinutes).toBe(properties.flowTimeoutInMinutes);
  }

  for (let step = 0; step < STEPS; step++) {
    if (pick(3)) write((program = programOf(pick)));
    const target = real()[pick(real().length || 1)];
    if (target && pick(4) === 0 && (await them.get(target))) {
      if (pick(2)) await them.remove(target);
      else await them.edit(target, (body) => Object.assign(body.tags ?? {}, { round: 'theirs' }));
    }
    await run(pick(6) ? 'up' : 'destroy', FAULTS[pick(FAULTS.length)]!);
    if (pick(3) === 0) await expectSettled();
  }
  await expectSettled();
  expect(JSON.stringify([shown, readFiles(state)])).not.toContain('planted');
  await run('destroy', 'none');
  expect([real(), await stack.state.list()]).toEqual([[], []]);
});
