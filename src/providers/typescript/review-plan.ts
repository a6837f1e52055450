import { conformFields } from '../../core/conform.js';
import { isError, type Diagnostic } from '../../core/diagnostic.js';
import type { Path } from '../../core/path.js';
import {
  containsUnknown,
  entriesOf,
  isList,
  isMapping,
  mappingOf,
  reveal,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../core/value.js';
import type { Review } from '../../plugin/define-resource.js';
import type { Answer, PlannedObject, PlanRequest } from '../../plugin/provider-contract.js';
import { callPlugin, existingOf } from './call-plugin.js';
import { planObject } from './plan-object.js';
import { toPlugin } from './plugin-values.js';
import type { Bound } from './resource-type.js';
import { openPath } from './run-hook.js';

/** Leaves out what is unknown, and adds its paths to `unknown`. An item of a list becomes null, so that the others keep their positions. */
function knownPart(value: Value, path: Path, unknown: Path[]): Value {
  if (value === UNKNOWN) unknown.push(path);
  if (value === UNKNOWN || !containsUnknown(value)) return value === UNKNOWN ? null : value;
  if (isList(value)) return value.map((item, index) => knownPart(item, [...path, index], unknown));
  const fields = isMapping(value) ? entriesOf(value) : [];
  const known = fields.map(([key, field]) => [key, knownPart(field, [...path, key], unknown)] as const);
  return mappingOf(known.filter(([, field]) => field !== null));
}

/** Plans one object with a connection: against the service's own description of its type, and with its review. */
export async function planWithService(type: Bound, given: PlanRequest): Promise<Answer<PlannedObject>> {
  const { definition, instance, name } = type;
  const conformed = type.described ? conformFields(given.inputs, definition.inputs, name) : undefined;
  if (conformed?.problems.some(isError)) return { ok: false, problems: conformed.problems };
  const request = conformed ? { ...given, inputs: conformed.value } : given;
  const answer = planObject(type, request);
  if (!answer.ok || !definition.review || !['create', 'update'].includes(answer.value.action)) return answer;

  const planned = answer.value;
  const unknown: Path[] = [];
  const inputs = toPlugin(knownPart(reveal(planned.inputs), [], unknown) as Mapping);
  const prior = request.prior && existingOf(request.prior);
  const call = { hook: 'review', signal: instance.context.signal, inputs: planned.inputs };
  const result = await callPlugin(type, call, (context) =>
    definition.review?.({ ...context, inputs, unknown, prior, mark: request.mark }),
  );
  if (!result.ok) return { ok: false, problems: result.problems };

  const { replaces = [], mistakes = [], notes = [], redefines } = (result.value.fields ?? {}) as Review;
  const open = <T extends { readonly path: Path }>(one: T): T => ({ ...one, path: openPath(planned.inputs, one.path) });
  const problems = mistakes.map((mistake): Diagnostic => ({ code: 'invalid-value', ...open(mistake) }));
  if (problems.some(isError)) return { ok: false, problems };
  const replaced = prior && replaces.length > 0;
  return {
    ok: true,
    value: {
      ...planned,
      ...(replaced && { action: 'replace', replaceCauses: replaces.map(open), id: UNKNOWN }),
      ...(redefines && { redefines }),
      warnings: [...planned.warnings, ...problems],
      notes: [...(planned.notes ?? []), ...notes],
    },
  };
}
