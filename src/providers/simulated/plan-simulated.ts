/** Plans a change to a simulated object, and says where the plan is only due to the simulation. */
import { formatPath, valueAt, type Path } from '../../core/path.js';
import { listWords } from '../../core/spelling.js';
import { isList, isMapping, isUnknown, keysOf, reveal, sameValue, withFields } from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';
import type { Answer, PlannedObject, Planner, PlanRequest, RealObject } from '../../plugin/provider-contract.js';
import { layOver, replaceParts, startsWith } from './layers.js';
import type { SimulatedObject } from './object-store.js';

/** True for a text that was invented for a lookup. */
type IsLookedUp = (text: string) => boolean;

const INVENTED = 'the sandbox had invented its value, so a real stack may see no change';

/** The id and the outputs, with the program's `sandboxOutputs` laid over them. */
export function withGiven<T extends RealObject | PlannedObject>(object: T, given: Mapping = {}): T {
  const { id } = layOver({ id: object.id }, given);
  const outputs = layOver(
    object.outputs,
    Object.hasOwn(object.outputs, 'id') ? given : withFields(given, [['id', undefined]]),
  );
  return { ...object, id, outputs };
}

/** The paths at which a planned value is known, and differs from the earlier one. */
function changedPaths(before: Value | undefined, after: Value | undefined, path: Path = []): Path[] {
  if (isUnknown(after) || sameValue(before ?? null, after ?? null)) return [];
  const isAlike =
    (isMapping(before) && isMapping(after)) || (isList(before) && isList(after) && before.length === after.length);
  if (!isAlike) return [path];
  const keys = isList(after) ? [...after.keys()] : [...new Set([before, after].flatMap(keysOf))];
  return keys.flatMap((key) => changedPaths(valueAt(before, [key]), valueAt(after, [key]), [...path, key]));
}

function withBlame(
  planned: PlannedObject,
  { object, invented }: SimulatedObject,
  isLookedUp: IsLookedUp,
): PlannedObject {
  const isInvented = (path: Path): boolean => {
    const value = reveal(valueAt(planned.inputs, path) ?? null);
    return invented.some((start) => startsWith(path, start)) || (typeof value === 'string' && isLookedUp(value));
  };
  if (planned.action === 'replace') {
    const replaceCauses = planned.replaceCauses.map((cause) =>
      isInvented(cause.path) ? { ...cause, reason: `${cause.reason}, but ${INVENTED}` } : cause,
    );
    return { ...planned, replaceCauses };
  }
  const changed = [...changedPaths(object.inputs, planned.inputs), ...changedPaths(object.outputs, planned.outputs)];
  // A mapping that was empty, such as `tags_all`, has no value that the program could have repeated.
  const blamed = changed.filter((path) => isInvented(path) && valueAt(object.outputs, path) !== undefined);
  if (planned.action !== 'update' || blamed.length === 0) return planned;
  const names = listWords([...new Set(blamed.map(formatPath))]);
  return {
    ...planned,
    notes: [
      blamed.length === changed.length ? `only ${names} differs, and ${INVENTED}` : `${names} differs, but ${INVENTED}`,
    ],
  };
}

/** The provider was given null in place of each placeholder, so it plans null for them. */
function withPlaceholders(planned: PlannedObject, { object, invented }: SimulatedObject): PlannedObject {
  const outputs = replaceParts(planned.outputs, (part, path) => {
    const isBlank = part === null || (isList(part) && part.length === 0);
    const isKept =
      isBlank && invented.some((start) => startsWith(path, start)) && valueAt(planned.inputs, path) === undefined;
    return isKept ? valueAt(object.outputs, path) : undefined;
  });
  return { ...planned, outputs };
}

/** `stored` is the simulated object that `request.prior` stands for. */
export async function planSimulated(
  planner: Planner,
  request: PlanRequest,
  stored: SimulatedObject | undefined,
  isLookedUp: IsLookedUp,
): Promise<Answer<PlannedObject>> {
  const { sandboxOutputs: given = {} } = request;
  const hadGiven = stored && keysOf(stored.given).length > 0;
  const prior =
    request.prior && hadGiven
      ? { ...request.prior, id: stored.object.id, outputs: stored.object.outputs }
      : request.prior;
  const answer = await planner.plan({ ...request, prior, markObjects: false });
  if (!answer.ok) return answer;
  const planned = stored ? withBlame(withPlaceholders(answer.value, stored), stored, isLookedUp) : answer.value;
  const isRegiven = stored && planned.action === 'none' && !sameValue(reveal(stored.given), reveal(given));
  const change = isRegiven && { action: 'update' as const, notes: ['its sandboxOutputs have changed'] };
  return { ok: true, value: { ...withGiven(planned, given), ...change } };
}
