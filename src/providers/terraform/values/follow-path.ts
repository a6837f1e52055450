import { valueAt, type Path } from '../../../core/path.js';
import { isList, isMapping, reveal, Secret, type Value } from '../../../core/value.js';
import type { Decoded } from '../protocol/messages.js';
import { childShape, isSingle, type Shape } from '../schema/shape.js';

export interface Followed {
  /** The path into the typed value and the one into the view. Both stop at a set and at a dynamic value. */
  readonly typed: Path;
  readonly view: Path;
  /** The steps that lead on into a dynamic value. */
  readonly rest: Path;
  readonly shape: Shape;
  readonly writeOnly: boolean;
}

/** Follows a provider's path for as long as it fits the schema. */
export function followPath(root: Shape, path: Decoded<'AttributePath'> | null | undefined): Followed {
  const steps = (path?.steps ?? []).map((step) => step.name || (Object.hasOwn(step, 'key') ? step.key : step.index));
  const typed: (string | number)[] = [];
  const view: (string | number)[] = [];
  let shape = root;
  let writeOnly = false;
  for (const step of steps) {
    const field = shape.kind === 'object' ? shape.fields.get(String(step)) : undefined;
    const positional = shape.kind === 'list' || shape.kind === 'tuple';
    if (!field && !(typeof step === 'number' ? positional : shape.kind === 'map')) break;
    typed.push(step);
    if (!isSingle(shape)) view.push(step);
    writeOnly ||= field?.writeOnly === true;
    shape = childShape(shape, step);
  }
  return { typed, view, rest: shape.kind === 'dynamic' ? steps.slice(typed.length) : [], shape, writeOnly };
}

/** A path into the view, for the properties as they were written. It never leads into a secret, whose keys are secret. */
export function pathAsWritten(path: Path, written: Value): Path {
  const result: (string | number)[] = [];
  let value: Value | undefined = written;
  for (const step of path) {
    if (isList(value) && typeof step === 'string' && isMapping(reveal(value[0] ?? null))) {
      result.push(0);
      value = value[0];
    }
    if (value instanceof Secret) break;
    if (step === 0 && isMapping(value)) continue;
    result.push(step);
    value = valueAt(value, [step]);
  }
  return result;
}
