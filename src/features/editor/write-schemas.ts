import type { Diagnostic } from '../../core/diagnostic.js';
import { entriesOf, isMapping, type JsonObject } from '../../core/value.js';
import { programOf } from '../../project/load-stack.js';
import type { ProjectOptions } from '../../project/options.js';
import { writeProjectFile } from '../../project/project-folder.js';
import { projectHandle } from '../../project/stack-names.js';
import type { ReportedDiagnostic } from '../../report/report.js';
import { Workspace, withoutWorkspace, type ProjectHandle } from '../../project/workspace.js';
import { Catalog, emptyProject } from './catalog.js';
import {
  SCHEMA_KINDS,
  schemaComment,
  schemaFileName,
  schemaPath,
  writeEditorSettings,
} from '../../project/editor-files.js';
import { buildSchemas } from './schema/build-schemas.js';
import { gatherVocabulary } from './schema/gather-vocabulary.js';

export interface WrittenSchemas {
  /** From the project's folder. */
  readonly files: readonly string[];
  /** The line that points an editor at the schema, if the program's file has none yet. */
  readonly comment?: string;
  /** Warnings about what could not be read, and is left out. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}

const COMPONENT_FILES = 'components/**/*.{yaml,yml,ts}';
const NO_COMPONENT = /\.(?:test|d)\.\w+$|(?:^|\/)node_modules\//;

/** One line for each key and each definition: small, and a change shows as a few lines in git. */
function formatSchema(schema: JsonObject): string {
  const lines = (mapping: JsonObject, indent: string): string => {
    const rows = entriesOf(mapping).map(([key, value]) => {
      const opened = indent === '' && isMapping(value) && entriesOf(value).length > 1;
      return `${indent}  ${JSON.stringify(key)}: ${opened ? lines(value as JsonObject, '  ') : JSON.stringify(value)}`;
    });
    return `{\n${rows.join(',\n')}\n${indent}}`;
  };
  return `${lines(schema, '')}\n`;
}

/** The text of each file in the package's `schema` folder, by name. */
export function builtInSchemas(): Promise<Map<string, string>> {
  return new Workspace(emptyProject({})).run(async (workspace) => {
    const schemas = buildSchemas(await gatherVocabulary(new Catalog(workspace), programOf(workspace).value));
    return new Map(SCHEMA_KINDS.map((kind) => [schemaFileName(kind), formatSchema(schemas[kind])]));
  });
}

/** Help is wanted most while a program has mistakes, so it goes on with whatever can be read. */
async function writeProjectSchemas(workspace: Workspace<ProjectHandle>): Promise<WrittenSchemas> {
  const { dir } = workspace.handle;
  const { value: program, diagnostics } = programOf(workspace);
  const catalog = new Catalog(workspace);
  const components = workspace.files.glob(COMPONENT_FILES).filter((path) => !NO_COMPONENT.test(path));
  const schemas = buildSchemas(await gatherVocabulary(catalog, program, components));
  for (const kind of SCHEMA_KINDS) writeProjectFile(dir, schemaPath(kind), formatSchema(schemas[kind]));

  const unread = [...(program.complete ? [] : diagnostics), ...catalog.diagnostics];
  const wired = program.file.text.includes('yaml-language-server:');
  return {
    files: [...SCHEMA_KINDS.map(schemaPath), ...writeEditorSettings(dir)],
    ...(!wired && { comment: schemaComment('program', program.file.path).trim() }),
    diagnostics: workspace.report(unread.map((one): Diagnostic => ({ ...one, severity: 'warning' }))),
  };
}

export function writeSchemas(options: ProjectOptions): Promise<WrittenSchemas> {
  return withoutWorkspace(() => new Workspace(projectHandle(options)).run(writeProjectSchemas));
}
