import semver from 'semver';
import { error, Failure } from '../core/diagnostic.js';

const CONDITION = /^(=|!=|>=?|<=?|~>)?\s*v?(\d{1,15})(?:\.(\d{1,15}))?(?:\.(\d{1,15}))?(-[\w.-]+)?(?:\+[\w.-]+)?$/;

export const isVersion = (text: string): boolean => /^\d[\w.+-]*$/.test(text) && semver.valid(text) !== null;

/** Reads Terraform's syntax, such as `~> 6.1, != 6.3.0`. A pre-release only fits a condition that names it exactly. */
export function parseConstraint(constraint = ''): (version: string) => boolean {
  const named = new Set<string>();
  const conditions = (constraint.trim() ? constraint.split(',') : []).map((part) => {
    const [, operator = '=', major, minor = '0', patch, tail = ''] = CONDITION.exec(part.trim()) ?? [];
    const bound = `${Number(major)}.${Number(minor)}.${Number(patch ?? 0)}${tail}`;
    if (!isVersion(bound)) {
      const hint = 'Write one version (6.46.0), a series (~> 6.46), or limits with a comma between (>= 6.1, < 7).';
      const message = `${JSON.stringify(constraint)} is not a version or a range of them`;
      throw new Failure(error('invalid-value', message, { hint }));
    }
    if (operator === '=') named.add(bound);
    if (operator !== '~>') return (version: string) => semver.cmp(version, operator as semver.Operator, bound);
    const next = patch === undefined ? `${Number(major) + 1}.0.0` : `${Number(major)}.${Number(minor) + 1}.0`;
    return (version: string) => semver.gte(version, bound) && semver.lt(version, next);
  });
  return (version) =>
    isVersion(version) &&
    (semver.prerelease(version) === null || named.has(semver.valid(version) ?? '')) &&
    conditions.every((holds) => holds(version));
}

/** False for a constraint that cannot be read. */
export function satisfies(version: string, constraint: string): boolean {
  return constraint.split(',').every((part) => CONDITION.test(part.trim())) && parseConstraint(constraint)(version);
}

/** Throws if the conditions contradict each other. If any version fits, then one at or just above a bound does. */
export function requireSatisfiable(source: string, constraint = ''): void {
  const bounds = constraint.split(',').flatMap((part) => semver.coerce(part, { includePrerelease: true }) ?? []);
  const tries = bounds.flatMap(({ version }) => [version, semver.inc(version, 'patch') ?? version]);
  if (['0.0.0', ...tries].some(parseConstraint(constraint))) return;
  const hint = 'A project uses one version of a provider. Change one of the versions that are asked for.';
  throw new Failure(error('provider-not-installed', `no version of ${source} fits all of ${constraint}`, { hint }));
}

export function newestFirst(versions: Iterable<string>): string[] {
  return semver.rsort([...new Set(versions)].filter(isVersion));
}

/** Returns a constraint that allows this version and the later ones that semantic versioning calls compatible. */
export function compatibleWith(version: string): string {
  if (semver.prerelease(version)) return version;
  const [major, minor, patch] = [semver.major(version), semver.minor(version), semver.patch(version)];
  return major === 0 ? `~> 0.${minor}.${patch}` : `~> ${major}.${minor}`;
}
