/**
 * Some providers read files by themselves during the apply, and do not say which. So every text in the properties of a
 * changing resource that is the path of a file, or of a folder inside the project, counts as one.
 */
import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve, sep } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { secretTexts } from '../../core/redaction.js';
import { limiter } from '../../core/scheduler.js';
import { listWords } from '../../core/spelling.js';
import { mappingOf, secret } from '../../core/value.js';
import type { Plan, PlannedResource } from '../../engine/index.js';
import { findFiles } from '../../project/project-files.js';
import type { Digests } from '../saved-plan/plan-file.js';

const OPEN_FILES = 16;

async function filesAt(dir: string, text: string): Promise<string[]> {
  const path = resolve(dir, text);
  const stats = await stat(path).catch(() => undefined);
  // The system's own files under /proc have no size, and change by themselves.
  if (stats?.isFile()) return stats.size > 0 ? [path] : [];
  // A name such as "stacks" or "site" may be a folder's by chance. A path to one has a slash in it.
  const isFolder = stats?.isDirectory() && path.startsWith(dir + sep) && /[/\\]/.test(text);
  return isFolder ? findFiles(path, '**').map((file) => resolve(path, file)) : [];
}

async function digestOf({ inputs }: PlannedResource, dir: string): Promise<string | undefined> {
  let hash: Hash | undefined;
  for (const text of secretTexts(secret(inputs))) {
    for (const file of await filesAt(dir, text)) {
      hash = (hash ?? createHash('sha256')).update(`\0${text}\0${file.slice(resolve(dir, text).length)}\0`);
      try {
        for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
      } catch {
        // The provider cannot read it either, and says so if it needs it.
      }
    }
  }
  return hash?.digest('base64url');
}

export async function digestProviderFiles({ resources }: Plan, dir: string): Promise<Digests> {
  const limit = limiter(OPEN_FILES);
  const reading = [...resources.values()].filter(({ action, info }) => action !== 'none' && info.traits.unknownFiles);
  const entries = reading.map(async (resource) => {
    const digest = await limit(() => digestOf(resource, dir));
    return digest === undefined ? [] : [[`a file that ${resource.node.id} names`, digest] as const];
  });
  return mappingOf((await Promise.all(entries)).flat());
}

/** Refuses a plan whose files have changed since it was made, as during its review. */
export async function checkFilesUnchanged(plan: Plan, files: Digests, dir: string): Promise<void> {
  const now = await digestProviderFiles(plan, dir);
  const changed = Object.keys({ ...files, ...now }).filter((name) => files[name] !== now[name]);
  if (changed.length === 0) return;
  const hint = 'Nothing has been touched. Make a new plan, and review that.';
  throw new Failure(error('plan-outdated', `${listWords(changed)} has changed since the plan was made`, { hint }));
}
