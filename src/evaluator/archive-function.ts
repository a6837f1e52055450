/** `$archive(folder, options)`: checks the arguments, and leaves the work to the project's `ArchiveMaker`. */
import { posix } from 'node:path';
import type { ArchiveRequest } from '../core/archive.js';
import { Failure } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import { containsUnknown, entriesOf, isList, isMapping, type Json, type Value } from '../core/value.js';
import { FunctionError, optionsOf, type CallContext, type HostFunction } from '../expression/index.js';

const EXAMPLE = "For example: $archive('api', { 'exclude': ['*.md'], 'files': { 'version.txt': '1.0' } }).";

function misuse(message: string, hint = EXAMPLE): never {
  throw new FunctionError(message, { code: 'expression-type', hint });
}

function patternsIn(exclude: Value | undefined): string[] {
  const patterns = isList(exclude) ? exclude : [exclude ?? []].flat();
  return patterns.map((pattern) => {
    if (typeof pattern !== 'string' || pattern.trim() === '') misuse('"exclude" of $archive takes a list of patterns');
    if (pattern.startsWith('!'))
      misuse(
        `the pattern ${JSON.stringify(pattern)} cannot start with "!"`,
        'To put a file back, give it under "files".',
      );
    return pattern;
  });
}

function textsIn(files: Value | undefined): Map<string, string> {
  const given = files ?? {};
  if (!isMapping(given)) misuse('"files" of $archive takes a mapping of paths to texts');
  const texts = new Map<string, string>();
  for (const [path, text] of entriesOf(given)) {
    const name = posix.normalize(path.replaceAll('\\', '/')).normalize();
    const quoted = JSON.stringify(path);
    if (/^(?:\/|[a-z]:|\.\.?(?:\/|$))|\/$|\p{Cc}/iu.test(name))
      misuse(`${quoted} is not the path of a file inside the archive`, 'Write a path such as config/settings.json.');
    if (typeof text !== 'string')
      misuse(`the file ${quoted} of $archive must be text`, 'Turn data into text with $toJson, $toYaml or $string.');
    if (texts.has(name)) misuse(`the file ${quoted} of $archive is given twice`, 'Remove one of them.');
    texts.set(name, text);
  }
  return texts;
}

function sourceIn([folder, options, ...rest]: readonly Value[]): Pick<ArchiveRequest, 'folder' | 'exclude'> {
  if (typeof folder !== 'string' || folder === '' || rest.length > 0)
    misuse('$archive takes the path of a folder, and perhaps a mapping of options');
  const { exclude } = optionsOf('archive', options, ['exclude', 'files']);
  return { folder: folder.replaceAll('\\', '/'), exclude: patternsIn(exclude) };
}

function asFunctionError<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    const { code, hint } = thrown.diagnostics[0] ?? {};
    throw new FunctionError(thrown.message, { code, hint });
  }
}

export function archiveFunction(files: ProjectFiles): HostFunction {
  function archive(this: CallContext, ...args: Json[]): string {
    const { archives } = files;
    if (!archives) throw new FunctionError('$archive cannot be used here');
    const request = {
      ...sourceIn(args),
      files: textsIn(isMapping(args[1]) ? args[1].files : undefined),
      isSecret: this.readSecret,
    };
    const path = asFunctionError(() => archives.make(request));
    this.readSecret ||= files.isSecret?.(path) === true;
    return path;
  }
  function readAhead(...args: Value[]): void {
    const [folder = null, options = null] = args;
    if (containsUnknown([folder, isMapping(options) ? (options.exclude ?? null) : options])) return;
    asFunctionError(() => files.archives?.read(sourceIn(args)));
  }
  return Object.assign(archive, { readAhead, isUntimed: true });
}
