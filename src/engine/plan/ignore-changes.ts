import { childDeclaration, declarationOf, type Declaration } from '../../core/declaration.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import type { ResourceNode } from '../../core/graph.js';
import { EVERY, formatPath, valueAt, type Path, type PathPattern } from '../../core/path.js';
import { copyMarks } from '../../core/redaction.js';
import {
  containsSecret,
  containsUnknown,
  entriesOf,
  isList,
  isMapping,
  isUnknown,
  keysOf,
  mapChildren,
  mappingOf,
  reveal,
  Secret,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../core/value.js';
import type { Answer, PlannedObject, ResourceSchema } from '../../plugin/provider-contract.js';
import { identityOf, matchItems } from './match-items.js';

/** One place in the inputs, with the rest of each pattern that leads there. */
interface Position {
  readonly path: Path;
  readonly declaration: Declaration;
  readonly patterns: readonly PathPattern[];
  readonly problems: Diagnostic[];
}

function stepInto({ path, declaration, patterns, problems }: Position, step: string | number): Position {
  return {
    path: [...path, step],
    declaration: childDeclaration(declaration, step) ?? declarationOf('any'),
    patterns: patterns.flatMap(([first, ...rest]) => (first === EVERY || String(first) === `${step}` ? [rest] : [])),
    problems,
  };
}

const isIgnored = ({ patterns }: Position): boolean => patterns.some((pattern) => pattern.length === 0);

function withoutIgnored(value: Value, at: Position): Value {
  if (isIgnored(at)) return null;
  return at.patterns.length > 0 ? mapChildren(value, (child, key) => withoutIgnored(child, stepInto(at, key))) : value;
}

function keepInSet(desired: readonly Value[], prior: Value, at: Position): Value {
  const refuse = (message: string, hint: string): Value => {
    at.problems.push({ code: 'invalid-option', message, hint, path: at.path });
    return desired;
  };
  const name = formatPath(at.path);
  const { identifiedBy } = at.declaration;
  // A position in the program can name an item only while something else says which real one that is.
  const hidesIdentity = ([first, field]: PathPattern): boolean =>
    first !== EVERY && (!identifiedBy || field === undefined || identifiedBy.includes(String(field)));
  if (at.patterns.some(hidesIdentity)) {
    return refuse(
      `ignoreChanges names an item of ${name} by its position, and those items have no order`,
      `Write ${name}[*] to mean every item.`,
    );
  }
  const item = stepInto({ ...at, patterns: at.patterns.filter(([first]) => first === EVERY) }, 0);
  if (isIgnored(item)) return copyMarks(prior, desired);
  const real = reveal(prior);
  if (!isList(real) || real.length === 0) return desired;
  // Which item is which can only be told once they are known, so the plan promises nothing about any of them.
  const identify = (one: Value): Value => {
    const rest = withoutIgnored(one, item);
    return (identifiedBy && identityOf(rest, identifiedBy, item.declaration)) ?? rest;
  };
  if (containsUnknown(desired.map(identify))) return containsSecret([desired, prior]) ? secret(UNKNOWN) : UNKNOWN;

  const matches = matchItems(desired, real, item.declaration, identify);
  if (!matches) {
    return refuse(
      `some items of ${name} differ only in what ignoreChanges names, so there is no telling which is which`,
      `Write the values that they have now, or make them differ in something else, or ignore all of ${name}.`,
    );
  }
  return desired.map((one, index) => {
    const match = matches[index];
    return match === undefined ? one : (keepPrior(one, valueAt(prior, [match]), stepInto(at, index)) ?? one);
  });
}

function keepPrior(desired: Value | undefined, prior: Value | undefined, at: Position): Value | undefined {
  if (at.patterns.length === 0) return desired;
  if (isIgnored(at)) return prior === undefined ? undefined : copyMarks(prior, desired);
  if (prior === undefined || isUnknown(desired)) return desired;
  if (desired instanceof Secret) return secret(keepPrior(desired.reveal(), prior, at) ?? null);

  if (isList(desired)) {
    const { unordered, identifiedBy } = at.declaration;
    if (unordered || identifiedBy) return keepInSet(desired, prior, at);
    return mapChildren(desired, (item, index) => {
      const old = valueAt(prior, [index]);
      // An item that is new takes its own values.
      return old === undefined ? item : (keepPrior(item, old, stepInto(at, index)) ?? item);
    });
  }

  const old = prior instanceof Secret ? prior.reveal() : prior;
  if (!isMapping(old) || (desired !== undefined && !isMapping(desired))) return desired;
  const entries = new Map(entriesOf(desired ?? {}));
  for (const key of new Set([...entries.keys(), ...keysOf(old)])) {
    // An entry that the program has dropped is not brought back for the sake of something ignored inside every entry.
    const patterns = at.patterns.filter(([first, next]) => entries.has(key) || first !== EVERY || next === undefined);
    const kept = keepPrior(entries.get(key), valueAt(prior, [key]), stepInto({ ...at, patterns }, key));
    if (kept === undefined) entries.delete(key);
    else entries.set(key, kept);
  }
  return desired === undefined && entries.size === 0 ? undefined : mappingOf(entries);
}

/** The desired inputs, with the object's present values at the ignored paths. */
export function ignoreChanges(
  desired: Mapping,
  prior: Mapping,
  patterns: readonly PathPattern[] | undefined,
  schema: ResourceSchema | undefined,
): Answer<Mapping> {
  if (!patterns?.length) return { ok: true, value: desired };
  const root: Position = { path: [], declaration: { fields: schema?.inputs }, patterns, problems: [] };
  const value = keepPrior(schema?.normalize?.(desired) ?? desired, prior, root) as Mapping;
  return root.problems.length > 0 ? { ok: false, problems: root.problems } : { ok: true, value };
}

/** True if the program gives an object's content only to start with, so that it may since have gained data. */
export function ignoresContent({ options }: ResourceNode, { contentInput }: PlannedObject): boolean {
  return contentInput !== undefined && (options.ignoreChanges ?? []).some((one) => touches([contentInput], one));
}

/** True if a change at `path` touches what the pattern names. */
export function touches(path: Path, pattern: PathPattern): boolean {
  return path.every((step, index) => index >= pattern.length || pattern[index] === EVERY || pattern[index] === step);
}
