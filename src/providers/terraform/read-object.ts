import { reveal, type Mapping } from '../../core/value.js';
import type { RealObject } from '../../plugin/provider-contract.js';
import { minimalInputs } from './minimal-inputs.js';
import { checkResponse } from './read-diagnostics.js';
import { CLIENT, Refusal } from './session.js';
import { realObjectOf, receive, restore, send, withoutUnknowns } from './stored-object.js';
import type { ResourceType, Stored } from './stored-object.js';
import { markSecrets } from './values/mark-secrets.js';
import { tidyInputs } from './values/tidy-inputs.js';
import { toView } from './values/to-view.js';
import { followDrift, withoutWriteOnly } from './values/track-inputs.js';

async function refresh(type: ResourceType, before: Stored, signal: AbortSignal): Promise<Stored | undefined> {
  const response = await type.session.call('read', { ...send(type, before), client: CLIENT }, signal);
  checkResponse(response, type);
  const after = receive(type, response, before);
  return after.state === null ? undefined : { ...after, state: withoutUnknowns(after.state) };
}

/** Undefined if it is gone. */
export async function readObject(
  type: ResourceType,
  prior: RealObject,
  signal: AbortSignal,
): Promise<RealObject | undefined> {
  // Of a create that timed out, only the id is known.
  if (!prior.private) return importObject(type, reveal(prior.id) as string, prior.inputs, signal);
  const { shape } = type;
  const before = await restore(type, prior);
  const after = await refresh(type, before, signal);
  if (!after) return undefined;
  const drifted = followDrift(shape, reveal(prior.inputs), toView(shape, before.state), toView(shape, after.state));
  const inputs = markSecrets(shape, drifted ?? {}, prior.inputs) as Mapping;
  return realObjectOf(type, after, { inputs, shown: prior.outputs, fallbackId: prior.id });
}

/** Undefined if there is no such object, which only the read after the import shows. */
export async function importObject(
  type: ResourceType,
  id: string,
  written: Mapping | undefined,
  signal: AbortSignal,
): Promise<RealObject | undefined> {
  const { session, name, shape } = type;
  const response = await session.call('import', { type: name, id, client: CLIENT }, signal);
  checkResponse(response, type);
  const [found, ...more] = (response.imported ?? []).filter((each) => each.type === name);
  if (more.length > 0) {
    const message = `the id ${JSON.stringify(id)} stands for several objects of the type ${name}`;
    throw new Refusal([{ code: 'import-refused', message, hint: 'Give an id that names one of them.' }]);
  }
  const outline = found && receive(type, found);
  const stored = outline?.state ? await refresh(type, outline, signal) : undefined;
  if (!stored) return undefined;
  if (!written) return realObjectOf(type, stored, { inputs: await minimalInputs(type, stored), fallbackId: id });

  const given = withoutWriteOnly(shape, tidyInputs(shape, written));
  const real = followDrift(shape, reveal(given), reveal(given), toView(shape, stored.state));
  return realObjectOf(type, stored, { inputs: markSecrets(shape, real ?? {}, given) as Mapping, fallbackId: id });
}
