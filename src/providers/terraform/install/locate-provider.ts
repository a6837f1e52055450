import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../../core/diagnostic.js';
import type { Answer } from '../../../plugin/provider-contract.js';
import { fromMirror } from './from-mirror.js';
import { fromRegistry } from './from-registry.js';
import { readLock, updateLock } from './lock-file.js';
import { cacheFolder } from '../../cache-folder.js';
import { parseSource } from './provider-source.js';
import type { LocatedProvider, LocateRequest } from './request.js';
import { parseConstraint, requireSatisfiable } from '../../version-constraint.js';

export { cacheFolder, type LocatedProvider, type LocateRequest };

async function locate(request: LocateRequest): Promise<LocatedProvider> {
  const { dir, env, upgrade, onLock } = request;
  const source = parseSource(request.source);
  const fits = parseConstraint(request.constraint);
  requireSatisfiable(source.text, request.constraint);
  const locked = readLock(dir).get(source.text);
  const pinned = locked && !upgrade && fits(locked.version) ? locked.version : undefined;
  const resolved = { ...request, source, fits, locked, pinned };
  const mirror = env['DRYSTONE_PROVIDER_MIRROR'];
  const { entry, ...located } = await (mirror ? fromMirror(resolved, resolve(dir, mirror)) : fromRegistry(resolved));
  if (entry && !isDeepStrictEqual(entry, locked)) {
    if (onLock) onLock(source.text, entry);
    else updateLock(dir, new Map([[source.text, entry]]));
  }
  return located;
}

/** Finds the locked version of a provider, or else the newest that fits, and installs it if it is not in the cache. */
export async function locateProvider(request: LocateRequest): Promise<Answer<LocatedProvider>> {
  try {
    return { ok: true, value: await locate(request) };
  } catch (thrown) {
    if (request.signal?.aborted) {
      return {
        ok: false,
        problems: [{ code: 'interrupted', message: `stopped before ${request.source} was installed` }],
      };
    }
    if (thrown instanceof Failure) return { ok: false, problems: thrown.diagnostics };
    if (!(thrown instanceof Error && 'syscall' in thrown)) throw thrown;
    const message = `the Terraform provider ${request.source} could not be installed: ${thrown.message}`;
    const hint = `Check the permissions and the free space of ${cacheFolder(request.env)}. To use another folder, set XDG_CACHE_HOME.`;
    return { ok: false, problems: [{ code: 'provider-not-installed', message, hint }] };
  }
}
