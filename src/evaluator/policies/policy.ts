import type { Address } from '../../core/address.js';
import { warning, type Diagnostic } from '../../core/diagnostic.js';
import type { NodeValues } from '../../core/graph.js';
import type { SourceSpan } from '../../core/source.js';
import type { Mapping } from '../../core/value.js';
import type { PolicyLevel, PolicyResource, Violation } from '../../plugin/define-policy.js';
import { providerOfVendorType } from '../../plugin/plugin-loader.js';

/** A resource as a policy sees it, with its unknown and secret parts still marked. */
export interface Subject extends Omit<PolicyResource, 'properties' | 'unknown' | 'inputs'> {
  readonly inputs: Mapping;
  readonly value: Mapping;
}

export interface Verdict {
  readonly violations: readonly Violation[];
  /** Mistakes in the policy itself. They stop a run whatever its level. */
  readonly mistakes: readonly Diagnostic[];
  /** The check read an unknown, and has to run again at this resource's step. */
  readonly waitsFor?: Address | undefined;
}

export const PASSED: Verdict = { violations: [], mistakes: [] };

export interface Policy {
  readonly name: string;
  readonly span: SourceSpan;
  readonly level: PolicyLevel;
  /** Where it applies, unless its block lists stacks. */
  readonly defaultStacks?: readonly string[] | undefined;
  /** Whether it runs in `destroy`. Undefined if neither the program nor the plugin sets this. */
  readonly onDestroy: boolean | undefined;
  /** `checkResource` also sees what `up` deletes. */
  readonly seesDeletes?: boolean;
  /** A team server has set it, so the program's names for its providers mean nothing to it. */
  readonly imposed?: boolean;
  readonly covers: (type: string) => boolean;
  readonly checkResource?: ((subject: Subject, values: NodeValues) => Promise<Verdict>) | undefined;
  readonly checkPlan?: ((subjects: readonly Subject[], values: NodeValues) => Promise<Verdict>) | undefined;
}

export function notInDestroy(name: string, span: SourceSpan): Diagnostic {
  const hint = 'Add "onDestroy: true" to its block to run it there too, or "onDestroy: false" to silence this warning.';
  return warning('policy-unchecked', `the policy ${name} sees deletes, but does not run in destroy`, { hint, span });
}

/** In a pattern, `*` stands for any text. No patterns at all cover every type. `aws:*` and `azure:*` also cover the types of those providers that go by their vendors' names. */
export function typeMatcher(patterns: readonly string[] | undefined): (type: string) => boolean {
  if (!patterns) return () => true;
  const sources = patterns.map((pattern) => pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*'));
  const matcher = new RegExp(`^(?:${sources.join('|')})$`);
  // Azure ignores the letter case of a type, and a pattern with no API version is for all of them.
  const onAzure = new RegExp(matcher, 'i');
  return (type) => {
    const vendor = providerOfVendorType(type);
    if (vendor && patterns.includes(`${vendor}:*`)) return true;
    if (vendor !== 'azure') return matcher.test(type);
    return onAzure.test(type) || onAzure.test(type.replace(/@.*/, ''));
  };
}
