/**
 * A plan holds functions, so it cannot be stored. Applying a saved one plans again under the lock, with the same keys
 * for new objects, and goes ahead only if everything that went in and everything that came out is the same.
 */
import { resolve } from 'node:path';
import { listWords } from '../../core/spelling.js';
import { mappingOf } from '../../core/value.js';
import type { PreviewOptions, UpOptions } from '../types.js';
import { deployStack } from '../deploy-stack.js';
import {
  checkPlanKind,
  planStack,
  prepareProgram,
  prepareState,
  previewStack,
  type Planned,
  type Prepared,
} from '../plan-stack.js';
import { seededKey } from '../seeded-key.js';
import type { Report } from '../../report/report.js';
import type { Workspace, StackHandle } from '../../project/workspace.js';
import { changeDigests, differing, digestOfValue, recordingWorkspace } from './digests.js';
import { outdated, readPlanFile, writePlanFile, type Digests } from './plan-file.js';

function prepare(workspace: Workspace, destroy: boolean | undefined): Promise<Prepared> {
  if (destroy) return prepareState(workspace, 'destroy');
  return prepareProgram(workspace, { expressions: [{ source: { path: 'config', text: 'config' } }] });
}

function inputsOf(
  { plan, files, prepared: { expressions, workspace } }: Planned,
  digests: ReadonlyMap<string, string>,
): Digests {
  const config = digestOfValue(plan.graph.values.get(expressions[0] ?? '') ?? null);
  const inline = digestOfValue([workspace.handle.program, workspace.handle.stack]);
  return mappingOf([...digests, ...Object.entries(files), ['the config', config], ['the program', inline]]);
}

export function previewAndSave(handle: StackHandle, path: string, options: PreviewOptions): Promise<[Report, Planned]> {
  const [recording, digests] = recordingWorkspace(handle);
  return recording.run(async (workspace) => {
    const seed = handle.hosted?.seed;
    const seeded = { ...options, keys: seed ? { get: (address: string) => seededKey(seed, address) } : undefined };
    const [report, planned] = await previewStack(await prepare(workspace, options.destroy), 'preview', seeded);
    const { plan, project, stack, lineage, serial, prepared } = planned;
    const { refresh, targets, exclude, replace, destroy } = options;
    const created = [...plan.resources].filter(([, { action }]) => action === 'create' || action === 'replace');
    const keys = mappingOf(created.map(([address, { key }]) => [address, key]));
    const body = {
      options: { refresh, targets, exclude, replace, destroy },
      keys,
      inputs: inputsOf(planned, digests),
      changes: changeDigests(plan),
    };
    const header = { kind: 'plan', project, stack, lineage, serial } as const;
    await writePlanFile(resolve(handle.dir, path), prepared.backend, header, body, !workspace.redactor.isEmpty);
    return [report, planned];
  });
}

export function applySaved(
  handle: StackHandle,
  operation: 'up' | 'destroy',
  path: string,
  options: UpOptions,
): Promise<Report> {
  const [recording, digests] = recordingWorkspace(handle);
  return recording.run(async (workspace) => {
    const prepared = await prepare(workspace, operation === 'destroy');
    const saved = await readPlanFile(resolve(handle.dir, path), prepared.backend, handle.name);
    checkPlanKind(saved.options.destroy === true, operation);
    return deployStack(prepared, operation, options, async (state, context) => {
      if (saved.lineage !== state.identity?.lineage || saved.serial !== state.serial)
        throw outdated("the stack's state has changed");
      const planned = await planStack(
        prepared,
        operation,
        state,
        { ...saved.options, keys: new Map(Object.entries(saved.keys)) },
        context,
      );
      const inputs = differing(saved.inputs, inputsOf(planned, digests));
      if (inputs.length > 0) throw outdated(`${listWords(inputs)} ${inputs.length > 1 ? 'are' : 'is'} different`);
      const changes = differing(saved.changes, changeDigests(planned.plan));
      if (changes.length > 0) throw outdated(`something outside has changed the plan for ${listWords(changes)}`);
      return planned;
    });
  });
}
