/**
 * A built-in resource may live inside a simulated one, as an S3 object does in a simulated bucket. So the emulator gets
 * an object of the same name, for as long as the simulated one exists.
 */
import { conformFields } from '../../core/conform.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import type { ApplyRequest, Counterpart, SimulationHost } from '../../plugin/provider-contract.js';
import type { SimulatedObject } from './object-store.js';

type Made = SimulatedObject['counterpart'];

function callOf({ signal, progress }: ApplyRequest): Pick<ApplyRequest, 'signal' | 'progress' | 'checkpoint'> {
  return { signal, progress, checkpoint: () => Promise.resolve() };
}

function warn({ progress }: ApplyRequest, problems: readonly Diagnostic[]): undefined {
  progress(`warning: built-in resources cannot see it: ${problems[0]?.message}`);
  return undefined;
}

/** The emulator may refuse what the simulation has accepted. That matters only to built-in resources, so it is a warning. */
export async function createCounterpart(
  host: SimulationHost,
  wanted: Counterpart,
  request: ApplyRequest,
): Promise<Made> {
  const { source, config, type } = wanted;
  const emulated = await host.emulated(source, config);
  if (!emulated.ok) return warn(request, emulated.problems);
  const { provider, connection } = emulated.value;
  const { value: inputs, problems } = conformFields(wanted.inputs, provider.resourceSchema(type)?.inputs ?? {}, type);
  if (problems.length > 0) return warn(request, problems);
  const { mark, address = type } = request;
  const planned = await connection.plan({ type, address, inputs, mark });
  if (!planned.ok) return warn(request, planned.problems);
  const result = await connection.apply({ ...callOf(request), type, mark, action: 'create', planned: planned.value });
  return result.outcome === 'done'
    ? result.object && { ...wanted, object: result.object, mark }
    : warn(request, result.problems);
}

/** Gives the reasons why it cannot be deleted, such as that it is not empty. */
export async function deleteCounterpart(
  host: SimulationHost,
  made: NonNullable<Made>,
  request: ApplyRequest,
): Promise<readonly Diagnostic[]> {
  const { source, config, type, object: prior, mark } = made;
  const emulated = await host.emulated(source, config);
  if (!emulated.ok) return emulated.problems;
  const result = await emulated.value.connection.apply({ ...callOf(request), type, mark, action: 'delete', prior });
  return result.outcome === 'done' ? [] : result.problems;
}
