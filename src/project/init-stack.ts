/** Writes the file of a new stack. A stack's state is kept under its name, so a copied `state` is never shared. */
import { existsSync, statSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { error, Failure, hasErrors } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import { decodeText, encodeText } from '../core/text.js';
import { readStack, removeConfigValue, removeDeployed, setStackSetting, type StackFile } from '../language/index.js';
import { sourceNamedIn } from '../secrets/envelope.js';
import { isLocalKind } from '../secrets/key-source.js';
import { envelopesIn } from './config-envelopes.js';
import { schemaComment, schemaPath } from './editor-files.js';
import { writeProjectFile } from './project-folder.js';
import { stackFileHeader, stackFileText } from './stack-file.js';
import { keySourceOf } from './stack-key.js';
import { checkStackName, savedAsText, stackFiles, stackPathOf } from './stack-names.js';
import type { ProjectHandle, Workspace } from './workspace.js';

export interface InitStackOptions {
  readonly sandbox?: boolean | undefined;
  /** A file to build on. The path starts from `stacks`, or else from the project's folder. */
  readonly extends?: string | undefined;
  /** A stack whose settings to copy, without its encrypted values, its description and its note of a deployment. */
  readonly copy?: string | undefined;
}

export interface NewStack {
  /** It may have taken this from the settings that it copies or extends. */
  readonly sandbox: boolean;
  /** The secrets that were not copied, and the inherited ones whose key the new stack does not use. */
  readonly secretsToSet: readonly string[];
}

interface Draft {
  readonly bytes: Uint8Array;
  readonly leftOut: readonly string[];
}

function checkFree(dir: string, name: string): void {
  checkStackName(name);
  // Some file systems take names that differ only in case for one file.
  const taken = [...stackFiles(dir)].find(([other]) => other.toLowerCase() === name.toLowerCase());
  if (taken) {
    const hint = `Its settings are in ${taken[1]}.`;
    throw new Failure(error('stack-exists', `there is already a stack ${taken[0]}`, { hint }));
  }
  const hint = savedAsText(dir, name);
  if (hint) throw new Failure(error('stack-exists', `there is already a file for the stack ${name}`, { hint }));
}

/** Reads a stack as if its file held these bytes. It throws for a mistake in it, or in a file that it extends. */
function readAs(files: ProjectFiles, path: string, bytes: Uint8Array): StackFile {
  const read: ProjectFiles['read'] = (each, maxBytes) => (each === path ? bytes : files.read(each, maxBytes));
  const { value, diagnostics } = readStack({ ...files, read }, path);
  if (hasErrors(diagnostics)) throw new Failure(diagnostics);
  return value;
}

/** The path as `extends` takes it. */
function basePath(dir: string, given: string): string {
  const folder = join(dir, 'stacks');
  const candidates = [folder, dir].map((start) => resolve(start, given.replaceAll('\\', '/')));
  const found = candidates.find((path) => existsSync(path) && statSync(path).isFile());
  if (found) return relative(folder, found).split(sep).join('/');
  const hint = 'Name a file of settings that exists, such as stacks/_shared.yaml.';
  throw new Failure(error('not-found', `there is no file ${JSON.stringify(given)} to extend`, { hint }));
}

/** Another stack's secrets are left out: they may be its production credentials, under a key that is its own. */
function copyOf(files: ProjectFiles, source: string): Draft {
  const path = stackPathOf(files.dir, source);
  const { value: stack, diagnostics } = readStack(files, path);
  if (hasErrors(diagnostics)) throw new Failure(diagnostics);
  const leftOut = [...stack.config]
    .filter(([, { value }]) => envelopesIn(value).some(({ node }) => node.span.file.path === stack.file.path))
    .map(([key]) => key);
  const settings = setStackSetting(path, removeDeployed(path, files.read(path)), 'description', undefined);
  return { bytes: leftOut.reduce((bytes, key) => removeConfigValue(path, bytes, key), settings), leftOut };
}

/** Rewrites the generated comments of the stack `from`, so that they describe the new stack. */
function withHeader(bytes: Uint8Array, from: string, name: string, sandbox: boolean): Uint8Array {
  const { text, byteOrderMark } = decodeText(bytes);
  const header = stackFileHeader(name, sandbox);
  const old = [true, false].flatMap((mode) => [...stackFileHeader(from, mode).entries()]);
  return encodeText(
    old.reduce((all, [at, line]) => all.replace(line, header[at] ?? ''), text),
    byteOrderMark,
  );
}

/** The config values that are encrypted by a key service which the stack does not use. */
function unreadableSecrets(stack: StackFile): string[] {
  const isReadable = (kind: string): boolean => isLocalKind(kind) || kind === keySourceOf(stack)?.kind;
  return [...stack.config]
    .filter(([, { value }]) => !envelopesIn(value).every(({ text }) => isReadable(sourceNamedIn(text))))
    .map(([key]) => key);
}

export function initStack(
  { handle: { dir }, files }: Workspace<ProjectHandle>,
  name: string,
  options: InitStackOptions,
): NewStack {
  const { sandbox, copy, extends: base } = options;
  checkFree(dir, name);
  if (copy !== undefined && base !== undefined) {
    const hint = 'Leave one of them out. A copy extends the same files as its original.';
    throw new Failure(error('usage', 'a new stack cannot both copy a stack and extend a file', { hint }));
  }
  const path = `stacks/${name}.yaml`;
  const comment = existsSync(join(dir, schemaPath('stack'))) ? schemaComment('stack', path) : '';
  const draft: Draft =
    copy === undefined
      ? { bytes: Buffer.from(comment + stackFileText(name, sandbox ?? false)), leftOut: [] }
      : copyOf(files, copy);
  let { bytes } = draft;
  if (base !== undefined) bytes = setStackSetting(path, bytes, 'extends', basePath(dir, base));
  if (sandbox !== undefined && readAs(files, path, bytes).sandbox !== sandbox)
    bytes = setStackSetting(path, bytes, 'sandbox', sandbox);

  const stack = readAs(files, path, bytes);
  const secretsToSet = [...new Set([...draft.leftOut, ...unreadableSecrets(stack)])];
  writeProjectFile(dir, path, withHeader(bytes, copy ?? name, name, stack.sandbox));
  return { sandbox: stack.sandbox, secretsToSet };
}
