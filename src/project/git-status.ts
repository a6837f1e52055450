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

/** Empty outside a repository, and without git. */
export async function gitStatus({ dir, env }: StackHandle): Promise<GitStatus> {
  // A repository's own settings may name a program to run as a file monitor.
  const settings = ['-c', 'core.fsmonitor=false', '--no-optional-locks'];
  const words = [...settings, 'status', '--porcelain=v2', '--branch', '--untracked-files=no', '.'];
  const options = { cwd: dir, env: { PATH: process.env.PATH, ...withoutServerVariables(env) }, timeout: 5000 };
  try {
    const { stdout } = await promisify(execFile)('git', words, options);
    const commit = /^# branch\.oid ([\da-f]+)$/m.exec(stdout)?.[1];
    const branch = /^# branch\.head (?!\(detached\))(.+)$/m.exec(stdout)?.[1] ?? commit;
    return { branch, ...(commit && { commit, uncommitted: /^[^#\n]/m.test(stdout) }) };
  } catch {
    return {};
  }
}
