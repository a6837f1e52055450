/** No policy can run on a program with errors. `destroy` then goes ahead, unless one of them might have blocked it. */
import { error, Failure, hasErrors, isError, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { LoadedStack } from '../../project/load-stack.js';

const hint = 'Nothing has been touched. Fix the errors first. To destroy without a policy, remove it from the program.';

function skippedPolicies({ program, policies }: LoadedStack, stack: string): Diagnostic[] {
  return [...program.policies.values()].flatMap((block) => {
    const { name, kind, stacks, nameSpan: span } = block;
    const compiled = policies.find((policy) => policy.name === name);
    // A plugin that has not been loaded may ask for it in its code, and a mistake may be in that very setting.
    const onDestroy = block.onDestroy ?? (block.broken || (compiled ? compiled.onDestroy : kind === 'plugin'));
    if (!onDestroy || stacks?.every(({ text }) => text !== stack)) return [];
    const message = `the policy ${name} cannot run, because the program has errors`;
    return (block.level ?? compiled?.level) === 'warn'
      ? warning('policy-unchecked', message, { hint: 'To see them, run: drystone preview', span })
      : error('policy-unchecked', message, { hint, span });
  });
}

export function destroyPolicies(loaded: LoadedStack, stack: string): Pick<LoadedStack, 'policies' | 'diagnostics'> {
  const errors = loaded.diagnostics.filter(isError);
  if (errors.length === 0) return { policies: loaded.policies, diagnostics: [] };
  const skipped = skippedPolicies(loaded, stack);
  const hidesPolicies =
    !loaded.program.complete &&
    errors.some(({ span }) => /^[^#\n]*\b(?:policies|include)["']?\s*:/m.test(span?.file.text ?? ''));
  if (hidesPolicies && !hasErrors(skipped))
    skipped.push(error('policy-unchecked', "the program's policies cannot be read, because it has errors", { hint }));
  if (hasErrors(skipped)) throw new Failure([...errors, ...skipped]);
  return { policies: [], diagnostics: skipped };
}
