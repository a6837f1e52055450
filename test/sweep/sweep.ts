// Rehearses the types of a real provider, one after another in one process. docs/internals/terraform.md has the method.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdtempSync, rmSync } from 'node:fs';
import { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Declarations } from '../../src/core/declaration.js';
import { Failure, type Diagnostic } from '../../src/core/diagnostic.js';
import { containsUnknown, reveal, sameValue, type Json, type Mapping } from '../../src/core/value.js';
import type { Answer, Connection, SimulationHost } from '../../src/plugin/provider-contract.js';
import { simulate } from '../../src/providers/simulated/simulate.js';
import { openTerraformProvider } from '../../src/providers/terraform/index.js';
import { providerContext, type Fence } from '../support/terraform.js';
import { openIdChecker, type IdVerdict } from './id-checker.js';
import { smallestInputs, withEachBlock, type Place } from './smallest-inputs.js';

export const PROVIDERS = {
  aws: { region: 'us-east-1', availability_zone: 'us-east-1a' },
  azurerm: { location: 'westeurope' },
  google: { location: 'us-central1', region: 'us-central1', zone: 'us-central1-a', project: 'sandbox-project' },
  kubernetes: {},
};
export type ProviderName = keyof typeof PROVIDERS;

const HANG_MS = 60_000;
const signal = new AbortController().signal;

export interface Result {
  readonly type: string;
  /** `invalid`: no inputs were found that validate. `ok`: a resource plans as unchanged, or a lookup answers. */
  outcome: 'ok' | 'invalid' | 'error' | 'changed' | 'crash' | 'hang';
  inputs?: Mapping;
  detail?: string;
  approximate?: boolean;
  /** The provider made a request that the stub refused. */
  refused?: boolean;
  id?: string;
  idCheck?: { verdict: IdVerdict; complaint?: string };
}

const told = (problems: readonly Diagnostic[]) =>
  problems.map(({ message, hint = '' }) => `${message} ${hint}`).join('\n');

function valueOf<T>(answer: Answer<T>): T {
  if (answer.ok) return answer.value;
  throw new Failure(answer.problems);
}

function memoryHost(): SimulationHost {
  const entries = new Map<string, Json>();
  return {
    storage: () => ({
      get: (key) => entries.get(key),
      set: (key, value) => void entries.set(key, JSON.parse(JSON.stringify(value))),
      delete: (key) => void entries.delete(key),
      keys: (prefix) => [...entries.keys()].filter((key) => key.startsWith(prefix)).sort(),
    }),
    emulated: async () => ({ ok: false, problems: [{ code: 'provider-error', message: 'there is no emulator' }] }),
  };
}

/** Counts the requests that the stubs of this process refuse. */
function watchStubs() {
  const servers = new WeakSet<Server>();
  const onSocket = (message: any) => {
    const { server } = message.socket;
    if (!(server instanceof Server) || servers.has(server)) return;
    servers.add(server);
    server.on('connect', () => watch.refused++);
    server.on('request', (_, reply) => reply.on('finish', () => (watch.refused += Number(reply.statusCode === 403))));
  };
  const watch = { refused: 0, close: () => unsubscribe('net.server.socket', onSocket) };
  subscribe('net.server.socket', onSocket);
  return watch;
}

async function rehearse(connection: Connection, type: string, inputs: Mapping): Promise<Omit<Result, 'type'>> {
  const request = { type, address: type, mark: 'sweep000', inputs, signal };
  const planned = valueOf(await connection.plan(request));
  const call = { ...request, progress: () => {}, checkpoint: async () => {} };
  const applied = await connection.apply({ ...call, action: 'create', planned });
  if (applied.outcome !== 'done') throw new Failure(applied.problems);
  const prior = valueOf(await connection.read({ ...request, prior: applied.object! }))!;
  if (containsUnknown(prior.outputs)) throw new Error('an output is still unknown');
  const again = { ...request, generatedName: planned.generatedName };
  const second = valueOf(await connection.plan({ ...again, prior }));
  const id = reveal(prior.id) as string;
  if (second.action !== 'none') {
    const differing = Object.keys(second.outputs).filter((key) => !sameValue(second.outputs[key], prior.outputs[key]));
    return { outcome: 'changed', id, detail: `${second.action}: ${differing.join(', ')}` };
  }
  // An approximate plan compares inputs, and warns only of a change. So other recorded inputs make it show itself.
  const third = valueOf(await connection.plan({ ...again, prior: { ...prior, inputs: prior.outputs } }));
  const approximate = [...planned.warnings, ...third.warnings].some(({ code }) => code === 'approximate-plan');
  return { outcome: 'ok', id, approximate };
}

async function lookUp(connection: Connection, type: string, fields: Declarations, place: Place) {
  let failure: readonly Diagnostic[] = [];
  const { inputs, problems } = await smallestInputs(fields, place, async (tried) => {
    const answer = await connection.lookup({ type, inputs: tried, signal });
    if (answer.ok && containsUnknown(answer.value)) throw new Error('an output is still unknown');
    failure = answer.ok ? [] : answer.problems;
    return failure.filter(({ code }) => !/^(provider-|not-found)/.test(code));
  });
  if (problems.length > 0) return { outcome: 'invalid' as const, inputs, detail: told(problems) };
  if (failure.length > 0) throw new Failure(failure);
  return { outcome: 'ok' as const, inputs };
}

export interface Choice {
  /** Chooses among the names of the resource types, and among those of the lookups. */
  pick(types: readonly string[], kind: 'resources' | 'lookups'): readonly string[];
  /** In place of the smallest resource of a type, it rehearses one for each block in which values are invented. */
  readonly blocks?: boolean | undefined;
}

export async function sweep(fence: Fence, name: ProviderName, choice: Choice) {
  const [source, place] = [`hashicorp/${name}`, PROVIDERS[name]];
  const dir = mkdtempSync(join(tmpdir(), 'drystone-sweep-'));
  const context = providerContext(dir, fence.env);
  const provider = valueOf(await openTerraformProvider({ source, dir, env: fence.env }));
  const stubs = watchStubs();
  const connect = async () => valueOf(await simulate(provider, {}, context, memoryHost()));
  let connection = await connect();

  /** The simulation starts a provider again after a crash, so a new process is the sign of one. */
  async function attempt(type: string, work: () => Promise<Omit<Result, 'type'>>, starts = 0): Promise<Result> {
    const [processes, refused] = [fence.started().length + starts, stubs.refused];
    let timer: NodeJS.Timeout | undefined;
    const hang = new Promise<Omit<Result, 'type'>>((resolve) => {
      timer = setTimeout(() => resolve({ outcome: 'hang' }), HANG_MS);
    });
    const result = await Promise.race([work(), hang]).catch((thrown): Omit<Result, 'type'> => {
      if (!(thrown instanceof Failure)) return { outcome: 'crash', detail: thrown.stack };
      const isCrash = thrown.diagnostics.some(({ code }) => code === 'provider-crashed');
      return { outcome: isCrash ? 'crash' : 'error', detail: told(thrown.diagnostics) };
    });
    clearTimeout(timer);
    const crash = fence.started().length > processes && { outcome: 'crash' as const };
    const whole = { type, ...result, ...crash, refused: stubs.refused > refused };
    if (whole.outcome === 'crash' || whole.outcome === 'hang') connection = await connection.close().then(connect);
    return whole;
  }

  const lookups: Result[] = [];
  const resources: Result[] = [];
  try {
    for (const type of choice.pick(provider.lookupTypes, 'lookups')) {
      const fields = provider.lookupSchema(type)!.inputs;
      lookups.push(await attempt(type, () => lookUp(connection, type, fields, place)));
    }
    const validator = provider.offline({}, context);
    for (const type of choice.pick(provider.resourceTypes, 'resources')) {
      const validate = async (inputs: Mapping) => {
        const answer = await validator.plan({ type, address: type, mark: 'sweep000', inputs });
        if (!answer.ok && answer.problems[0]?.code === 'provider-crashed') throw new Failure(answer.problems);
        return answer.ok ? [] : answer.problems;
      };
      const find = async (fields: Declarations) => {
        const { inputs, problems } = await smallestInputs(fields, place, validate);
        return {
          outcome: problems.length > 0 ? ('invalid' as const) : ('ok' as const),
          inputs,
          detail: told(problems),
        };
      };
      const schema = provider.resourceSchema(type)!;
      for (const fields of choice.blocks ? withEachBlock(schema) : [schema.inputs]) {
        // The validating process exits when it is idle, so its starts say nothing.
        resources.push(await attempt(type, () => find(fields), Infinity));
      }
    }
    for (const result of resources.filter(({ outcome }) => outcome === 'ok')) {
      Object.assign(result, await attempt(result.type, () => rehearse(connection, result.type, result.inputs!)));
    }
    if (!choice.blocks && (name === 'azurerm' || name === 'google')) {
      const checker = await openIdChecker(source, dir, context);
      for (const result of resources) if (result.id) result.idCheck = await checker.check(result.type, result.id);
      await checker.close();
    }
  } finally {
    stubs.close();
    await connection.close();
    rmSync(dir, { recursive: true, force: true });
  }
  return { version: provider.version, resources, lookups };
}
