/** An adapter throws problems as a `Failure`, whose text may quote secrets. These functions catch and redact it. */
import { Failure, type Diagnostic } from '../core/diagnostic.js';
import { Redactor } from '../core/redaction.js';
import type { Value } from '../core/value.js';
import type { Answer } from '../plugin/provider-contract.js';

/** Hides the secrets inside `values` wherever a provider has quoted them. */
export function redactProblems(problems: readonly Diagnostic[], values: readonly Value[]): Diagnostic[] {
  if (problems.length === 0) return [];
  const redactor = new Redactor(values);
  return problems.map((problem) => ({
    ...problem,
    message: redactor.redact(problem.message),
    hint: problem.hint && redactor.redact(problem.hint),
  }));
}

/** The problems that `thrown` carries. Anything else is a bug, and is thrown on. */
export function problemsOf(thrown: unknown, secrets: readonly Value[]): Diagnostic[] {
  if (thrown instanceof Failure) return redactProblems(thrown.diagnostics, secrets);
  throw thrown;
}

/** Runs `work`, and returns either its result or its redacted problems. */
export async function catchFailure<T>(secrets: readonly Value[], work: () => Promise<T>): Promise<Answer<T>> {
  try {
    return { ok: true, value: await work() };
  } catch (thrown) {
    return { ok: false, problems: problemsOf(thrown, secrets) };
  }
}
