import { posix } from 'node:path';
import mime from 'mime';

/** The media type for the first of these paths that has a known extension. */
export function contentTypeOf(...paths: readonly (string | undefined)[]): string | undefined {
  return paths.map((path) => mime.getType(posix.extname(path ?? ''))).find((type) => type !== null);
}
