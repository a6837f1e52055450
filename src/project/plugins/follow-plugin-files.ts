import { isBuiltin } from 'node:module';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { decodeText } from '../../core/text.js';
import { isLocked, isPath, LOCK_FILE, PULUMI_PREFIX } from '../../plugin/plugin-loader.js';
import { realPathOf } from '../../plugin/real-path.js';
import { programsAt } from '../../providers/pulumi/programs-at.js';

const SPECIFIER = /\b(?:from|import|require|URL)\s*\(?\s*(['"`])([^'"`\n]+)\1/g;
const CODE_FILE = /\.[cm]?[jt]sx?$/;
const EXTENSIONS = ['.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '.tsx', '.json'];
const PACKAGE_NAME = /^(?:@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/;

function manifestsOf(specifier: string, folder: string): string[] {
  const name = PACKAGE_NAME.exec(specifier)?.[0];
  if (!name || isBuiltin(specifier) || name === 'drystone') return [];
  const manifests: string[] = [];
  for (let dir = folder; dir !== dirname(dir); dir = dirname(dir)) {
    manifests.push(join(dir, 'node_modules', name, 'package.json'));
  }
  return manifests;
}

/** Every file that an import might turn out to mean, now or after the user has made it. */
function candidatesOf(specifier: string, folder: string): string[] {
  if (!/^\.\.?(?:[\\/]|$)/.test(specifier) && !isAbsolute(specifier)) return manifestsOf(specifier, folder);
  const path = resolve(folder, specifier);
  if (/\.(?:[cm]?[jt]sx?|json|ya?ml)$/i.test(path)) return [path, path.replace(/\.([cm]?)js(x?)$/, '.$1ts$2')];
  const completed = EXTENSIONS.flatMap((extension) => [path + extension, join(path, `index${extension}`)]);
  return [path, join(path, 'package.json'), ...completed];
}

function entriesOf(source: string, dir: string): string[] {
  if (isLocked(source)) return [join(dir, LOCK_FILE)];
  if (!source.startsWith(PULUMI_PREFIX)) return candidatesOf(source, dir);
  const path = source.slice(PULUMI_PREFIX.length);
  return isPath(path) ? programsAt(resolve(dir, path)) : [];
}

/**
 * Passes each file that a plugin may consist of to `read`, which gives its bytes if it has any. It follows the imports
 * that are written out in the text. Unlike a record of what was loaded, that also finds the imports of a plugin that
 * fails to load. An installed package counts by its manifest.
 */
export function followPluginFiles(source: string, dir: string, read: (file: string) => Uint8Array | undefined): void {
  const files = new Set(entriesOf(source, dir));
  for (const file of files) {
    const bytes = read(file);
    if (!bytes || !CODE_FILE.test(file)) continue;
    const real = realPathOf(file);
    if (real.includes(`${sep}node_modules${sep}`)) continue;
    for (const [, , specifier = ''] of decodeText(bytes).text.matchAll(SPECIFIER)) {
      for (const folder of new Set([dirname(file), dirname(real)])) {
        for (const candidate of candidatesOf(specifier, folder)) files.add(candidate);
      }
    }
  }
}
