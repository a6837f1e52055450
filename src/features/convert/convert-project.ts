/** `drystone convert`: writes a Drystone project beside a Pulumi project. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { error, Failure, hasErrors, isError } from '../../core/diagnostic.js';
import { listWords } from '../../core/spelling.js';
import { escaped, rewriteYaml } from '../../language/index.js';
import { LOCK_FILE } from '../../plugin/plugin-loader.js';
import { checked, PROJECT } from '../../project/check-options.js';
import { withChanges, writeChanges } from '../../project/file-changes.js';
import type { ProjectOptions } from '../../project/options.js';
import { programsIn } from '../../project/project-folder.js';
import { checkStackName, stackFiles } from '../../project/stack-names.js';
import { validateProject } from '../../project/validate.js';
import { withoutWorkspace, Workspace, type ProjectHandle } from '../../project/workspace.js';
import { nameFor } from '../../pulumi/addresses.js';
import { Config } from './config.js';
import { Draft, originOf, present } from './draft.js';
import { Findings } from './findings.js';
import { Packages } from './packages.js';
import { defaultBlock } from './provider-blocks.js';
import { entriesIn, readProject, textIn, type PulumiProject } from './read-project.js';
import { readStackValues, type StackValues } from './read-stack.js';
import type { Conversion } from './types.js';
import { listLockedSecrets, writeStack } from './write-stack.js';
import { convertProgram } from './yaml/convert-program.js';

const PROGRAM = 'drystone.yaml';

function checkFree(dir: string, { stacks }: PulumiProject): void {
  // Some file systems take names that differ only in case for one file.
  const taken = new Map([...stackFiles(dir)].map(([name, path]) => [name.toLowerCase(), path]));
  const inTheWay = [...programsIn(dir), ...stacks.flatMap(({ name }) => taken.get(name.toLowerCase()) ?? [])];
  if (inTheWay.length > 0) {
    const hint = 'To convert again, move that away first. Nothing has been changed.';
    throw new Failure(error('project-exists', `this folder already has ${listWords(inTheWay)}`, { hint }));
  }
  for (const stack of stacks) {
    checkStackName(stack.name);
    const first = stacks.find(({ name }) => name.toLowerCase() === stack.name.toLowerCase());
    if (first === stack) continue;
    const message = `${first?.file.path} and ${stack.file.path} would become the same stack`;
    throw new Failure(error('stack-exists', message, { hint: 'Move one of them away. Nothing has been changed.' }));
  }
}

function programText(project: PulumiProject, draft: Draft, { unconverted, leftOut }: Findings): string {
  const sources = [...new Set([project, project.program ?? project].map(({ file }) => file))];
  const description = textIn(project.root, 'description') ?? textIn(project.program?.root, 'description');
  const data = present({
    name: nameFor(project.name),
    description: description && escaped(description),
    program: project.program ? undefined : 'pulumi:.',
    unconverted: unconverted.length > 0 ? unconverted : undefined,
    ...draft.sections(),
  });
  const top = [...new Set([...entriesIn(project.root), ...entriesIn(project.program?.root)])];
  const origins = top.map((entry) => originOf([entry.key.toLowerCase().replace('configuration', 'config')], entry));
  return rewriteYaml(data, { files: sources, origins: [...origins, ...draft.origins], leftOut });
}

async function convert(workspace: Workspace<ProjectHandle>): Promise<Conversion> {
  const { handle, files } = workspace;
  const { dir } = handle;
  const findings = new Findings();
  const project = readProject(files, findings);
  checkFree(dir, project);
  const hadLock = existsSync(join(dir, LOCK_FILE));

  const stacks: StackValues[] = [];
  for (const stack of project.stacks) stacks.push(await readStackValues(stack, handle, findings));
  for (const { value } of stacks.flatMap(({ values }) => values)) workspace.redactor.learn(value);
  const packages = new Packages(workspace, project, findings);
  const config = new Config({ project, packages, findings });
  await config.read(stacks);

  const draft = new Draft();
  const used = project.program
    ? await convertProgram({ project, files, packages, config, findings, draft })
    : packages.dependencies();
  for (const name of new Set([...used, ...config.settings.keys()])) {
    const found = packages.find(name);
    if (!found) continue;
    const block = defaultBlock(found, (await packages.open(found)).settings, config.settings.get(name), stacks.length);
    draft.add('providers', found.name, block);
  }
  config.write(draft);
  const secretsToSet = listLockedSecrets(stacks, config, findings);

  const changes = new Map<string, Uint8Array>([[PROGRAM, Buffer.from(programText(project, draft, findings))]]);
  for (const values of stacks) {
    const path = `stacks/${values.stack.name}.yaml`;
    const drafted = withChanges(files, new Map(changes).set(path, new Uint8Array()));
    const { plugins, redactor } = workspace;
    changes.set(
      path,
      Buffer.from(await writeStack(new Workspace(handle, { files: drafted, plugins, redactor }), values, config)),
    );
  }
  checkFree(dir, project);
  writeChanges(files, changes);

  // Checking a program in another language would run it, and its packages may not be installed yet.
  const checks = project.program && !hasErrors(findings.diagnostics);
  const { plugins, redactor } = workspace;
  const fresh = new Workspace({ ...handle, env: { ...handle.env, DRYSTONE_STACK: undefined } }, { plugins, redactor });
  const mistakes = checks ? (await validateProject(fresh, {})).diagnostics.filter(isError) : [];
  const diagnostics = [...workspace.report(findings.diagnostics), ...mistakes];
  return {
    dir,
    name: nameFor(project.name),
    runtime: project.runtime,
    files: [...changes.keys(), ...(!hadLock && existsSync(join(dir, LOCK_FILE)) ? [LOCK_FILE] : [])],
    stacks: project.stacks.map(({ name }) => name),
    complete: !diagnostics.some(isError),
    secretsToSet,
    diagnostics,
  };
}

export function convertProject(options: ProjectOptions): Promise<Conversion> {
  return withoutWorkspace(() => {
    const { dir = '.', env = process.env, host = {}, lockTimeout } = checked('convertPulumiProject', options, PROJECT);
    return new Workspace({ dir: resolve(dir), program: PROGRAM, env, host, lockTimeout }).run(convert);
  });
}
