import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type mime from 'mime';

let types: typeof mime | undefined;

/** The media type for the first of these paths that has a known extension. */
export function contentTypeOf(...paths: readonly (string | undefined)[]): string | undefined {
  for (const extension of paths.map((path) => posix.extname(path ?? '')).filter(Boolean)) {
    // Planning is synchronous, and the table of types is loaded only for a program that has objects.
    types ??= (createRequire(import.meta.url)('mime') as { default: typeof mime }).default;
    const type = types.getType(extension);
    if (type) return type;
  }
  return undefined;
}
