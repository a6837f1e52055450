/** Loads the files that scripts/bundle.js joins, each from the code that V8 compiled for it during the build. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

/** A joined file is one function. `import()` is handed in, since it does not work in code that comes from a cache. */
type Joined = (
  module: { exports: object },
  exports: object,
  require: (id: string) => unknown,
  urlOf: (path: string) => string,
  importModule: (id: string) => Promise<unknown>,
) => void;

const requireOther = createRequire(import.meta.filename);
const pathOf = (name: string): string => join(dirname(import.meta.filename), name);
const urlOf = (path: string): string => pathToFileURL(pathOf(path)).href;

export const loaded = new Map<string, { readonly script: Script; readonly exports: object }>();

/** Compiled code fits one build of Node alone. */
export function compiledPath(file: string): string {
  return `${file}.${process.version}-${process.platform}-${process.arch}.v8`;
}

/** V8 only compares the length of a source, so the file starts with the whole source that it was compiled from. */
function compiledFor(file: string, source: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(compiledPath(file));
    return source.equals(stored.subarray(0, source.length)) ? stored.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

function require(id: string): unknown {
  return /^\.\/.*\.cjs$/.test(id) ? loadJoined(id) : requireOther(id);
}

export function loadJoined(name: string): object {
  const file = pathOf(name);
  const known = loaded.get(file);
  if (known) return known.exports;
  const source = readFileSync(file);
  // Compiled code keeps the name that it was built under, so a path would be wrong once the package is installed.
  const filename = `drystone:cli/${basename(name)}`;
  const script = new Script(source.toString(), { filename, cachedData: compiledFor(file, source) });
  const module = { script, exports: {} };
  loaded.set(file, module);
  (script.runInThisContext() as Joined)(module, module.exports, require, urlOf, (id) => import(id));
  return module.exports;
}
