/** A program chooses its providers' names, so `aws:s3:Bucket` may be `cloud:s3:Bucket` there. */
import type { Plan } from '../../engine/index.js';
import { PASSED, type Policy, type Subject } from '../../evaluator/index.js';
import { nameOfSource, writtenType } from '../../plugin/plugin-loader.js';
import type { ProviderBinding } from '../../state/index.js';

function usualType(
  binding: ProviderBinding | undefined,
  { type, providerType }: { type: string; providerType: string },
): string {
  if (!binding) return type;
  return writtenType(binding.source, nameOfSource(binding.source), providerType);
}

/** Makes a server's policy see each type under the name of its provider's source. */
export function withUsualTypes(policy: Policy, { resources, deletions, providers, recordBindings }: Plan): Policy {
  const usual = new Map<string, string>();
  const covered = new Set<string>();
  const keyOf = (isDeleted: boolean, { address, type }: Pick<Subject, 'address' | 'type'>): string =>
    `${isDeleted} ${type} ${address}`;
  const note = (isDeleted: boolean, subject: Pick<Subject, 'address' | 'type'>, type: string): void => {
    usual.set(keyOf(isDeleted, subject), type);
    if (policy.covers(type)) covered.add(subject.type);
  };
  for (const [address, { node }] of resources) {
    note(false, { address, type: node.type }, usualType(providers.get(node.provider), node));
  }
  for (const { object } of deletions.values())
    note(true, object, usualType(recordBindings.get(object.provider), object));

  const seen = (subjects: readonly Subject[]): Subject[] =>
    subjects
      .map((subject) => ({ ...subject, type: usual.get(keyOf(subject.action === 'delete', subject)) ?? subject.type }))
      .filter(({ type }) => policy.covers(type));
  const { checkResource, checkPlan } = policy;
  return {
    ...policy,
    covers: (type) => covered.has(type),
    checkResource:
      checkResource &&
      (async (subject, values) => {
        const [renamed] = seen([subject]);
        return renamed ? checkResource(renamed, values) : PASSED;
      }),
    checkPlan: checkPlan && ((subjects, values) => checkPlan(seen(subjects), values)),
  };
}
