import { isError, type Diagnostic } from '../../core/diagnostic.js';
import { declarationOf, takesOtherFields } from '../../core/declaration.js';
import {
  containsSecret,
  fieldOf,
  isList,
  isMapping,
  reveal,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../core/value.js';
import type { Answer, Fact, PlannedObject, PlanRequest, RealObject } from '../../plugin/provider-contract.js';
import { fillName } from '../generate-name.js';
import { keepSpelling, withoutEarlyPromises } from './keep-spelling.js';
import { noteFile } from '../pending-files.js';
import { deriveInputs } from './plan-inputs.js';
import { lacksOutputs, mispredicted, planOutputs, predictOutputs } from './plan-outputs.js';
import { causeAt, changedInputs, hookCauses, replaceCauses } from './replace-causes.js';
import type { Bound, Instance } from './resource-type.js';
import { markedResult, runCheck, runHook, type HookScope } from './run-hook.js';

type Decision = Pick<
  PlannedObject,
  'action' | 'replaceCauses' | 'id' | 'inputs' | 'outputs' | 'destroysData' | 'deletingRules'
>;

/** Without a place, only the instance's name can tell one account or server from another. */
function claimScope({ place, context }: Instance, within: readonly Value[] | undefined): string[] {
  if (within?.length === 0) return [];
  if (place === undefined || place === 'unknown') return [`instance ${context.name}`];
  const parts = Object.keys(place).filter((part) => !within || within.includes(part));
  return parts.sort().map((part) => `${part} ${place[part]}`);
}

function planClaim(scope: HookScope, hook: 'claim' | 'parent'): Value | undefined {
  const { definition } = scope.type;
  if (!definition[hook]) return undefined;
  const result = markedResult(runHook(scope, hook, (context) => definition[hook]?.(context)));
  const claims = reveal(result ?? null);
  if (hook === 'claim' || !isList(claims)) return claimText(scope, hook, result);
  const texts = claims.flatMap((claim) => claimText(scope, hook, claim) ?? []);
  return containsSecret(result) ? secret(texts) : texts;
}

function claimText(scope: HookScope, hook: string, result: Value | undefined): Value | undefined {
  const { instance } = scope.type;
  const claim = reveal(result ?? null);
  if (claim === null) return undefined;
  if (claim === UNKNOWN) return result;
  const { name, within }: Mapping = isMapping(claim) ? claim : { name: claim };
  if (typeof name !== 'string') {
    const message = `${hook} of ${scope.type.name} must give text, or a mapping with "name" and "within"`;
    scope.problems.push({ code: 'plugin-error', message });
    return UNKNOWN;
  }
  const where = [instance.origin.source, ...claimScope(instance, isList(within) ? within : undefined)];
  const text = `${name} (${where.join(', ')})`;
  return containsSecret(result) ? secret(text) : text;
}

const factOf = (given: unknown): Fact => (given === 'unknown' ? given : Boolean(given));

function holdsData(scope: HookScope): Fact {
  const { holdsData: hook } = scope.type.definition;
  return factOf(typeof hook === 'function' ? reveal(runHook(scope, 'holdsData', hook).value ?? false) : hook);
}

/** Notes that were written after reading a secret are left out, because they may quote it. */
function notesOf(scope: HookScope): Pick<PlannedObject, 'notes'> {
  const { definition } = scope.type;
  if (!definition.notes) return {};
  const { value, secretsRead } = runHook(scope, 'notes', (context) => definition.notes?.(context));
  return isList(value) && secretsRead.length === 0 ? { notes: value.filter((note) => typeof note === 'string') } : {};
}

function deletesNothing(scope: HookScope, { inputs }: RealObject): boolean {
  const { definition } = scope.type;
  if (!definition.deletesNothing) return definition.stateOnly === true;
  const { value } = runHook({ ...scope, inputs }, 'deletesNothing', (context) => definition.deletesNothing?.(context));
  return value === true;
}

function decideCreate(scope: HookScope): Decision {
  const predictId = scope.type.definition.predict?.id;
  const id = (predictId && markedResult(runHook(scope, 'predict.id', predictId))) ?? UNKNOWN;
  const outputs = planOutputs(scope, predictOutputs(scope, undefined), { action: 'create' });
  const { inputs, type } = scope;
  const rules = type.definition.rulesFor && { deletingRules: hookCauses(scope, 'destroysData', Object.keys(inputs)) };
  return { action: 'create', replaceCauses: [], id, inputs, outputs, ...rules };
}

function decideChange(scope: HookScope, prior: RealObject, retyped: boolean | undefined): Decision {
  const { definition } = scope.type;
  const changed = changedInputs(scope.inputs, prior.inputs);
  const causes = replaceCauses(scope, prior.inputs, changed);
  const predictions = causes.length > 0 ? new Map<string, Value>() : predictOutputs(scope, prior.outputs);
  const stale = mispredicted(predictions, prior.outputs);
  if (!definition.update) {
    for (const name of stale) {
      const { from = [] } = declarationOf(fieldOf(definition.outputs ?? {}, name));
      const input = from.find((each) => Object.hasOwn(scope.inputs, each));
      causes.push(causeAt(input === undefined ? [] : [input], predictions.get(name)));
    }
  }
  if (causes.length > 0) {
    const outputs = planOutputs(scope, predictions, { action: 'create' });
    return { action: 'replace', replaceCauses: causes, id: UNKNOWN, inputs: scope.inputs, outputs };
  }
  // Finishing an object changes what its service reports, so they cannot be promised.
  const moves = prior.incomplete && definition.looseOutputs;
  const unfinished =
    definition.update !== undefined && (retyped || moves || lacksOutputs(definition.outputs, prior.outputs));
  const action = changed.length > 0 || stale.length > 0 || unfinished ? 'update' : 'none';
  const inputs = withoutEarlyPromises(scope.inputs, { fields: definition.inputs }) as Mapping;
  const outputs = planOutputs({ ...scope, inputs }, predictions, { action, prior: prior.outputs, changed });
  const destroysData = hookCauses(scope, 'destroysData', changed);
  return { action, replaceCauses: [], id: prior.id, inputs, outputs, ...(destroysData.length > 0 && { destroysData }) };
}

/** Several hooks that read one missing file would each say so. */
function distinct(problems: readonly Diagnostic[]): Diagnostic[] {
  return [...new Map(problems.map((each) => [JSON.stringify([each.message, each.path]), each])).values()];
}

/** Derives the plan for one object from its type's declarations and planning hooks. */
export function planObject(type: Bound, request: PlanRequest): Answer<PlannedObject> {
  const { definition } = type;
  const { prior } = request;
  const problems: Diagnostic[] = [];
  const { inputs: named, generatedName } = fillName(definition.naming, request, type.instance.context);
  const derived = deriveInputs({ type, inputs: named, problems });
  if (definition.check) problems.push(...runCheck({ type, inputs: derived, problems }));
  // The other hooks may count on what `check` has made sure of.
  if (problems.some(isError)) return { ok: false, problems: distinct(problems) };

  const inputs = keepSpelling(derived, prior?.inputs, { fields: definition.inputs }, !definition.update) as Mapping;
  const scope: HookScope = { type, inputs, before: prior?.inputs, outputs: prior?.outputs, problems };
  const planned: PlannedObject = {
    generatedName,
    ...(prior ? decideChange(scope, prior, request.retyped) : decideCreate(scope)),
    claim: planClaim(scope, 'claim'),
    parent: planClaim(scope, 'parent'),
    holdsData: holdsData(scope),
    ...(definition.rulesFor && { rulesFor: definition.rulesFor }),
    deleteFirst: factOf(definition.deleteBeforeReplace),
    deletesNothing: prior && deletesNothing(scope, prior),
    resumable: Boolean(definition.resumable),
    ...(type.instance.place === 'unknown' && takesOtherFields(definition.outputs ?? {}) && { openOutputs: true }),
    ...notesOf(scope),
    warnings: problems,
  };
  noteFile(type.instance.context.files, planned, 'pending');
  return problems.some(isError) ? { ok: false, problems: distinct(problems) } : { ok: true, value: planned };
}
