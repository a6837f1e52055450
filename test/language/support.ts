import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Diagnostic } from '../../src/core/diagnostic.js';
import type { ProjectFiles } from '../../src/core/files.js';
import { positionOf, type SourceSpan } from '../../src/core/source.js';
import { readProgram } from '../../src/language/index.js';
import { parseYaml } from '../../src/language/yaml/parse-yaml.js';
import { tempFolder } from '../support/folder.js';

export type Contents = Record<string, string | Uint8Array>;

export function filesOf(contents: Contents): ProjectFiles {
  const dir = tempFolder(contents);
  return {
    dir,
    read(path, maxBytes = Infinity) {
      if (statSync(resolve(dir, path)).size > maxBytes) throw Object.assign(new Error('too big'), { code: 'EFBIG' });
      return readFileSync(resolve(dir, path));
    },
    glob: (pattern) => globSync(pattern, { cwd: dir }).sort(),
  };
}

export const lines = (...each: string[]) => `${each.join('\n')}\n`;
export const parse = (text: string) => parseYaml({ path: 'a.yaml', text });
export const textOf = ({ file, start, end }: SourceSpan) => file.text.slice(start, end);

export function program(text: string | Uint8Array, others: Contents = {}) {
  return readProgram(filesOf({ 'drystone.yaml': text, ...others }), 'drystone.yaml');
}

/** Each diagnostic as `line:column code`. */
export function places({ diagnostics }: { diagnostics: readonly Diagnostic[] }) {
  return diagnostics.map(({ span, code }) => {
    const position = span && positionOf(span.file, span.start);
    return position ? `${position.line}:${position.column} ${code}` : code;
  });
}

/** All the words that a user would see, but for the quoted line. */
export function words({ diagnostics }: { diagnostics: readonly Diagnostic[] }) {
  return diagnostics.map(({ message, hint }) => `${message} | ${hint}`).join('\n');
}
