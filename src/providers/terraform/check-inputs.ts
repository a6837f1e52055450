import { conformFields } from '../../core/conform.js';
import type { Declarations } from '../../core/declaration.js';
import { Failure, type Diagnostic } from '../../core/diagnostic.js';
import { reveal, type Mapping, type Value } from '../../core/value.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { declareFields } from './schema/declare.js';
import type { ObjectShape } from './schema/shape.js';
import { catchFailure } from '../catch-failure.js';
import { pathAsWritten } from './values/follow-path.js';
import { markSecrets } from './values/mark-secrets.js';
import { tidyInputs } from './values/tidy-inputs.js';
import { toTyped } from './values/to-typed.js';

export interface CheckedInputs {
  readonly name: string;
  readonly shape: ObjectShape;
  /** The view, with its secret marks. */
  readonly inputs: Mapping;
  readonly typed: Value;
}

export interface UncheckedInputs extends Pick<CheckedInputs, 'name' | 'shape'> {
  readonly written: Mapping;
  /** The default is the declarations of the shape's inputs. */
  readonly declarations?: Declarations;
  /** More values whose secrets a message must not quote. */
  readonly secrets: readonly Value[];
}

export function onWrittenPaths(problems: readonly Diagnostic[], written: Mapping): readonly Diagnostic[] {
  return problems.map((problem) =>
    problem.path ? { ...problem, path: pathAsWritten(problem.path, written) } : problem,
  );
}

/**
 * Checks the properties against their schema, and then runs `work`. A provider would report a mismatch as a bug
 * of its own.
 */
export async function withInputs<T>(
  unchecked: UncheckedInputs,
  work: (checked: CheckedInputs) => Promise<T>,
): Promise<Answer<T>> {
  const { name, shape, written, declarations = declareFields(shape, 'inputs'), secrets } = unchecked;
  const inputs = markSecrets(shape, tidyInputs(shape, written)) as Mapping;
  const result = await catchFailure([inputs, ...secrets], () => {
    const { problems } = conformFields(inputs, declarations, name);
    if (problems.length > 0) throw new Failure(problems);
    return work({ name, shape, inputs, typed: toTyped(shape, reveal(inputs)) });
  });
  return result.ok ? result : { ok: false, problems: onWrittenPaths(result.problems, written) };
}
