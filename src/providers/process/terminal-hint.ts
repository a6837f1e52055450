import type { Diagnostic } from '../../core/diagnostic.js';

const NEEDS_TERMINAL = /credential_process|\/dev\/tty/;
const HINT =
  'A provider runs without a terminal, so a credential program cannot ask for a password or a code. If yours does, sign in first and pass the credentials in the environment, as in: aws-vault exec PROFILE -- drystone up';

/** Adds a hint to a provider's error if its cause may be that `spawnGuarded` gives the provider no terminal. */
export function withTerminalHint(problem: Diagnostic): Diagnostic {
  if (!NEEDS_TERMINAL.test(`${problem.message}\n${problem.hint}`)) return problem;
  return { ...problem, hint: problem.hint ? `${problem.hint}\n${HINT}` : HINT };
}
