/** What Pulumi.yaml says about how to run the program, and which files the program consists of. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { error, Failure, hasErrors } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import { valueAt } from '../../core/path.js';
import type { SourceSpan } from '../../core/source.js';
import { decodeText } from '../../core/text.js';
import { isMapping, type Mapping, type Value } from '../../core/value.js';
import { projectPath, type CompileRequest, type ProgramHost } from '../../evaluator/index.js';
import { parseYaml, toValue } from '../../language/index.js';
import type { Answer } from '../../plugin/provider-contract.js';

const RUNTIMES = ['nodejs', 'python', 'go'] as const;

export interface PulumiProject {
  readonly name: string;
  readonly runtime: (typeof RUNTIMES)[number];
  readonly options: Mapping;
  /** The folder of Pulumi.yaml. Paths are absolute. */
  readonly root: string;
  /** The folder in which the program runs, and its file or that folder itself. */
  readonly dir: string;
  readonly entry: string;
  /** The key `program` in drystone.yaml. */
  readonly span: SourceSpan;
}

/** What all the runs of a program for one stack have in common. */
export interface Setting {
  readonly project: PulumiProject;
  readonly request: CompileRequest;
  readonly host: ProgramHost;
  /** Set for a provider's component, which is a call to that provider and no process of its own. */
  readonly construct?: ((inputs: Mapping, monitor: string, signal: AbortSignal) => Promise<Answer<Mapping>>) | undefined;
}

/** The content of one of Pulumi's files, whose path is given without its extension. Undefined if there is none. */
export function readPulumiFile(files: ProjectFiles, stem: string): Value | undefined {
  const found = [`${stem}.yaml`, `${stem}.yml`].find((path) => existsSync(path));
  if (!found) return undefined;
  const { text } = decodeText(files.read(found));
  const { root, diagnostics } = parseYaml({ path: projectPath(files.dir, found), text, sensitive: true });
  if (hasErrors(diagnostics)) throw new Failure(diagnostics);
  return root ? toValue(root) : null;
}

function refuse(message: string, hint: string): never {
  throw new Failure(error('program-failed', message, { hint }));
}

export function readProject(files: ProjectFiles, folder: string, span: SourceSpan): PulumiProject {
  const root = resolve(files.dir, folder);
  const content = readPulumiFile(files, join(root, 'Pulumi'));
  if (content === undefined)
    refuse(`the folder ${JSON.stringify(folder)} has no Pulumi.yaml`, 'Name its folder, as in "program: pulumi:./infra".');
  const [name, written, main] = ['name', 'runtime', 'main'].map((key) => valueAt(content, [key]));
  if (typeof name !== 'string') refuse('Pulumi.yaml has no name', 'Add one, as in "name: shop".');
  const language = isMapping(written) ? written.name : written;
  const runtime = RUNTIMES.find((one) => one === language);
  if (!runtime) {
    const hint = language === 'yaml' ? 'Turn a YAML program into a Drystone one: drystone convert' : 'It runs nodejs, python and go.';
    refuse(`Drystone does not run programs with the runtime ${JSON.stringify(language ?? null)}`, hint);
  }
  const entry = resolve(root, typeof main === 'string' ? main : '.');
  const stats = statSync(entry, { throwIfNoEntry: false });
  if (!stats) refuse(`${projectPath(files.dir, entry)} does not exist`, 'Check "main" in Pulumi.yaml.');
  const options = valueAt(written, ['options']);
  const dir = stats.isDirectory() ? entry : dirname(entry);
  return { name, runtime, options: isMapping(options) ? options : {}, root, dir, entry, span };
}

/** Each runtime's source files, manifests and lock files. */
const OWN_FILES: Readonly<Record<PulumiProject['runtime'], RegExp>> = {
  nodejs: /\.[cm]?[jt]sx?$|^(?:package(?:-lock)?\.json|tsconfig.*\.json|yarn\.lock|pnpm-lock\.yaml)$/,
  python: /\.py$|^(?:requirements.*\.txt|pyproject\.toml|uv\.lock|poetry\.lock)$/,
  go: /\.go$|^go\.(?:mod|sum|work)$/,
};
const NOT_OWN = /^(?:\..*|node_modules|__pycache__)$/;

/** Reads the program's files through `files`, so that a saved plan has their digests and a watch sees them change. */
export function noteFiles({ runtime, root, dir, entry }: PulumiProject, files: ProjectFiles, host: ProgramHost): void {
  const folders = new Set([root, dir]);
  for (const folder of folders) {
    const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !NOT_OWN.test(name));
    if (entries.some(({ name }) => name === 'pyvenv.cfg')) continue;
    // A new file of Go takes effect without being imported.
    if (runtime === 'go') files.watchFolder?.(folder);
    for (const one of entries) {
      const path = join(folder, one.name);
      if (one.isDirectory()) folders.add(path);
      else if (OWN_FILES[runtime].test(one.name) && existsSync(path)) files.read(path);
    }
  }
  // This also finds JSON files, and code outside the folder.
  if (runtime === 'nodejs') host.followImports(entry);
}
