/** Plans from the schema alone, where the provider cannot be asked. */
import { Failure, warning } from '../../../core/diagnostic.js';
import { valueAt } from '../../../core/path.js';
import { containsUnknown, mapChildren, sameValue, UNKNOWN, type Value } from '../../../core/value.js';
import { lossInUpdate } from '../facts/destroys-data.js';
import { namingOf } from '../facts/naming.js';
import { decide, type Decider, type Decision, type PrivatePlan } from '../plan-object.js';
import { childShape, type Shape } from '../schema/shape.js';
import { outputsOf, restore, seal, toBase64 } from '../stored-object.js';
import { encodeValue } from '../values/codec.js';
import { propose } from '../values/propose.js';
import type { Recipe } from './recipe.js';
import type { Stub } from './stub.js';

/** How long a plan may go on after the stub has refused a request. Some clients retry for many minutes. */
const RETRY_MS = 4000;
/** What names a Kubernetes object that is given as a manifest. The schema does not look inside one. */
const MANIFEST_PARTS = ['apiVersion', 'kind', 'metadata.namespace', 'metadata.name'].map((path) =>
  `manifest.${path}`.split('.'),
);

/** The typed value with an unknown for each computed attribute that has no value. */
export function withUnknowns(shape: Shape, typed: Value): Value {
  return mapChildren(typed, (part, key) => {
    const isComputed = shape.kind === 'object' && shape.fields.get(String(key))?.computed;
    return part === null && isComputed ? UNKNOWN : withUnknowns(childShape(shape, key), part);
  });
}

/** A change to what names the object counts as a replacement, and any other as an update. */
export const approximate: Decider = async (type, checked, { prior }, inputs) => {
  if (prior && !containsUnknown(inputs) && sameValue(inputs, prior.inputs)) {
    return { action: 'none', replaceCauses: [], outputs: prior.outputs, warnings: [] };
  }
  const { shape } = type;
  const stored = prior && (await restore(type, prior));
  const proposed = propose(shape, stored?.state ?? null, checked.typed);
  // A computed value of no fixed type, such as a manifest's `object`, restates the inputs.
  const isRestated = (key: string): boolean =>
    childShape(shape, key).kind === 'dynamic' &&
    !Object.hasOwn(inputs, key) &&
    shape.fields.get(key)?.computed === true;
  const planned = stored
    ? mapChildren(proposed, (part, key) => (isRestated(String(key)) ? UNKNOWN : part))
    : withUnknowns(shape, proposed);
  const { name, parts = name ? [name] : [] } = namingOf(type);
  const renamed = [...parts, ...MANIFEST_PARTS].filter(
    (path) => prior && !sameValue(valueAt(inputs, path), valueAt(prior.inputs, path)),
  );
  const [state, config] = [planned, checked.typed].map((value) => toBase64(encodeValue(shape, value).msgpack));
  const notes: PrivatePlan = { planned: state, config, private: stored?.private, identity: undefined };
  return {
    action: !prior ? 'create' : renamed.length > 0 ? 'replace' : 'update',
    replaceCauses: renamed.map((path) => ({ path, reason: 'names it, so it probably cannot be changed in place' })),
    outputs: outputsOf(type, planned, { inputs: checked.inputs, shown: prior?.outputs }),
    private: seal(notes),
    ...(stored && lossInUpdate(checked, stored.state, planned)),
    warnings: [],
  };
};

/** Undefined if `work` cannot be done without a service, or crashes the provider twice. */
export async function unlessRefused<T>(stub: Stub, work: () => Promise<T>, tries = 2): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  let listener = (): void => undefined;
  const stuck = new Promise<undefined>((resolve) => {
    listener = () => void (timer ??= setTimeout(() => resolve(undefined), RETRY_MS));
  });
  stub.listeners.add(listener);
  try {
    return await Promise.race([work(), stuck]);
  } catch (thrown) {
    const problems = thrown instanceof Failure ? thrown.diagnostics : [];
    const isCrash = problems.some(({ code }) => code === 'provider-crashed');
    // A crash or a refused request may have been another call's, which a second try shows.
    if (isCrash || (timer && problems.length > 0))
      return tries > 1 ? await unlessRefused(stub, work, tries - 1) : undefined;
    throw thrown;
  } finally {
    stub.listeners.delete(listener);
    clearTimeout(timer);
  }
}

export function approximately(cause: string): Decider {
  return async (...question): Promise<Decision> => {
    const decision = await approximate(...question);
    const hint = 'An update may really be a replacement, and fewer values are checked.';
    const caveat = warning(
      'approximate-plan',
      `the plan for this ${question[0].name} is approximate, because ${cause}`,
      { hint },
    );
    return decision.action === 'none' ? decision : { ...decision, warnings: [caveat] };
  };
}

/** Asks the provider, and approximates only if that needs the real service. */
export function exactly(stub: Stub, { approximated = [] }: Recipe): Decider {
  const otherwise = approximately('its provider needs the real service to plan it');
  return async (type, checked, request, inputs) =>
    (approximated.includes(type.name) ? undefined : await unlessRefused(stub, () => decide(type, checked, request))) ??
    otherwise(type, checked, request, inputs);
}
