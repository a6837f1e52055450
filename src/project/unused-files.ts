/**
 * Finds files that look like a part of the project, and that nothing reads. They have no bearing on a plan, so they
 * are not read through `ProjectFiles`, which would make a saved plan depend on them.
 */
import { readdirSync, readFileSync, statSync, type Dirent } from 'node:fs';
import { join, posix } from 'node:path';
import { codeOf, isError, warning, type Diagnostic } from '../core/diagnostic.js';
import { decodeText } from '../core/text.js';
import type { Program } from '../language/index.js';
import { PROGRAM_FILE } from './project-folder.js';
import { stackFiles } from './stack-names.js';

const DEEPEST = 3;
const MOST_FOLDERS = 200;
const MOST_FILES = 200;
const LARGEST_FILE = 1_000_000;
const YAML = /\.ya?ml(?:\.txt)?$/i;
const CODE = /\.[cm]?[jt]s$/;
const TOP_KEY = /^([\w-]+):/gm;
const PROGRAM_KEY =
  /^(?:name|description|include|config|variables|providers|lookups|resources|outputs|functions|policies|x-.*)$/;
const STACK_KEY = /^(?:extends|sandbox|state|secrets|deployed|config|description|x-.*)$/;
const RESOURCE_TYPE = /^ {1,4}type: *["']?(?:aws|azure|gcp|local|random|std|core|drystone):\w/m;

function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    if (codeOf(thrown) === undefined) throw thrown;
    return fallback;
  }
}

/** The project's files near its top, without those of packages and of projects inside it. */
function ownFiles(dir: string): string[] {
  const paths: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    const entries = orElse<Dirent[]>([], () => readdirSync(join(dir, folder), { withFileTypes: true }));
    if (folder !== '' && entries.some(({ name }) => PROGRAM_FILE.test(name))) continue;
    for (const entry of entries) {
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const path = folder + entry.name;
      if (entry.isFile()) paths.push(path);
      else if (entry.isDirectory() && path.split('/').length <= DEEPEST && folders.length < MOST_FOLDERS)
        folders.push(`${path}/`);
    }
  }
  return paths;
}

function textOf(dir: string, path: string): string {
  const file = join(dir, path);
  return orElse('', () => (statSync(file).size > LARGEST_FILE ? '' : decodeText(readFileSync(file)).text));
}

/** How to put the file to use, if its keys are those of a program, a stack or a test. */
function remedyFor(path: string, text: string, main: string, stacks: ReadonlyMap<string, string>): string | undefined {
  const keys = Array.from(text.matchAll(TOP_KEY), (match) => match[1] ?? '');
  if (/^\s*#.*\bas written\b/im.test(text)) return undefined;
  const stem = posix.basename(path).replace(YAML, '');
  if (/^stacks\/[^/]+\.ya?ml\.txt$/i.test(path) && !stacks.has(stem))
    return `Your editor added ".txt" to its name. Rename it to stacks/${stem}.yaml.`;
  if (keys.length === 0) return undefined;
  if (keys.every((key) => key === 'tests'))
    return `To run its tests, rename it to ${stem.replace(/[._-]tests?$/, '')}.test.yaml.`;
  const declares = /^ +(?:type|default):|: *(?:\{ *(?:type|default):|string$)/m.test(text);
  if (
    keys.every((key) => STACK_KEY.test(key)) &&
    keys.some((key) => /^(?:config|sandbox|extends)$/.test(key)) &&
    !declares
  ) {
    const name = stem.replace(/^(?:drystone|pulumi|stack|config)[._-]|\.\w+$/gi, '').replace(/\W+/g, '-');
    const existing = stacks.get(name);
    return `If it holds a stack's settings, ${existing ? `copy them into ${existing}` : `move it to stacks/${name}.yaml`}.`;
  }
  const include = `add "include: ${path}" to ${main}`;
  if (keys.every((key) => PROGRAM_KEY.test(key))) {
    const isPart = keys.includes('resources')
      ? /\btype:/.test(text)
      : !keys.includes('name') && /\$\{|^(?:variables|providers|policies|config):/m.test(text);
    if (isPart && keys.includes('name')) return `The program is ${main}. Copy what you need into that file.`;
    return isPart ? `To make it part of the program, ${include}.` : undefined;
  }
  const isBare = !keys.includes('inputs') && !keys.includes('resources') && RESOURCE_TYPE.test(text);
  return isBare
    ? `To make it part of the program, indent its resources below "resources:", and ${include}.`
    : undefined;
}

/** True for a warning about a stack that is only missing because its file, which `unused` tells of, is misnamed. */
export function followsFromUnused(one: Diagnostic, unused: readonly Diagnostic[]): boolean {
  const name = one.code === 'unknown-stack' && !isError(one) && /"(.*)"/.exec(one.message)?.[1];
  return Boolean(name) && unused.some(({ hint }) => hint?.includes(` to stacks/${name}.yaml.`));
}

/** `reported` are the program's own diagnostics, some of which name a file that an `include` just misses. */
export function unusedFiles(dir: string, program: Program, reported: readonly Diagnostic[]): Diagnostic[] {
  const read = [program.file, ...(program.included ?? [])];
  const stacks = stackFiles(dir);
  const used = new Set([...read.map(({ path }) => posix.normalize(path)), ...stacks.values()]);
  const all = ownFiles(dir);
  // A converted project keeps Pulumi's files.
  const isConverted = all.some((path) => /^Pulumi\.ya?ml$/.test(path));
  const paths = all.filter((path) => !isConverted || !/(?:^|\/)(?:Pulumi(?:\..+)?|Main)\.ya?ml$/.test(path));
  const found = paths
    .filter(
      (path) => (YAML.test(path) || path.startsWith('stacks/')) && !used.has(path) && !/\.test\.ya?ml/i.test(path),
    )
    .filter((path) => !/(?:~|\.(?:bak|orig|example|sample|md))$/.test(path))
    .slice(0, MOST_FILES)
    .flatMap((path) => {
      const remedy = remedyFor(path, textOf(dir, path), program.file.path, stacks);
      return remedy ? { path, remedy } : [];
    });
  if (found.length === 0) return [];

  // A component, a data file and a file that a stack extends are all named somewhere.
  const others = paths.filter((path) => YAML.test(path) || CODE.test(path)).slice(0, MOST_FILES);
  const sources = [...read, ...others.map((path) => ({ path, text: textOf(dir, path) }))].map(({ path, text }) => ({
    path,
    text: text.replace(/^\s*#.*/gm, ''),
  }));
  const isNamed = (path: string): boolean => {
    const name = new RegExp(String.raw`(?<![\w.-])${posix.basename(path).replace(/\W/g, '\\$&')}`);
    const folder = `$files('${posix.dirname(path)}/`;
    return sources.some((one) => one.path !== path && (name.test(one.text) || one.text.includes(folder)));
  };
  const isReported = (path: string): boolean =>
    reported.some(
      ({ code, message }) => code === 'empty-include' || (code === 'skipped-file' && message.includes(path)),
    );
  return found
    .filter(({ path }) => !isNamed(path) && !isReported(path))
    .map(({ path, remedy }) =>
      warning('unused-file', `nothing reads ${path}, so it has no effect`, {
        hint: `${remedy} If it is meant, start the file with the comment "# as written".`,
      }),
    );
}
