import type { ProjectFiles } from '../core/files.js';

const ENDING = /\.(ya?ml|\{ya?ml,ya?ml\})$/i;
const SPELLINGS = ['yaml', 'yml', 'YAML', 'YML', 'Yaml', 'Yml'];
const AS_TEXT = ['TXT', 'txt'].flatMap((text) => SPELLINGS.map((spelling) => `${spelling}.${text}`));

/**
 * The files that a pattern for YAML files misses only by their ending, such as `a.YAML` or `a.yaml.txt`. The search
 * leaves out the pattern's own endings, so ordinary files and editors' backups never change what it finds.
 */
export function lookAlikes(files: ProjectFiles, pattern: string): readonly string[] {
  const own: string[] | undefined = ENDING.exec(pattern)?.[1]?.split(/[{,}]/);
  if (!own) return [];
  const others = [...SPELLINGS.filter((spelling) => !own.includes(spelling)), ...AS_TEXT];
  return files.glob(pattern.replace(ENDING, `.{${others.join(',')}}`));
}
