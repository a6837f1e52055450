import { posix } from 'node:path';
import { warning, type Diagnostic } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import type { SourceFile } from '../../core/source.js';
import { listWords } from '../../core/spelling.js';
import { pathFrom } from '../load-file.js';
import { lookAlikes } from '../look-alikes.js';
import type { Text } from '../node.js';

const GLOB_CHARACTERS = /[*?[\]{}()!]/g;
const TEST_FILE = /\.test\.ya?ml$/;
const LIKE_TEST_FILE = /\.test\.ya?ml(?:\.txt)?$/i;

const isPattern = ({ text }: Text): boolean => /[*?[{]/.test(text);
const patternOf = ({ text, span }: Text): string => pathFrom(span.file.path.replace(GLOB_CHARACTERS, '\\$&'), text);

/** The files that one item of `include` names. */
export function includedPaths(include: Text, files: ProjectFiles, found: Diagnostic[]): readonly string[] {
  const { text, span } = include;
  if (!isPattern(include)) return [pathFrom(span.file.path, text)];
  const paths = files
    .glob(patternOf(include))
    .map((path) => posix.normalize(path))
    .filter((path) => !TEST_FILE.test(path));
  if (paths.length === 0) {
    const hint = 'Check the spelling. The pattern starts from the folder of the file that names it.';
    found.push(warning('empty-include', `no file matches ${text}`, { span, hint }));
  }
  return paths;
}

/** Warns of files that a pattern just misses. One whose name the program mentions has another use, as a component has. */
export function skippedFiles(
  includes: readonly Text[],
  files: ProjectFiles,
  read: readonly SourceFile[],
): Diagnostic[] {
  const known = new Set(read.map(({ path }) => posix.normalize(path)));
  const isMentioned = (name: string): boolean =>
    read.some(({ text }) => {
      let at = text.indexOf(name);
      while (at > 0 && /[\w.-]/.test(text.charAt(at - 1))) at = text.indexOf(name, at + 1);
      return at >= 0;
    });
  return includes.filter(isPattern).flatMap((include) => {
    const skipped = lookAlikes(files, patternOf(include))
      .map((path) => posix.normalize(path))
      .filter((path) => !known.has(path) && !LIKE_TEST_FILE.test(path) && !isMentioned(posix.basename(path)));
    if (skipped.length === 0) return [];
    for (const path of skipped) known.add(path);
    const ending = /\w+(?=\}?$)/.exec(include.text)?.[0] ?? 'yaml';
    const message = `${listWords(skipped)} ${skipped.length > 1 ? 'are' : 'is'} not included by ${include.text}`;
    const hint = `To include a file, rename it so that it ends in exactly .${ending}. Otherwise move it to another folder.`;
    return [warning('skipped-file', message, { span: include.span, hint })];
  });
}

/** A file that holds a comment was left without content on purpose. */
export function emptyFile({ path, text }: SourceFile, { span }: Text): Diagnostic[] {
  if (/\S/.test(text)) return [];
  const hint = 'Check that you have saved it. If it is not needed, remove it.';
  return [warning('empty-include', `the included file ${path} is empty`, { span, hint })];
}
