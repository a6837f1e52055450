import { readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { error, Failure, hasErrors } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import { listWords } from '../core/spelling.js';
import { findBackend } from '../deploy/storage/find-backend.js';
import { readStackSettings } from '../language/index.js';
import type { ProjectOptions, StackOptions } from '../project/options.js';
import { initStack } from '../project/init-stack.js';
import { localFolder } from '../project/state-location.js';
import { holdsResources } from '../state/index.js';
import { checked, CHOICE, PROJECT, SHOW } from '../project/check-options.js';
import { realPathOf } from '../plugin/real-path.js';
import { writeProjectFile } from '../project/project-folder.js';
import { Workspace, withoutWorkspace, type ProjectHandle, type StackHandle } from '../project/workspace.js';
import {
  checkStackName,
  projectHandle,
  selectedStack,
  selectStack,
  stackFiles,
  stackHandle,
  stackPathOf,
} from '../project/stack-names.js';
import { numberEvents } from '../report/run-host.js';
import { callFunction } from './call-function.js';
import { createStack } from './stack.js';
import type { IsolateOption, Project, Stack, StackEntry } from './types.js';

async function listStacks(shared: Workspace<ProjectHandle>): Promise<StackEntry[]> {
  const { handle, files } = shared;
  const selected = selectedStack(handle.dir);
  const entries: StackEntry[] = [];
  for (const [name, path] of stackFiles(handle.dir)) {
    const entry = { name, selected: name === selected, sandbox: readStackSettings(files, path).value.sandbox };
    try {
      const { objects } = await findBackend(new Workspace(stackHandle(handle, { stack: name }), shared)).read();
      entries.push({ ...entry, resources: objects.length });
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      entries.push(entry);
    }
  }
  return entries;
}

/** The other stacks that would lose settings with this file. */
function extending({ files, handle }: Workspace<ProjectHandle>, path: string): string[] {
  const isIt = (other: string): boolean =>
    realPathOf(resolve(handle.dir, other)) === realPathOf(resolve(handle.dir, path));
  return [...stackFiles(handle.dir)].flatMap(([name, file]) => {
    const read: string[] = [];
    const recording: ProjectFiles = {
      ...files,
      read(each, maxBytes) {
        read.push(each);
        return files.read(each, maxBytes);
      },
    };
    readStackSettings(recording, file);
    return file !== path && read.some(isIt) ? name : [];
  });
}

async function removeStack(shared: Workspace<ProjectHandle>, name: string): Promise<void> {
  const { dir } = shared.handle;
  const backend = findBackend(new Workspace(stackHandle(shared.handle, { stack: name }), shared));
  const path = stackPathOf(dir, name);
  const users = extending(shared, path);
  if (users.length > 0) {
    const hint = `Move the settings that are still needed out of ${path}, and take it out of "extends" first.`;
    throw new Failure(error('stack-not-empty', `the stack ${name} is extended by ${listWords(users)}`, { hint }));
  }
  const [bytes, unsaved] = await backend.locked('stack remove', ({ state }) => {
    if (holdsResources(state)) {
      const hint = `Remove them first with: drystone destroy --stack ${name}`;
      throw new Failure(error('stack-not-empty', `the stack ${name} still holds resources`, { hint }));
    }
    const removed = readFileSync(join(dir, path));
    rmSync(join(dir, path));
    return Promise.resolve(removed);
  });
  // Another run may have taken the stack over, and be recording resources in its folder.
  if (hasErrors(unsaved)) {
    writeProjectFile(dir, path, bytes);
    throw new Failure(unsaved);
  }
  rmSync(join(dir, localFolder(name)), { recursive: true, force: true });
  if (selectedStack(dir) === name) selectStack(dir, undefined);
}

export function openProject(options: ProjectOptions & IsolateOption = {}): Promise<Project> {
  return withoutWorkspace((): Project => {
    const { host = {}, isolate } = checked('openProject', options, { ...PROJECT, isolate: 'true or false' });
    const handle = projectHandle(options);
    const call = <T>(work: (workspace: Workspace<ProjectHandle>) => T | Promise<T>): Promise<T> =>
      new Workspace({ ...handle, host: numberEvents(host) }).run(work);
    return {
      dir: handle.dir,
      validate: (choice = {}) => callFunction('validate', { dir: handle.dir, env: handle.env, host, isolate }, choice),
      listStacks: () => call(listStacks),
      initStack: (name, how = {}) =>
        call((workspace) =>
          initStack(
            workspace,
            name,
            checked('initStack', how, { sandbox: 'true or false', extends: 'text', copy: 'text' }),
          ),
        ),
      diffStacks: (a, b, show = {}) =>
        call(async (workspace) =>
          (await import('../deploy/diff-stacks.js')).diffStacks(workspace, a, b, checked('diffStacks', show, SHOW)),
        ),
      selectStack: (name) => call(() => selectStack(handle.dir, stackHandle(handle, { stack: name }).name)),
      removeStack: (name) => call((workspace) => removeStack(workspace, name)),
      openStack: (choice = {}) =>
        call(() => createStack(stackHandle(handle, checked('openStack', choice, CHOICE)), host, isolate)),
    };
  });
}

/** An inline program uses a stack file if `dir` has one of that name and no settings are given. */
function inlineHandle(options: StackOptions, program: NonNullable<StackOptions['program']>): StackHandle {
  const { env = process.env, host = {}, settings, config, lockTimeout } = options;
  const dir = resolve(options.dir ?? '.');
  const name = options.stack ?? (env.DRYSTONE_STACK || 'dev');
  checkStackName(name);
  if (options.server) {
    const hosted = stackHandle({ dir, program, env, host, lockTimeout }, options);
    return { ...hosted, stack: settings ?? hosted.stack };
  }
  return {
    dir,
    program,
    env,
    host,
    lockTimeout,
    name,
    stack: settings ?? stackFiles(dir).get(name) ?? {},
    overrides: config,
  };
}

export function openStack(options: StackOptions & IsolateOption = {}): Promise<Stack> {
  return withoutWorkspace(() => {
    const {
      program,
      host = {},
      isolate,
    } = checked('openStack', options, {
      ...PROJECT,
      ...CHOICE,
      program: 'an object',
      settings: 'an object',
      server: 'an object',
      isolate: 'true or false',
    });
    const handle = program ? inlineHandle(options, program) : stackHandle(projectHandle(options), options);
    return createStack(handle, host, isolate);
  });
}
