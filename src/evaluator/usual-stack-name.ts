const SYNONYMS: readonly (readonly string[])[] = [
  ['prod', 'production', 'prd', 'live'],
  ['dev', 'development', 'develop'],
  ['staging', 'stage', 'stg'],
  ['test', 'testing', 'tst'],
];

/** One spelling for all the names that mean the same stack. */
export function usualName(name: string): string {
  const lower = name.toLowerCase();
  return SYNONYMS.find((names) => names.includes(lower))?.[0] ?? lower;
}

/** True if the stack has the name, or has it as a word: `prod-eu` and `Prod2` are `prod`, and `non-prod` is not. */
export function isStackOfKind(stack: string, kind: string): boolean {
  const words = stack.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map(usualName);
  const wanted = usualName(kind);
  const isNegated = (at: number): boolean => /^(no[nt]?|pre)$/.test(words[at - 1] ?? '');
  return usualName(stack) === wanted || words.some((word, at) => word === wanted && !isNegated(at));
}
