import { dirname, relative, resolve, sep } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { CHECKOUTS, isPath, PULUMI_PREFIX } from '../plugin/plugin-loader.js';

/** A path from the project's folder, with forward slashes. The folder itself is `.`. */
export function projectPath(dir: string, ...path: string[]): string {
  return (
    relative(dir, resolve(dir, ...path))
      .split(sep)
      .join('/') || '.'
  );
}

/** A source as the plugin loader takes it. A path is written from the file that names it. */
export function pluginSource(written: string, file: string, dir: string): string {
  if (written.startsWith(PULUMI_PREFIX))
    return PULUMI_PREFIX + pluginSource(written.slice(PULUMI_PREFIX.length), file, dir);
  if (!isPath(written)) return written;
  const path = projectPath(dir, dirname(file), written.replaceAll('\\', '/'));
  return path.startsWith('../') ? path : `./${path}`;
}

/** True if a file that came from git names a path outside its repository. `source` is as `pluginSource` gives it. */
export function leavesCheckout(source: string, file: string, dir: string): boolean {
  const path = projectPath(dir, file);
  if (!isPath(source) || !path.startsWith(`${CHECKOUTS}/`)) return false;
  return !source.startsWith(`./${path.slice(0, path.indexOf('/', CHECKOUTS.length + 1))}/`);
}

/** A problem with a plugin points at the plugin's own line if it has one, and then also at the line that names it. */
export function pluginDiagnostic(problem: Diagnostic, named: SourceSpan | undefined): Diagnostic {
  const { span } = problem;
  const related = span && named ? [{ message: 'used here', span: named }] : undefined;
  return { ...problem, span: span ?? named, related };
}
