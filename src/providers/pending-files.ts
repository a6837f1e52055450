/**
 * The files that a plan is going to write. Their bytes are not known until apply, so a resource that reads one must
 * not take what is on the disk before then, nor what the plan remembers of it afterwards.
 */
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ProjectFiles } from '../core/files.js';
import { reveal, type Value } from '../core/value.js';
import { withCaseOnDisk } from '../platform/path-case.js';
import type { PlannedObject } from '../plugin/provider-contract.js';

type Stage = 'pending' | 'written';

/** The claim of a `local:File`. */
const FILE_CLAIM = /^file (.+) \(local\)$/s;
const stages = new WeakMap<ProjectFiles, Map<string, Stage>>();

const keyOf = ({ dir }: ProjectFiles, path: string): string => resolve(dir, withCaseOnDisk(dir, path));

/** The path of the file that has this claim. Undefined for any other object. */
export function claimedFile(claim: Value | undefined): string | undefined {
  const text = reveal(claim ?? null);
  return typeof text === 'string' ? FILE_CLAIM.exec(text)?.[1] : undefined;
}

export function noteFile(files: ProjectFiles, { claim, action }: PlannedObject, stage: Stage): void {
  const path = claimedFile(claim);
  if (path === undefined) return;
  const known = stages.get(files) ?? new Map<string, Stage>();
  stages.set(files, known);
  if (action === 'none') known.delete(keyOf(files, path));
  else known.set(keyOf(files, path), stage);
}

/** For a plan that is made again from the start. */
export function forgetFiles(files: ProjectFiles): void {
  stages.delete(files);
}

function stageOf(files: ProjectFiles, path: string): Stage | undefined {
  return stages.get(files)?.get(keyOf(files, path));
}

export function isPending(files: ProjectFiles, path: string): boolean {
  return stageOf(files, path) === 'pending';
}

/** Undefined if they cannot be read, which reading the file then explains. */
export function permissionsOf(dir: string, path: string): number | undefined {
  try {
    const stats = statSync(resolve(dir, path));
    return stats.isFile() ? stats.mode & 0o777 : undefined;
  } catch {
    return undefined;
  }
}

/** Whether it is a file that only its owner can read. */
export function isPrivate(dir: string, path: string): boolean {
  return ((permissionsOf(dir, path) ?? 0o644) & 0o044) === 0;
}

/** Throws as `files.read` does, or with the code `EPENDING` for a file that has yet to be written. */
export function readCurrent(files: ProjectFiles, path: string): Uint8Array {
  if (isPending(files, path)) throw Object.assign(new Error(`${path} has yet to be written`), { code: 'EPENDING' });
  return stageOf(files, path) === 'written' ? readFileSync(resolve(files.dir, path)) : files.read(path);
}
