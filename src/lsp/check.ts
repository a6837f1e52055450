/** The diagnostics of `validate`, and those of the open files that `validate` does not read. */
import { resolve } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { programFromData, readStack } from '../language/index.js';
import { checkTestFile } from '../project/check-tests.js';
import { loadStack, programOf } from '../project/load-stack.js';
import { validateProject } from '../project/validate.js';
import { Workspace, type ProjectHandle } from '../project/workspace.js';
import type { ReportedDiagnostic } from '../report/report.js';
import type { BufferFiles, Snapshot } from './buffer-files.js';
import { KnownTypes } from './known-types.js';
import { ProjectModel } from './project-model.js';
import { scopeAt } from './scope-at.js';

type Shared = Workspace<ProjectHandle>;

/** The compiler checks a component even if its only use is switched off. */
async function checkUnusedComponent(shared: Shared, path: string): Promise<readonly Diagnostic[]> {
  const { value: program } = programOf(shared);
  const use = programFromData(shared.files, { resources: { unused: { type: `./${path}`, when: false } } });
  const workspace = new Workspace({ ...shared.handle, name: 'dev', stack: {}, overrides: undefined }, shared);
  const value = { ...program, resources: use.value.resources, code: undefined, complete: true };
  const { diagnostics } = await loadStack(workspace, { program: { value, diagnostics: [] }, standIn: true });
  return diagnostics.map((diagnostic) => ({ ...diagnostic, related: undefined }));
}

/** Unlike `validate`, this knows the fields of each resource's type. */
async function checkTests(shared: Shared, model: ProjectModel, path: string): Promise<Diagnostic[]> {
  const { value: program } = programOf(shared);
  const types = await KnownTypes.load(shared, program);
  return checkTestFile(shared, program, path, await scopeAt({ model, types, path, root: undefined }, ['tests']));
}

async function checkAlone(shared: Shared, model: ProjectModel, path: string): Promise<readonly Diagnostic[]> {
  const kind = model.isUsed(path) ? undefined : model.kindOf(path);
  if (kind === 'test') return checkTests(shared, model, path);
  if (kind === 'component') return checkUnusedComponent(shared, path);
  return kind === 'stack' ? readStack(shared.files, path).diagnostics : [];
}

export async function check(shared: Shared, files: BufferFiles, snapshot: Snapshot): Promise<ReportedDiagnostic[]> {
  const found = [...(await validateProject(shared, {})).diagnostics];
  let model: ProjectModel | undefined;
  for (const path of [...snapshot.buffers.keys()].filter((one) => !files.asked.has(resolve(files.dir, one)))) {
    model ??= new ProjectModel(snapshot);
    const diagnostics = await checkAlone(shared, model, path);
    found.push(...shared.report(diagnostics.filter(({ span }) => span?.file.path === path)));
  }
  return found;
}
