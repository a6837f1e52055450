/**
 * The files that a plan is going to write. Their bytes are not known until apply, so a resource that reads one must
 * not take what is on the disk before then, nor what the plan remembers of it afterwards.
 */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ProjectFiles } from '../core/files.js';
import { reveal } from '../core/value.js';
import type { PlannedObject } from '../plugin/provider-contract.js';

type Stage = 'pending' | 'written';

/** The claim of a `local:File`. */
const FILE_CLAIM = /^file (.+) \(local\)$/s;
const stages = new WeakMap<ProjectFiles, Map<string, Stage>>();

export function noteFile(files: ProjectFiles, { claim, action }: PlannedObject, stage: Stage): void {
  const text = reveal(claim ?? null);
  const path = typeof text === 'string' ? FILE_CLAIM.exec(text)?.[1] : undefined;
  if (path === undefined) return;
  const known = stages.get(files) ?? new Map<string, Stage>();
  stages.set(files, known);
  if (action === 'none') known.delete(resolve(files.dir, path));
  else known.set(resolve(files.dir, path), stage);
}

function stageOf(files: ProjectFiles, path: string): Stage | undefined {
  return stages.get(files)?.get(resolve(files.dir, path));
}

export function isPending(files: ProjectFiles, path: string): boolean {
  return stageOf(files, path) === 'pending';
}

/** Throws as `files.read` does, or with the code `EPENDING` for a file that has yet to be written. */
export function readCurrent(files: ProjectFiles, path: string): Uint8Array {
  if (isPending(files, path)) throw Object.assign(new Error(`${path} has yet to be written`), { code: 'EPENDING' });
  return stageOf(files, path) === 'written' ? readFileSync(resolve(files.dir, path)) : files.read(path);
}
