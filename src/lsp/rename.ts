/** Renames a name in every file. It refuses where it cannot be sure that the program keeps its meaning. */
import { diffLines } from 'diff';
import type { Position, TextEdit } from 'vscode-languageserver';
import { NAME_PATTERN } from '../core/address.js';
import { error, Failure } from '../core/diagnostic.js';
import { formatSpan, type SourceFile } from '../core/source.js';
import { decodeText } from '../core/text.js';
import type { Json } from '../core/value.js';
import { parseTemplate } from '../expression/index.js';
import {
  configVariable,
  loadFile,
  RESERVED_NAMES,
  setProgramEntry,
  toValue,
  type ResourceBlock,
} from '../language/index.js';
import { TEST_FILES } from '../project/check-tests.js';
import { occurrenceAt } from './navigate.js';
import { Occurrences, type Definition, type Occurrence } from './occurrences.js';
import { toRange } from './positions.js';
import { isComponent, isForeign, type AnyBody, type ProjectModel } from './project-model.js';
import { leavesOf } from './tree.js';

export interface Renamed {
  /** The old and new text of each file that changes, and the edits that lead to it. */
  readonly files: ReadonlyMap<string, { readonly original: string; readonly text: string; readonly edits: TextEdit[] }>;
  /** What the user has to change outside the project. */
  readonly note?: string | undefined;
}

export function refuse(message: string, hint?: string): never {
  throw new Failure(error('cannot-edit', message, { hint }));
}

/** What would be renamed from this position. */
export function renameTarget(occurrences: Occurrences, path: string, position: Position): Definition & Occurrence {
  const found = occurrenceAt(occurrences, path, position);
  const definition = found && occurrences.definitions.get(found.named);
  if (!found || !definition) return refuse('there is no name here that can be renamed');
  const { kind, body, named } = definition;
  if (isForeign(named.file.path)) refuse(`${named.name} is declared in a file that is not the project's own`);
  if (kind === 'providers') refuse('a provider cannot be renamed here, because the state records its name');
  if (kind === 'outputs' && !isComponent(body)) {
    refuse('an output of the program cannot be renamed here, because other stacks and scripts may read it');
  }
  return { ...definition, ...found };
}

/** A name that cannot be read could not be changed. */
function refuseUnreadable(model: ProjectModel): void {
  const tests = model.pathsOf('test', TEST_FILES);
  for (const path of [
    ...model.pathsOf('program'),
    ...model.pathsOf('component'),
    ...model.pathsOf('stack'),
    ...tests,
  ]) {
    const { root, diagnostics } = loadFile(model.files, path);
    const broken = [...leavesOf(root)].find(
      ({ scalar, path: keys }) =>
        scalar && keys.at(-1) !== 'description' && parseTemplate(scalar.text).problems.length > 0,
    );
    const span = diagnostics[0]?.span ?? broken?.span;
    if (span) refuse(`${formatSpan(span)} has a mistake, so not every use can be found`, 'Correct it first.');
  }
}

function refuseNewName(occurrences: Occurrences, { kind, body }: Definition, uses: Occurrence[], name: string): void {
  if (!NAME_PATTERN.test(name) || (kind === 'functions' && name.includes('-'))) {
    refuse(
      `${JSON.stringify(name)} cannot be a name`,
      'A name starts with a letter, and goes on with letters, digits, - and _.',
    );
  }
  const shared = ['resources', 'lookups', 'variables'];
  const rivals = shared.includes(kind) ? shared : [kind];
  const other = [...occurrences.definitions.values()].find(
    (one) => one.body === body && one.named.name === name && rivals.includes(one.kind),
  );
  if (other) refuse(`the name ${name} is already used, at ${formatSpan(other.named.nameSpan)}`);
  const isTaken = uses.some(({ taken }) => taken?.includes(name)) || occurrences.itemFields.get(body)?.has(name);
  if (rivals === shared && (RESERVED_NAMES.has(name) || isTaken)) {
    refuse(`${name} already means something in this project's expressions`, 'Choose another name.');
  }
}

/** The file of a component whose values would change with the block's name, which no alias prevents. */
function readerOfName(model: ProjectModel, occurrences: Occurrences, block: ResourceBlock): string | undefined {
  const first = model.componentOf(block);
  const within = new Set<AnyBody>(first ? [first] : []);
  for (const body of within) {
    const read = occurrences.selfNaming.get(body);
    if (read?.has('address') || (body === first && read?.has('name'))) return body.file.path;
    for (const inner of body.resources.values()) within.add(model.componentOf(inner) ?? body);
  }
  return undefined;
}

function withAlias(text: string, { file, name: old, options }: ResourceBlock, name: string): string {
  const earlier = [options.aliases ? (toValue(options.aliases) as Json) : []].flat();
  const aliases = [...new Set([...earlier, old])].filter((alias) => alias !== name);
  const keys = ['resources', name, 'options', 'aliases'] as const;
  return decodeText(setProgramEntry(file.path, Buffer.from(text), keys, aliases)).text;
}

function editsBetween(file: SourceFile, text: string): TextEdit[] {
  const edits: { start: number; end: number; newText: string }[] = [];
  let offset = 0;
  for (const { value, added, removed } of diffLines(file.text, text)) {
    const end = added ? offset : offset + value.length;
    const last = edits.at(-1);
    const newText = added ? value : '';
    if (last?.end === offset && (added || removed)) Object.assign(last, { end, newText: last.newText + newText });
    else if (added || removed) edits.push({ start: offset, end, newText });
    offset = end;
  }
  return edits.map(({ start, end, newText }) => ({ range: toRange({ file, start, end }), newText }));
}

export function rename(model: ProjectModel, path: string, position: Position, name: string): Renamed {
  const occurrences = new Occurrences(model);
  const target = renameTarget(occurrences, path, position);
  const { named, kind, body } = target;
  const old = named.name;
  if (name === old) return { files: new Map() };
  const uses = occurrences.all.filter((one) => one.named === named);
  refuseUnreadable(model);
  refuseNewName(occurrences, target, uses, name);
  const unsure = uses.find(({ isUnsure }) => isUnsure);
  if (unsure) {
    const hint = `Rename it by hand${kind === 'resources' ? `, and give it the option "aliases: [${old}]"` : ''}.`;
    refuse(`at ${formatSpan(unsure.span)}, ${old} may also be a field of the list's items`, hint);
  }
  for (const [names, span] of occurrences.wholeReads) {
    if (names.get(old) !== named) continue;
    const message = `${formatSpan(span)} reads ${old} without naming it, so a rename could change or delete resources`;
    refuse(message, 'Rename it by hand, and read the preview.');
  }
  const block = kind === 'resources' ? body.resources.get(old) : undefined;
  const reader = block && readerOfName(model, occurrences, block);
  if (reader) {
    const hint = `Rename it by hand, give it the option "aliases: [${old}]", and read the preview.`;
    refuse(`${reader} reads the name that it is used under, so a rename could replace its resources`, hint);
  }

  const files = new Map<string, { original: string; text: string; edits: TextEdit[] }>();
  for (const { file } of uses.map(({ span }) => span)) {
    if (files.has(file.path)) continue;
    const spans = uses.flatMap(({ span }) => (span.file.path === file.path ? span : []));
    let { text } = file;
    for (const { start, end } of spans.sort((a, b) => b.start - a.start))
      text = text.slice(0, start) + name + text.slice(end);
    if (block?.file.path === file.path) text = withAlias(text, block, name);
    files.set(file.path, { original: file.text, text, edits: editsBetween(file, text) });
  }
  const note = `If anything sets ${configVariable(old)} or passes --config ${old}, or a team server holds ${old}, change that too.`;
  return { files, note: kind === 'config' ? note : undefined };
}
