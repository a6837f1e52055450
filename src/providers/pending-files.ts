/**
 * The files that a plan is going to write. Their bytes are not known until apply, so a resource that reads one must
 * not take what is on the disk before then, nor what the plan remembers of it afterwards. And what is
 * computed from one that holds a secret is secret.
 */
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ProjectFiles } from '../core/files.js';
import { containsSecret, reveal } from '../core/value.js';
import type { PlannedObject } from '../plugin/provider-contract.js';

type Stage = 'pending' | 'written';

/** The claim of a `local:File`. */
const FILE_CLAIM = /^file (.+) \(local\)$/s;
const stages = new WeakMap<ProjectFiles, Map<string, Stage>>();
const secretFiles = new WeakMap<ProjectFiles, Map<string, boolean>>();

export function noteFile(files: ProjectFiles, { claim, action, outputs }: PlannedObject, stage: Stage): void {
  const text = reveal(claim ?? null);
  const path = typeof text === 'string' ? FILE_CLAIM.exec(text)?.[1] : undefined;
  if (path === undefined) return;
  const secrets = secretFiles.get(files) ?? new Map<string, boolean>();
  secretFiles.set(files, secrets.set(resolve(files.dir, path), containsSecret(outputs)));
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

export function isSecretFile(files: ProjectFiles, path: string): boolean {
  return secretFiles.get(files)?.get(resolve(files.dir, path)) === true;
}

/** Undefined if they cannot be read, which reading the file then explains. */
export function permissionsOf(files: ProjectFiles, path: string): number | undefined {
  try {
    return statSync(resolve(files.dir, path)).mode & 0o777;
  } catch {
    return undefined;
  }
}

/** Throws as `files.read` does, or with the code `EPENDING` for a file that has yet to be written. */
export function readCurrent(files: ProjectFiles, path: string): Uint8Array {
  if (isPending(files, path)) throw Object.assign(new Error(`${path} has yet to be written`), { code: 'EPENDING' });
  return stageOf(files, path) === 'written' ? readFileSync(resolve(files.dir, path)) : files.read(path);
}
