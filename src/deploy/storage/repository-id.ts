import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { withoutServerVariables } from '../../core/server-variables.js';
import type { StackHandle } from '../../project/workspace.js';

/**
 * A digest of the git remote `origin` and of the project's folder in that repository. All checkouts of one project give
 * the same one, over HTTPS or SSH and whoever signs in. Undefined without git or such a remote.
 */
export async function repositoryId({ dir, env }: StackHandle): Promise<string | undefined> {
  const options = { cwd: dir, env: { PATH: process.env.PATH, ...withoutServerVariables(env) }, timeout: 5000 };
  const git = async (...words: string[]): Promise<string> =>
    (await promisify(execFile)('git', words, options)).stdout.trim();
  try {
    const [url, folder] = await Promise.all([git('config', 'remote.origin.url'), git('rev-parse', '--show-prefix')]);
    const withoutLogin = url.replace(/^(?:\w+:\/\/)?(?:[^/]*@)?/, '');
    const remote = withoutLogin.replace(':', '/').replace(/(?:\.git)?\/*$/, '');
    return createHash('sha256').update(`${remote}\n${folder}`).digest('hex').slice(0, 16);
  } catch {
    return undefined;
  }
}
