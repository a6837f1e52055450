import { isBuiltin } from 'node:module';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { TERRAFORM_PREFIX } from '../../plugin/plugin-loader.js';
import { sightFile, type Sighting } from './sighting.js';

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

/**
 * Sees a plugin's files, by following the imports that are written out in their text. Unlike a record of what was
 * loaded, that also finds the imports of a plugin that fails to load. An installed package counts by its manifest.
 */
export function sightPlugin(source: string, dir: string): Sighting[] {
  if (source.startsWith(TERRAFORM_PREFIX)) return [sightFile(join(dir, 'drystone.lock'))];
  const sightings: Sighting[] = [];
  const files = new Set(candidatesOf(source, dir));
  for (const file of files) {
    const sighting = sightFile(file);
    sightings.push(sighting);
    const real = sighting.files.at(-1) ?? file;
    if (typeof sighting.content === 'string' || !CODE_FILE.test(file)) continue;
    if (real.includes(`${sep}node_modules${sep}`)) continue;
    for (const [, , specifier = ''] of Buffer.from(sighting.content).toString().matchAll(SPECIFIER)) {
      for (const folder of new Set([dirname(file), dirname(real)])) {
        for (const candidate of candidatesOf(specifier, folder)) files.add(candidate);
      }
    }
  }
  return sightings;
}
