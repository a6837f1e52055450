/** How a project points editors at its schemas. All paths are relative and meant for git, so a clone works at once. */
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { writeProjectFile } from './project-folder.js';

export type SchemaKind = 'program' | 'component' | 'stack' | 'test';

const FILE_PATTERNS: Readonly<Record<SchemaKind, readonly string[]>> = {
  program: ['/drystone.yaml', '/drystone.yml', '/resources/*.yaml'],
  component: ['/components/*.yaml'],
  stack: ['/stacks/*.yaml'],
  test: ['*.test.yaml'],
};

export const SCHEMA_KINDS = Object.keys(FILE_PATTERNS) as readonly SchemaKind[];
export const schemaFileName = (kind: SchemaKind): string => `${kind}.schema.json`;
export const schemaPath = (kind: SchemaKind): string => `.schemas/${schemaFileName(kind)}`;

/** The comment by which the YAML language server finds the schema of the file at `path`, in any editor. */
export function schemaComment(kind: SchemaKind, path: string): string {
  const relative = posix.relative(posix.dirname(path), schemaPath(kind));
  return `# yaml-language-server: $schema=${relative.startsWith('..') ? relative : `./${relative}`}\n`;
}

/** With these, Visual Studio Code also knows files that lack the comment. Settings that exist are left alone. */
export function writeEditorSettings(dir: string): string[] {
  const schemas = Object.fromEntries(SCHEMA_KINDS.map((kind) => [`./${schemaPath(kind)}`, FILE_PATTERNS[kind]]));
  const files = Object.entries({
    '.vscode/settings.json': { 'yaml.schemas': schemas },
    '.vscode/extensions.json': { recommendations: ['redhat.vscode-yaml'] },
  }).filter(([path]) => !existsSync(join(dir, path)));
  for (const [path, content] of files) writeProjectFile(dir, path, `${JSON.stringify(content, undefined, 2)}\n`);
  return files.map(([path]) => path);
}
