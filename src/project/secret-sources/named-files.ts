/**
 * A program does not say which files it reads and writes. So every word of its properties counts as a path, and of
 * the scripts that they name.
 */
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { secretTexts } from '../../core/redaction.js';
import { decodeText } from '../../core/text.js';
import { reveal, secret, type Mapping, type Value } from '../../core/value.js';
import { statsOf, type SecretFiles } from './secret-files.js';

const LONGEST_PATH = 1024;
const LARGEST_SCRIPT = 256 * 1024;
const SCRIPT_NAME = /\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1|bat|cmd)$/i;

export function textsIn(value: Value): string[] {
  return [...secretTexts(secret(value))].filter((text) => text.length <= LONGEST_PATH);
}

/** Each text as a whole, what it has between quotes, and its words, as a shell or a script would take them. */
function wordsOf(value: Value): string[] {
  const words = [...secretTexts(secret(value))].flatMap((text) => [
    text,
    ...text.split(/["']/),
    ...text.split(/[\s"'`;|&<>()=,@:]+/),
  ]);
  return textsIn(words);
}

/** Empty for anything but a script. */
function scriptAt(path: string): string {
  const stats = statsOf(path);
  if (!stats?.isFile() || stats.size === 0 || stats.size > LARGEST_SCRIPT) return '';
  try {
    const { text } = decodeText(readFileSync(path));
    return SCRIPT_NAME.test(path) || text.startsWith('#!') ? text : '';
  } catch {
    return '';
  }
}

function wordsIn(inputs: Mapping, from: string): string[] {
  const words = new Set(wordsOf(inputs));
  // The loop also visits the words that it adds, so it follows a script that runs another.
  for (const word of words) for (const inner of wordsOf(scriptAt(resolve(from, word)))) words.add(inner);
  return [...words];
}

function folderOf(dir: string, inputs: Mapping): string {
  const own = reveal(inputs.dir ?? inputs.working_dir ?? null);
  return typeof own === 'string' ? resolve(dir, own) : dir;
}

/** A name such as "site" may be a folder's by chance. A path to one has a slash in it. */
export function isSecretPath(files: SecretFiles, text: string, from: string): boolean {
  const path = resolve(from, text);
  return files.has(path) || (/[/\\*]/.test(text) && files.anyWithin(path));
}

export function namesSecretFile(files: SecretFiles, dir: string, inputs: Mapping): boolean {
  if (files.paths.size === 0) return false;
  const from = folderOf(dir, inputs);
  const names = new Set([...files.paths].map((path) => basename(path)));
  // After `cd`, or behind a variable, only the file's own name is left to go by.
  const isElsewhere = (word: string): boolean => names.has(basename(word)) && !statsOf(resolve(from, word));
  const isSecret = (path: string): boolean => files.has(path) || files.anyWithin(path);
  return wordsIn(inputs, from).some((word) => isSecret(resolve(from, word)) || isElsewhere(word));
}

/** For each path that the properties name, what tells one version of its file from the next. */
export function versionsOfNamed(dir: string, inputs: Mapping): Map<string, string | undefined> {
  const from = folderOf(dir, inputs);
  const words = wordsIn(inputs, from);
  const named = words.map((word) => resolve(from, word));
  // The program may change to a folder that it names, copy a file into one, or put a variable before the path.
  const folders = new Set([from, ...named.filter((path) => statsOf(path)?.isDirectory())]);
  const tails = words.flatMap((word) => [word.replace(/^\$[^/]*\//, ''), basename(word)]);
  const paths = [...folders].flatMap((folder) => tails.map((tail) => resolve(folder, tail)));
  return new Map(
    paths.map((path) => {
      const stats = statsOf(path);
      return [path, stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : undefined];
    }),
  );
}
