/** What can be planned with the schema alone: to validate, in a sandbox, and while the settings are not known. */
import {
  childDeclaration,
  declarationOf,
  declaresAnywhere,
  type Declaration,
  type Declarations,
} from '../../core/declaration.js';
import type { ProjectFiles } from '../../core/files.js';
import { valueAt, type Path } from '../../core/path.js';
import {
  entriesOf,
  fieldOf,
  isList,
  isMapping,
  keysOf,
  mappingOf,
  sameValue,
  secret,
  UNKNOWN,
} from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';
import type { PlannedObject, PlanRequest, ReplaceCause } from '../../plugin/provider-contract.js';
import { fixAssets } from './assets.js';
import type { PulumiType } from './schema.js';

/** A Pulumi provider says neither which real name an object takes, nor whether it holds data. */
export const UNKNOWN_FACTS = { claim: UNKNOWN, holdsData: 'unknown' } as const;

export const causeAt = (path: Path): ReplaceCause => ({ path, reason: 'cannot be changed in place' });

/** The paths at which two values differ and the declaration passes `test`. None leads into a secret. */
export function changesWhere(
  before: Value | undefined,
  after: Value | undefined,
  declaration: Declaration,
  test: (declaration: Declaration) => boolean | undefined,
): Path[] {
  if (sameValue(before, after) || !declaresAnywhere(declaration, test)) return [];
  const parts = [before, after].filter((part) => part !== undefined && part !== null);
  if (test(declaration) || !parts.every((part) => isList(part) || isMapping(part))) return [[]];
  const steps = parts.flatMap((part): readonly Path[number][] =>
    isList(part) ? [...part.keys()] : keysOf(part as Mapping),
  );
  return [...new Set(steps)].flatMap((step) => {
    const inner = childDeclaration(declaration, step) ?? {};
    return changesWhere(valueAt(before, [step]), valueAt(after, [step]), inner, test).map((rest) => [step, ...rest]);
  });
}

/** Each declared output: as in `known`, or else unknown. */
export function orUnknown(declarations: Declarations, known: Mapping): Mapping {
  return mappingOf(
    entriesOf(declarations).map(([name, declared]) => {
      const value = fieldOf(known, name) ?? UNKNOWN;
      return [name, declarationOf(declared).secret ? secret(value) : value];
    }),
  );
}

export function planFromSchema(type: PulumiType, request: PlanRequest, files: ProjectFiles): PlannedObject {
  const { prior } = request;
  const declaration = { fields: type.schema.inputs };
  const inputs = fixAssets(request.inputs, declaration, files);
  const base = {
    ...UNKNOWN_FACTS,
    inputs,
    replaceCauses: [],
    deleteFirst: 'unknown',
    resumable: true,
    warnings: [],
  } as const;
  const outputs = orUnknown(type.schema.outputs, inputs);
  if (!prior) return { ...base, action: 'create', id: UNKNOWN, outputs };
  if (sameValue(inputs, prior.inputs)) return { ...base, action: 'none', id: prior.id, outputs: prior.outputs };
  const replaceCauses = changesWhere(prior.inputs, inputs, declaration, ({ replaces }) => replaces).map(causeAt);
  if (replaceCauses.length > 0) return { ...base, action: 'replace', replaceCauses, id: UNKNOWN, outputs };
  const isRemoved = (name: string): boolean => Object.hasOwn(prior.inputs, name) && !Object.hasOwn(inputs, name);
  return {
    ...base,
    action: 'update',
    id: prior.id,
    outputs: mappingOf(entriesOf(outputs).filter(([name]) => !isRemoved(name))),
  };
}
