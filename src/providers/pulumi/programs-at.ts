import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** The providers' programs in a folder, or the path itself if it is no folder. */
export function programsAt(path: string): string[] {
  try {
    const names = readdirSync(path).filter((name) => /^pulumi-resource-[\w-]+(?:\.exe)?$/.test(name));
    return names.sort().map((name) => join(path, name));
  } catch {
    return [path];
  }
}
