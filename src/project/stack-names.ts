import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseServerAddress } from '../cloud/team/address.js';
import { error, Failure } from '../core/diagnostic.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { decodeText } from '../core/text.js';
import type { Environment } from '../core/environment.js';
import { checked } from './check-options.js';
import type { ProjectOptions, ServerChoice, StackOptions } from './options.js';
import { DATA_FOLDER, ensureDataFolder, findProgram, namesIn, writeProjectFile } from './project-folder.js';
import type { ProjectHandle, StackHandle } from './workspace.js';

const STACK_NAME = /^[A-Za-z0-9][\w.-]{0,99}$/;
const SELECTED = `${DATA_FOLDER}/selected-stack`;

export function checkStackName(name: string): void {
  if (STACK_NAME.test(name) && !name.endsWith('.')) return;
  const stem = /[/\\]([\w-]+)\.ya?ml$/.exec(name)?.[1];
  const hint = stem
    ? `Write only its name: ${stem}`
    : 'Use letters, digits, "-" and "_", starting with a letter or a digit.';
  throw new Failure(error('no-stack', `${JSON.stringify(name)} cannot be the name of a stack`, { hint }));
}

/** The path of each stack's file, by name. */
export function stackFiles(dir: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const file of namesIn(join(dir, 'stacks'))) {
    const name = /^(.+)\.ya?ml$/i.exec(file)?.[1];
    if (!name || !STACK_NAME.test(name)) continue;
    const other = files.get(name);
    if (other) {
      const hint = 'Keep one, and remove or rename the other.';
      throw new Failure(error('no-stack', `the stack ${name} has two files, ${other} and stacks/${file}`, { hint }));
    }
    files.set(name, `stacks/${file}`);
  }
  return files;
}

/** Some editors add `.txt` to what they save. Adding the stack anew would lose its settings, `sandbox` among them. */
export function savedAsText(dir: string, name?: string): string | undefined {
  const file = namesIn(join(dir, 'stacks')).find((one) => {
    const stack = /^(.+)\.ya?ml\.txt$/i.exec(one)?.[1];
    return stack !== undefined && stack.toLowerCase() === (name ?? stack).toLowerCase();
  });
  return file && `Your editor saved it as stacks/${file}. Rename it to ${file.slice(0, -'.txt'.length)}.`;
}

const howToAdd = (name: string): string =>
  `To add a sandbox, run: drystone stack init ${name} --sandbox\nWithout --sandbox, it uses the real cloud.`;

export function stackPathOf(dir: string, name: string): string {
  const files = stackFiles(dir);
  const file = files.get(name);
  if (file) return file;
  checkStackName(name);
  const known = files.size > 0 ? `The stacks are ${listWords([...files.keys()])}. ` : '';
  const hint = savedAsText(dir, name) ?? didYouMean(name, files.keys()) ?? known + howToAdd(name);
  throw new Failure(error('no-stack', `there is no stack ${JSON.stringify(name)}`, { hint }));
}

export function selectedStack(dir: string): string | undefined {
  try {
    return decodeText(readFileSync(join(dir, SELECTED))).text.trim() || undefined;
  } catch {
    return undefined;
  }
}

export function selectStack(dir: string, name: string | undefined): void {
  if (name === undefined) return rmSync(join(dir, SELECTED), { force: true });
  ensureDataFolder(dir);
  writeProjectFile(dir, SELECTED, `${name}\n`);
}

export function chooseStack(dir: string, given: string | undefined, env: Environment): string {
  const chosen = given ?? (env.DRYSTONE_STACK || selectedStack(dir));
  if (chosen !== undefined) return chosen;
  const names = [...stackFiles(dir).keys()];
  const [first] = names;
  if (!first)
    throw new Failure(
      error('no-stack', 'this project has no stack yet', { hint: savedAsText(dir) ?? howToAdd('dev') }),
    );
  const hint = savedAsText(dir);
  if (hint) throw new Failure(error('no-stack', 'it is not clear which stack is meant', { hint }));
  if (names.length === 1) return first;
  throw new Failure(
    error('no-stack', `it is not clear which stack is meant: ${listWords(names, 'or')}`, {
      hint: `Add --stack ${first} to the command, or choose one for good with: drystone stack select ${first}`,
    }),
  );
}

function hostedHandle(project: ProjectHandle, name: string, server: ServerChoice): Omit<StackHandle, 'overrides'> {
  const kinds = {
    url: 'text',
    project: 'text',
    token: 'text',
    sandbox: 'true or false',
    baseStack: 'text',
    seed: 'text',
  } as const;
  const { url, token, sandbox = false, baseStack, seed } = checked('server', server, kinds);
  const address = url && server.project && parseServerAddress(`${url.replace(/\/+$/, '')}/${server.project}`);
  if (!address || !token || !name) {
    const hint = 'The url is like https://HOST. Only a server on this computer may use http://.';
    throw new Failure(error('usage', 'the option server needs url, project and token, and the option stack', { hint }));
  }
  checkStackName(name);
  const own = stackFiles(project.dir).get(name);
  const stack = own ?? (baseStack ? stackPathOf(project.dir, baseStack) : {});
  const hosted = { address: address.text, sandbox, borrowed: own === undefined, seed };
  return { ...project, name, stack, hosted, login: { url: address.origin, token } };
}

export function stackHandle(project: ProjectHandle, { stack, config, server }: StackOptions): StackHandle {
  if (server) return { ...hostedHandle(project, stack ?? '', server), overrides: config };
  const name = chooseStack(project.dir, stack, project.env);
  return { ...project, name, stack: stackPathOf(project.dir, name), overrides: config };
}

export function projectHandle({ dir = '.', env = process.env, host = {}, lockTimeout }: ProjectOptions): ProjectHandle {
  const found = findProgram(dir);
  return { dir: found.dir, program: found.programFile, env, host, lockTimeout };
}
