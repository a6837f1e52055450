import { posix } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import { fold, listWords, nearest } from '../core/spelling.js';

const stemOf = (path: string): string => posix.basename(path.replaceAll('\\', '/')).replace(/\.ya?ml$/i, '');

/** Adds to a message about the missing type `text` the project's component file that `from` most likely meant. */
export function withComponentFile(found: Diagnostic, files: ProjectFiles, text: string, from: string): Diagnostic {
  // A component from git cannot use the project's files.
  if (from.startsWith('.') || /[:@]/.test(text)) return found;
  const paths = files
    .glob('{*,*/*,components/*/*}.{yaml,yml}')
    .filter((path) => path !== from && !/^(?:stacks\/|node_modules\/)|(?:^|\/)drystone\.|\.test\./.test(path));
  const written = (path: string): string => posix.relative(posix.dirname(from), path).replace(/^(?!\.\.\/)/, './');
  const components = paths.filter((path) => path.startsWith('components/'));
  const stem = stemOf(text);
  const near = nearest(stem, components.map(stemOf));
  const match = paths.find((path) => fold(stemOf(path)) === fold(near ?? stem));
  if (match) {
    const fix = found.span && { span: found.span, text: written(match) };
    return { ...found, hint: `Did you mean "${written(match)}"?`, fix };
  }
  if (components.length === 0) return found;
  return { ...found, hint: `${found.hint ?? ''}\nThis project has ${listWords(components.map(written))}.`.trim() };
}
