import type { Diagnostic } from '../core/diagnostic.js';
import type { Answer, ApplyResult } from '../plugin/provider-contract.js';

/** What a user would have been told. `code`, `hint` and `path` are those of the first problem. */
export class HarnessError extends Error {
  override readonly name: string = 'HarnessError';
  readonly problems: readonly Diagnostic[];
  readonly code: Diagnostic['code'] | undefined;
  readonly hint: Diagnostic['hint'];
  readonly path: Diagnostic['path'];
  /** For a create, update or delete: what the engine would believe about its effect. */
  readonly outcome: ApplyResult['outcome'] | undefined;

  constructor(problems: readonly Diagnostic[], outcome?: ApplyResult['outcome']) {
    super(problems.map(({ message }) => message).join('\n'));
    const [first] = problems;
    this.problems = problems;
    this.code = first?.code;
    this.hint = first?.hint;
    this.path = first?.path;
    this.outcome = outcome;
    if (first?.stack) this.stack = `${this.stack}\nCaused by: ${first.stack}`;
  }
}

export function valueOf<T>(answer: Answer<T>): T {
  if (!answer.ok) throw new HarnessError(answer.problems);
  return answer.value;
}
