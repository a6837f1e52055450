/** Go to definition, find references and the outline. They need no plugin. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SymbolKind, type DocumentSymbol, type Position, type Range } from 'vscode-languageserver';
import type { SourceSpan } from '../core/source.js';
import { pathFrom } from '../language/load-file.js';
import type { MappingEntry } from '../language/index.js';
import { isPath } from '../plugin/plugin-loader.js';
import { Occurrences, type Occurrence } from './occurrences.js';
import { toOffset, toRange, touches } from './positions.js';
import type { ProjectModel } from './project-model.js';
import { leavesOf, textAt } from './tree.js';

export interface Place {
  /** From the project's folder. */
  readonly path: string;
  readonly range: Range;
}

const START: Range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
const SYMBOLS = new Map<string, SymbolKind>([
  ['resources', SymbolKind.Object],
  ['lookups', SymbolKind.Interface],
  ['variables', SymbolKind.Variable],
  ['config', SymbolKind.Constant],
  ['inputs', SymbolKind.Property],
  ['outputs', SymbolKind.Field],
  ['providers', SymbolKind.Package],
  ['functions', SymbolKind.Function],
  ['policies', SymbolKind.Event],
  ['tests', SymbolKind.Method],
]);

const placeOf = (span: SourceSpan): Place => ({ path: span.file.path, range: toRange(span) });

export function occurrenceAt({ all }: Occurrences, path: string, position: Position): Occurrence | undefined {
  return all.find(({ span }) => span.file.path === path && touches(span, toOffset(span.file, position)));
}

/** The file that a `type`, a `source`, an `include` or an `extends` names. */
function fileAt(model: ProjectModel, path: string, position: Position): Place[] {
  for (const { scalar, span, text, path: keys } of leavesOf(model.rootOf(path))) {
    if (!scalar || !touches(span, toOffset(span.file, position))) continue;
    const target = pathFrom(path, text);
    const namesFile = isPath(text) || keys[0] === 'include' || keys[0] === 'extends';
    if (namesFile && existsSync(resolve(model.files.dir, target))) return [{ path: target, range: START }];
  }
  return [];
}

export function definition(model: ProjectModel, path: string, position: Position): Place[] {
  const found = occurrenceAt(new Occurrences(model), path, position);
  return found ? [placeOf(found.named.nameSpan)] : fileAt(model, path, position);
}

export function references(model: ProjectModel, path: string, position: Position, withDeclaration: boolean): Place[] {
  const occurrences = new Occurrences(model);
  const named = occurrenceAt(occurrences, path, position)?.named;
  const isDeclaration = ({ file, start }: SourceSpan): boolean =>
    file.path === named?.file.path && touches(named.nameSpan, start);
  return occurrences.all
    .filter((one) => one.named === named && (withDeclaration || !isDeclaration(one.span)))
    .map(({ span }) => placeOf(span));
}

function symbolOf({ key, keySpan, value }: MappingEntry, kind: SymbolKind): DocumentSymbol {
  const range = toRange({ ...keySpan, end: Math.max(keySpan.end, value.span.end) });
  return { name: key.trim() || '""', kind, range, selectionRange: toRange(keySpan) };
}

/** It shows names and types, and no value. */
export function outline(model: ProjectModel, path: string): DocumentSymbol[] {
  const root = model.rootOf(path);
  return (root?.kind === 'mapping' ? root.entries : []).flatMap((section) => {
    const kind = SYMBOLS.get(section.key);
    if (kind === undefined) return [];
    const hasTypes = section.key === 'resources' || section.key === 'lookups';
    const entries = section.value.kind === 'mapping' ? section.value.entries : [];
    const children = entries.map((entry) => ({
      ...symbolOf(entry, kind),
      detail: hasTypes ? textAt(entry.value, ['type']) : undefined,
    }));
    return { ...symbolOf(section, SymbolKind.Namespace), children };
  });
}
