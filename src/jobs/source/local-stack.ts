/** A stack in a project's folder, as a command that asks for a run sees it. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { userConfigFolder } from '../../cloud/config-folder.js';
import { parseServerAddress, type ServerAddress } from '../../cloud/team/address.js';
import { error, Failure } from '../../core/diagnostic.js';
import { withoutServerVariables } from '../../core/server-variables.js';
import { readStackSettings } from '../../language/index.js';
import { realPathOf } from '../../plugin/real-path.js';
import { ownPaths } from '../../project/archives/own-files.js';
import { programOf } from '../../project/load-stack.js';
import type { ProjectOptions } from '../../project/options.js';
import { SecretFiles, statsOf } from '../../project/secret-sources/secret-files.js';
import { checkStackName, chooseStack, projectHandle, stackFiles } from '../../project/stack-names.js';
import { Workspace, type ProjectHandle } from '../../project/workspace.js';
import { keyFilePath } from '../../secrets/key-file.js';
import { packFolder } from './pack-folder.js';

export interface LocalStack {
  readonly server: ServerAddress;
  readonly name: string;
  /** What its file says. Undefined if it has none, as for a stack that was made on the server. */
  readonly sandbox: boolean | undefined;
}

export function findLocalStack(options: ProjectOptions, given: string | undefined): LocalStack {
  const workspace = new Workspace(projectHandle(options));
  const { dir, env } = workspace.handle;
  const name = chooseStack(dir, given, env);
  checkStackName(name);
  const file = stackFiles(dir).get(name);
  const settings = file === undefined ? undefined : readStackSettings(workspace.files, file);
  if (settings && !settings.value.sure) throw new Failure(settings.diagnostics);
  const program = programOf(workspace);
  const server = parseServerAddress((settings?.value.state ?? program.value.state)?.text ?? '');
  if (server) return { server, name, sandbox: settings?.value.sandbox };
  if (!program.value.complete) throw new Failure(program.diagnostics);
  const hint = `To move it there, run: drystone state migrate https://HOST/PROJECT --stack ${name}\nFor a new stack or a sandbox, put that address under "state" in drystone.yaml.`;
  throw new Failure(error('usage', `the stack ${name} is not on a team server`, { hint }));
}

/** Undefined outside a repository, in a folder that is ignored as a whole, and without git. */
async function ignoredByGit({ dir, env }: ProjectHandle): Promise<string[] | undefined> {
  const words = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--others', '--ignored', '--exclude-standard'];
  const options = { cwd: dir, env: { PATH: process.env.PATH, ...withoutServerVariables(env) }, maxBuffer: 2 ** 28 };
  const listing = await promisify(execFile)('git', [...words, '--directory'], options).catch(() => undefined);
  const paths = listing?.stdout.split('\0').filter(Boolean);
  return paths?.includes('./') ? undefined : paths;
}

/** The zip of the project's folder, and what it lacks because git ignores it. */
export async function packProject(options: ProjectOptions): Promise<{ zip: Buffer; ignored: string[] }> {
  const handle = projectHandle(options);
  const { dir, env } = handle;
  const ignored = await ignoredByGit(handle);
  const states = ownPaths(handle).filter((path) => statsOf(path)?.isDirectory());
  const others = [...(ignored ?? ['node_modules']), userConfigFolder(env), keyFilePath(env)].map((path) =>
    realPathOf(dir, path),
  );
  const root = realPathOf(dir);
  const leftOut = [...states, ...new SecretFiles(dir).paths, ...others];
  return {
    zip: packFolder(root, leftOut),
    ignored: (ignored ?? []).filter((path) => !/^\.(?:drystone|env|DS_Store)/.test(path)),
  };
}
