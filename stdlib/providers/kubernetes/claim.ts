/** The real name of an object, whatever the version of its API. `namespace` is empty for one that is in none. */
export function claimOf(group: string, kind: string, namespace: string | undefined, name: string): string {
  return `${group || 'core'}/${kind}/${namespace ?? ''}/${name}`;
}
