/** `$archive(folder, options)`: checks the arguments, and leaves the work to the project's `ArchiveMaker`. */
import { posix } from 'node:path';
import type { ArchiveSource } from '../core/archive.js';
import { error, Failure } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import {
  containsSecret,
  containsUnknown,
  entriesOf,
  isList,
  isMapping,
  reveal,
  secret,
  UNKNOWN,
  type Json,
  type Value,
} from '../core/value.js';
import { FunctionError, optionsOf, withoutSecrets, type CallContext } from '../expression/index.js';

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

function sourceIn([folder, options, ...rest]: readonly Value[]): ArchiveSource {
  if (typeof folder !== 'string' || folder === '' || rest.length > 0)
    misuse('$archive takes the path of a folder, and perhaps a mapping of options');
  const { exclude, refuseProject } = optionsOf('archive', options, ['exclude', 'files', 'refuseProject']);
  if (typeof (refuseProject ?? false) !== 'boolean') misuse('"refuseProject" of $archive takes true or false');
  return { folder: folder.replaceAll('\\', '/'), exclude: patternsIn(exclude), refuseProject: refuseProject === true };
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

type Call = Pick<CallContext, 'readSecret'>;

interface ArchiveFunction {
  (this: Call, ...args: Json[]): string;
  readonly readAhead: (...args: Value[]) => void;
}

export function archiveFunction(files: ProjectFiles): ArchiveFunction {
  function archive(this: Call, ...args: Json[]): string {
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
    if (containsUnknown([folder, isMapping(options) ? { ...options, files: null } : options])) return;
    asFunctionError(() => files.archives?.read(sourceIn(args)));
  }
  return Object.assign(archive, { readAhead, isUntimed: true });
}

/** `archive` of a component or a program in code. Its arguments may hold unknowns and secrets. */
export function archiveInCode(files: ProjectFiles, args: readonly Value[]): Value {
  const host = archiveFunction(files);
  const call = { readSecret: containsSecret(args) };
  let mayQuoteSecret = false;
  try {
    // Before any secret is opened, so that a mistake in the path can still be explained.
    host.readAhead(...args.map(withoutSecrets));
    mayQuoteSecret = call.readSecret;
    const plain = args.map((arg) => reveal(arg));
    host.readAhead(...plain);
    const path = containsUnknown(plain) ? UNKNOWN : host.call(call, ...(plain as Json[]));
    return call.readSecret ? secret(path) : path;
  } catch (thrown) {
    if (!(thrown instanceof FunctionError)) throw thrown;
    const { code = 'expression-type', hint } = thrown.details;
    if (mayQuoteSecret) {
      const advice = 'The cause is not shown, because it might quote the secret. Try it with plain text in its place.';
      throw new Failure(error(code, 'archive failed while computing from a secret', { hint: advice }));
    }
    const inCode = (text: string): string => text.replaceAll('$archive', 'archive');
    throw new Failure(error(code, inCode(thrown.message), { hint: hint && inCode(hint) }));
  }
}
