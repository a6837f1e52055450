import { createRequire } from 'node:module';
import { dirname, isAbsolute, join } from 'node:path';
import type { Jiti, JitiOptions } from 'jiti';

type Transform = NonNullable<JitiOptions['transform']>;
type Create = (id: string, options: JitiOptions, host: object) => Jiti;

const require = createRequire(import.meta.url);

/** Refused the file, jiti compiles it itself. */
function nativeImport(id: string | URL): Promise<unknown> {
  const path = String(id);
  const isFile = isAbsolute(path) || path.startsWith('file:');
  const isOwn = isFile && /\.[cm]?js$/.test(path) && !/[\\/]node_modules[\\/]/.test(path);
  return isOwn ? Promise.reject(new Error(`${path} is not left to Node`)) : import(path);
}

function onError(thrown: unknown): never {
  throw thrown;
}

/**
 * jiti's own `createJiti` leaves a plugin's JavaScript imports to Node, which caches them for good, so an edit would
 * not take effect. It has no option against that, so this wires up the same parts with another `nativeImport`.
 */
export function createJiti(id: string, options: JitiOptions): Jiti {
  const dist = join(dirname(require.resolve('jiti/package.json')), 'dist');
  const transform: Transform = (request) => (require(join(dist, 'babel.cjs')) as Transform)(request);
  const create = require(join(dist, 'jiti.cjs')) as Create;
  return create(id, { ...options, transform }, { onError, nativeImport, createRequire });
}
