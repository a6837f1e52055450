import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { withoutServerVariables } from '../core/server-variables.js';
import type { StackHandle } from './workspace.js';

export interface GitStatus {
  readonly commit?: string;
  /** The commit, if no branch is checked out. */
  readonly branch?: string | undefined;
  readonly uncommitted?: boolean;
}

/** Undefined if git fails, or is not there. */
async function git({ dir, env }: StackHandle, ...words: string[]): Promise<string | undefined> {
  // A repository's own settings may name a program to run as a file monitor.
  const settings = ['-c', 'core.fsmonitor=false', '--no-optional-locks'];
  // A partial clone would otherwise ask its remote for a commit that it lacks.
  const options = {
    cwd: dir,
    env: { PATH: process.env.PATH, ...withoutServerVariables(env), GIT_NO_LAZY_FETCH: '1' },
    timeout: 5000,
  };
  try {
    return (await promisify(execFile)('git', [...settings, ...words], options)).stdout;
  } catch {
    return undefined;
  }
}

/** Empty outside a repository, and without git. */
export async function gitStatus(handle: StackHandle): Promise<GitStatus> {
  const stdout = await git(handle, 'status', '--porcelain=v2', '--branch', '--untracked-files=no', '.');
  if (stdout === undefined) return {};
  const commit = /^# branch\.oid ([\da-f]+)$/m.exec(stdout)?.[1];
  const branch = /^# branch\.head (?!\(detached\))(.+)$/m.exec(stdout)?.[1] ?? commit;
  return { branch, ...(commit && { commit, uncommitted: /^[^#\n]/m.test(stdout) }) };
}

/**
 * True if the checkout does not descend from a commit that was in use at the time `usedAt`. False outside a repository.
 * A shallow clone, as CI makes, cannot tell, so it passes if its own commit is newer than that time.
 */
export async function lacksCommit(handle: StackHandle, commit: string, usedAt: string): Promise<boolean> {
  if (!/^[\da-f]+$/.test(commit)) return false;
  if ((await git(handle, 'merge-base', '--is-ancestor', commit, 'HEAD')) !== undefined) return false;
  const seconds = await git(handle, 'rev-list', '--max-count=1', '--timestamp', 'HEAD');
  if (seconds === undefined) return false;
  const isShallow = (await git(handle, 'rev-parse', '--is-shallow-repository'))?.trim() === 'true';
  return !isShallow || Number.parseInt(seconds, 10) * 1000 < Date.parse(usedAt);
}
