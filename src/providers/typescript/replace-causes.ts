import { childDeclaration, declarationOf, declaresAnywhere, type Declaration } from '../../core/declaration.js';
import type { Path } from '../../core/path.js';
import {
  containsUnknown,
  fieldOf,
  isList,
  isMapping,
  isUnknown,
  keysOf,
  reveal,
  sameValue,
  Secret,
  type Mapping,
  type Value,
} from '../../core/value.js';
import type { ReplaceCause } from '../../plugin/provider-contract.js';
import { isNothing } from '../../core/meaning.js';
import { openPath, runHook, type HookScope } from './run-hook.js';

export function causeAt(path: Path, value: Value | undefined): ReplaceCause {
  const reason = containsUnknown(value) ? 'may change, and cannot be changed in place' : 'cannot be changed in place';
  return { path, reason };
}

function canReplace(declaration: Declaration): boolean {
  return declaresAnywhere(declaration, ({ replaces }) => replaces);
}

function childrenOf(value: Value | undefined): Map<string | number, Value> {
  if (isList(value)) return new Map(value.entries());
  return new Map(isMapping(value) ? Object.entries(value) : []);
}

function declaredCauses(
  next: Value | undefined,
  prior: Value | undefined,
  declaration: Declaration,
  path: Path,
): ReplaceCause[] {
  if (!canReplace(declaration) || sameValue(next, prior)) return [];
  if (isNothing(next, declaration) && isNothing(prior, declaration)) return [];
  if (declaration.replaces || isUnknown(next)) return [causeAt(path, next)];
  if (next instanceof Secret || prior instanceof Secret) {
    const inner = declaredCauses(next && reveal(next), prior && reveal(prior), declaration, path);
    return inner.length > 0 ? [causeAt(path, next)] : [];
  }
  const [now, before] = [childrenOf(next), childrenOf(prior)];
  return [...new Set([...now.keys(), ...before.keys()])].flatMap((step) => {
    const child = declarationOf(childDeclaration(declaration, step));
    return declaredCauses(now.get(step), before.get(step), child, [...path, step]);
  });
}

/** What stands for a hook's reason while a value is not known, and where the reason could quote a secret. */
const STAND_INS = {
  replaces: { unknown: 'is not known yet, and may need a replacement', secret: 'cannot be changed in place' },
  destroysData: { unknown: 'is not known yet, and may delete data', secret: 'deletes data' },
};

export function hookCauses(scope: HookScope, hook: keyof typeof STAND_INS, changed: readonly string[]): ReplaceCause[] {
  const { definition } = scope.type;
  if (!definition[hook] || changed.length === 0) return [];
  const { value, secretsRead, stoppedAt } = runHook(scope, hook, (context) => definition[hook]?.(context));
  if (isUnknown(value)) {
    const path = stoppedAt === undefined ? changed.slice(0, 1) : [stoppedAt];
    return [{ path, reason: STAND_INS[hook].unknown }];
  }
  return (isList(value) ? value : []).map((cause) => {
    const { path, reason }: Mapping = isMapping(cause) ? cause : {};
    const open = openPath(scope.inputs, isList(path) ? (path as Path) : []);
    return {
      path: open,
      reason: typeof reason === 'string' && secretsRead.length === 0 ? reason : STAND_INS[hook].secret,
    };
  });
}

/** The inputs that differ. An unknown differs from everything. */
export function changedInputs(inputs: Mapping, before: Mapping): string[] {
  const removed = keysOf(before).filter((name) => !Object.hasOwn(inputs, name));
  return [...keysOf(inputs).filter((name) => !sameValue(inputs[name], fieldOf(before, name))), ...removed];
}

/** Why the changed inputs cannot be changed in place. Empty if they can. */
export function replaceCauses(scope: HookScope, before: Mapping, changed: readonly string[]): ReplaceCause[] {
  if (changed.length === 0) return [];
  const { inputs, type } = scope;
  if (!type.definition.update) return changed.map((name) => causeAt([name], fieldOf(inputs, name)));
  const declared = changed.flatMap((name) => {
    const declaration = declarationOf(fieldOf(type.definition.inputs, name));
    const { filledIn } = declarationOf(fieldOf(type.definition.outputs ?? {}, name));
    // Writing out the value that the service chose changes nothing.
    const chosen = filledIn === true ? fieldOf(scope.outputs ?? {}, name) : undefined;
    return declaredCauses(fieldOf(inputs, name), fieldOf(before, name) ?? chosen, declaration, [name]);
  });
  const taken = new Set(declared.map(({ path }) => JSON.stringify(path)));
  return [
    ...declared,
    ...hookCauses(scope, 'replaces', changed).filter(({ path }) => !taken.has(JSON.stringify(path))),
  ];
}
