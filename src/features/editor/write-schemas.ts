import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import { entriesOf, isMapping, type JsonObject } from '../../core/value.js';
import type { Program } from '../../language/index.js';
import { programOf } from '../../project/load-stack.js';
import type { ProjectOptions } from '../../project/options.js';
import { writeProjectFile } from '../../project/project-folder.js';
import { projectHandle } from '../../project/stack-names.js';
import type { ReportedDiagnostic } from '../../report/report.js';
import { Workspace, withoutWorkspace, type ProjectHandle } from '../../project/workspace.js';
import { Catalog, emptyProject, type CatalogProvider } from './catalog.js';
import {
  SCHEMA_KINDS,
  schemaComment,
  schemaFileName,
  schemaPath,
  writeEditorSettings,
} from '../../project/editor-files.js';
import { buildSchemas } from './schema/build-schemas.js';
import { gatherVocabulary } from './schema/gather-vocabulary.js';
import { typescriptTypes } from './typescript-types.js';

export interface WrittenSchemas {
  /** From the project's folder. */
  readonly files: readonly string[];
  /** The line that points an editor at the schema, if the program's file has none yet. */
  readonly comment?: string;
  /** The file of TypeScript types, if the project's own tsconfig.json does not mention it yet. */
  readonly include?: string;
  /** Warnings about what could not be read, and is left out. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}

const COMPONENT_FILES = 'components/**/*.{yaml,yml,ts}';
const NO_COMPONENT = /\.(?:test|d)\.\w+$|(?:^|\/)node_modules\//;

const TYPES_FILE = '.schemas/types.d.ts';
const TSCONFIG_FILE = 'tsconfig.json';
/** The compiler skips folders that start with a dot, unless a path names them. */
const TSCONFIG = {
  compilerOptions: {
    module: 'preserve',
    target: 'es2023',
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
  },
  include: ['**/*', TYPES_FILE],
};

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

/** The types that the project's TypeScript gives to `resource` and `lookup` as plain text. */
function typesInCode(files: Workspace<ProjectHandle>['files']): string[] {
  const paths = files.glob('**/*.{ts,mts}').filter((path) => !NO_COMPONENT.test(path));
  const texts = paths.map((path) => decodeText(files.read(path)).text);
  return texts.flatMap((text) => text.match(/(?<=['"`])[A-Za-z][\w.-]*[:/][\w.:/@-]+(?=['"`]\s*[,)])/g) ?? []);
}

/** A project with no TypeScript gets none of this. A tsconfig.json that exists is left alone. */
function writeTypes(
  { files }: Workspace<ProjectHandle>,
  program: Program,
  providers: readonly CatalogProvider[],
  components: readonly string[],
): Pick<WrittenSchemas, 'files' | 'include'> {
  const hasConfig = existsSync(join(files.dir, TSCONFIG_FILE));
  const used = [...program.resources.values()].flatMap(({ type }) => type?.text ?? []);
  if (!hasConfig && !program.code && ![...components, ...used].some((path) => path.endsWith('.ts')))
    return { files: [] };

  writeProjectFile(files.dir, TYPES_FILE, typescriptTypes(program, providers, typesInCode(files)));
  if (hasConfig) {
    const isIncluded = decodeText(files.read(TSCONFIG_FILE)).text.includes('.schemas/');
    return { files: [TYPES_FILE], ...(!isIncluded && { include: TYPES_FILE }) };
  }
  writeProjectFile(files.dir, TSCONFIG_FILE, `${JSON.stringify(TSCONFIG, undefined, 2)}\n`);
  return { files: [TYPES_FILE, TSCONFIG_FILE] };
}

/** Help is wanted most while a program has mistakes, so it goes on with whatever can be read. */
async function writeProjectSchemas(workspace: Workspace<ProjectHandle>): Promise<WrittenSchemas> {
  const { dir } = workspace.handle;
  const { value: program, diagnostics } = programOf(workspace);
  const catalog = new Catalog(workspace);
  const components = workspace.files.glob(COMPONENT_FILES).filter((path) => !NO_COMPONENT.test(path));
  const vocabulary = await gatherVocabulary(catalog, program, components);
  const schemas = buildSchemas(vocabulary);
  for (const kind of SCHEMA_KINDS) writeProjectFile(dir, schemaPath(kind), formatSchema(schemas[kind]));
  const types = writeTypes(workspace, program, vocabulary.providers, components);

  const unread = [...(program.complete ? [] : diagnostics), ...catalog.diagnostics];
  const wired = program.file.text.includes('yaml-language-server:');
  return {
    ...types,
    files: [...SCHEMA_KINDS.map(schemaPath), ...types.files, ...writeEditorSettings(dir)],
    ...(!wired && { comment: schemaComment('program', program.file.path).trim() }),
    diagnostics: workspace.report(unread.map((one): Diagnostic => ({ ...one, severity: 'warning' }))),
  };
}

export function writeSchemas(options: ProjectOptions): Promise<WrittenSchemas> {
  return withoutWorkspace(() => new Workspace(projectHandle(options)).run(writeProjectSchemas));
}
