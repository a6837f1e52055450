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
