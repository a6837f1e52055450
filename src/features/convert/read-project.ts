/** Reads Pulumi.yaml, the file of a YAML program, and the stack files. */
import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, posix, relative, sep } from 'node:path';
import { error, Failure, hasErrors } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import type { SourceFile } from '../../core/source.js';
import { listWords } from '../../core/spelling.js';
import { entryOf, isEmpty, loadFile, type MappingEntry, type Node } from '../../language/index.js';
import { namesIn } from '../../project/project-folder.js';
import { nameFor } from '../../pulumi/addresses.js';
import { spanOfEntry, type Findings } from './findings.js';

export interface PulumiFile {
  readonly file: SourceFile;
  readonly root: Node;
}

export interface PulumiStack extends PulumiFile {
  readonly name: string;
}

export interface PulumiProject extends PulumiFile {
  readonly name: string;
  readonly runtime: string;
  /** The folder in which the program runs, from the project's folder. */
  readonly workingFolder: string;
  /** The file that holds a YAML program. It may be Pulumi.yaml itself. */
  readonly program: PulumiFile | undefined;
  readonly stacks: readonly PulumiStack[];
}

const PROJECT_FILES = ['Pulumi.yaml', 'Pulumi.yml', 'Pulumi.json'];
const RUNTIMES = ['yaml', 'nodejs', 'python', 'go'];
const PROGRAM_KEYS = ['config', 'configuration', 'variables', 'resources', 'outputs'];
const READ_KEYS = ['name', 'runtime', 'description', 'main', 'stackconfigdir', 'plugins', 'packages', 'config'];
const NOT_NEEDED = 'Drystone has no such setting, and nothing that is deployed depends on it.';
const SETTING_HINTS = new Map([
  ['backend', 'State is kept in .drystone until you set "state" in drystone.yaml, as in s3://bucket/folder.'],
  ['options', 'Drystone reads the real resources before each plan, unless you add --no-refresh.'],
  ...['template', 'author', 'website', 'license', 'version', 'namespace', 'requiredpulumiversion', 'pulumi'].map(
    (key) => [key, NOT_NEEDED] as const,
  ),
]);

/** Pulumi takes the keys of its own blocks in any letter case. */
export function keyIn(node: Node | undefined, key: string): MappingEntry | undefined {
  return entryOf(node, key) ?? entriesIn(node).find((entry) => entry.key.toLowerCase() === key.toLowerCase());
}

export function entriesIn(node: Node | undefined): readonly MappingEntry[] {
  return node?.kind === 'mapping' ? node.entries : [];
}

export function textIn(node: Node | undefined, key: string): string | undefined {
  const value = keyIn(node, key)?.value;
  return value?.kind === 'scalar' && value.value !== null ? value.text : undefined;
}

/** The entries of a section such as `resources`. */
export function sectionIn(root: Node | undefined, key: string): readonly MappingEntry[] {
  const section = keyIn(root, key);
  if (!section || section.value.kind === 'mapping' || isEmpty(section.value)) return entriesIn(section?.value);
  const details = { span: section.keySpan, hint: 'Below it, write each entry as "name: value".' };
  throw new Failure(error('wrong-type', `"${section.key}" must be a mapping`, details));
}

function load(files: ProjectFiles, path: string, sensitive = false): PulumiFile {
  const { file, root, diagnostics } = loadFile(files, path, { sensitive });
  if (!root || hasErrors(diagnostics)) throw new Failure(diagnostics);
  if (root.kind === 'mapping' || isEmpty(root)) return { file, root };
  const details = { span: root.span, concealed: sensitive, hint: 'Write each setting as "key: value".' };
  throw new Failure(error('wrong-type', `${path} must hold a mapping`, details));
}

/** The name of the Pulumi project in a folder, if there is one that can be read. */
export function projectNameIn(files: ProjectFiles, folder: string): string | undefined {
  const name = PROJECT_FILES.find((one) => existsSync(join(files.dir, folder, one)));
  return name && textIn(loadFile(files, `${folder}/${name}`).root, 'name');
}

function folderOf({ dir }: ProjectFiles, written = '.'): string {
  const path = isAbsolute(written) ? relative(dir, written).replaceAll(sep, '/') : written.replaceAll('\\', '/');
  return posix.join(path, '.');
}

function readStacks(files: ProjectFiles, { root }: PulumiFile): PulumiStack[] {
  const folder = folderOf(files, textIn(root, 'stackConfigDir') ?? textIn(root, 'config'));
  return namesIn(join(files.dir, folder)).flatMap((fileName) => {
    const name = /^Pulumi\.(.+)\.(?:ya?ml|json)$/.exec(fileName)?.[1];
    if (!name || name.endsWith('.deploy')) return [];
    return [{ name, ...load(files, posix.join(folder, fileName), true) }];
  });
}

function readYamlProgram(files: ProjectFiles, project: PulumiFile): Pick<PulumiProject, 'program' | 'workingFolder'> {
  const main = folderOf(files, textIn(project.root, 'main'));
  if (statSync(join(files.dir, main), { throwIfNoEntry: false })?.isFile()) {
    const program = main === project.file.path ? project : load(files, main);
    return { program, workingFolder: posix.dirname(main) };
  }
  const candidates = ['Main.json', 'Main.yaml', 'Pulumi.yaml'].map((name) => posix.join(main, name));
  const path = candidates.find((one) => existsSync(join(files.dir, one)));
  if (path && path !== project.file.path) return { program: load(files, path), workingFolder: main };
  if (main === '.') return { program: project, workingFolder: main };
  const details = { span: keyIn(project.root, 'main')?.value.span, hint: 'Correct "main".' };
  throw new Failure(error('unreadable-file', `there is no Main.yaml in ${main}`, details));
}

function reportOtherKeys({ root }: PulumiFile, holdsProgram: boolean, findings: Findings): void {
  for (const entry of entriesIn(root)) {
    const key = entry.key.toLowerCase();
    const others = key === 'plugins' ? entriesIn(entry.value).filter((one) => one.key !== 'providers') : [];
    for (const other of others)
      findings.note(
        other.keySpan,
        `the plugins under ${JSON.stringify(other.key)} are left out`,
        "Of Pulumi's plugins, Drystone runs only providers.",
      );
    if (READ_KEYS.includes(key) || (holdsProgram && PROGRAM_KEYS.includes(key))) continue;
    if (key === 'components') {
      const hint =
        'Write each as a YAML file of its own, with inputs, resources and outputs, and give its path as the type.';
      findings.block(entry.keySpan, 'components in Pulumi YAML are not converted', hint, spanOfEntry(entry));
    } else {
      const hint = SETTING_HINTS.get(key) ?? 'Pulumi does not read it here either.';
      findings.note(entry.keySpan, `${JSON.stringify(entry.key)} is left out`, hint);
    }
  }
}

export function readProject(files: ProjectFiles, findings: Findings): PulumiProject {
  const path = PROJECT_FILES.find((name) => existsSync(join(files.dir, name)));
  if (!path) {
    const hint = 'Run the command in the folder of a Pulumi project, or name that folder with --cwd.';
    throw new Failure(error('no-project', `there is no Pulumi.yaml in ${files.dir}`, { hint }));
  }
  const project = load(files, path);
  const { file, root } = project;
  const name = textIn(root, 'name');
  const written = keyIn(root, 'runtime')?.value;
  const runtime = textIn(root, 'runtime') ?? textIn(written, 'name');
  if (!name || !runtime) {
    const hint = `Add a line such as "${name ? 'runtime: yaml' : 'name: shop'}".`;
    const details = { span: { file, start: 0, end: 0 }, hint };
    throw new Failure(error('missing-key', `${path} has no "${name ? 'runtime' : 'name'}"`, details));
  }
  if (!RUNTIMES.includes(runtime)) {
    const hint = `The runtimes that work are ${listWords(RUNTIMES)}. To get a YAML program for what is deployed, run: drystone import --from-pulumi FILE`;
    const message = `Drystone cannot run a program whose runtime is ${JSON.stringify(runtime)}`;
    throw new Failure(error('not-converted', message, { span: written?.span, hint }));
  }
  if (nameFor(name) !== name)
    findings.note(
      keyIn(root, 'name')?.value.span,
      `the project is called ${nameFor(name)} here`,
      'A name has only letters from a to z, digits, - and _.',
    );
  const compiler = runtime === 'yaml' ? keyIn(keyIn(written, 'options')?.value, 'compiler') : undefined;
  if (compiler) {
    const hint = 'Run that command, save what it prints as Main.yaml, remove this option, and convert again.';
    const message = 'a program that a compiler makes cannot be converted';
    throw new Failure(error('not-converted', message, { span: spanOfEntry(compiler), hint }));
  }
  const found = runtime === 'yaml' ? readYamlProgram(files, project) : { program: undefined, workingFolder: '.' };
  reportOtherKeys(project, found.program === project, findings);
  if (found.program && found.program !== project) reportOtherKeys(found.program, true, findings);
  return { ...project, ...found, name, runtime, stacks: readStacks(files, project) };
}
