import { isScalar, type Document, type ParsedNode } from 'yaml';
import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import { positionOf, type SourceFile } from '../../core/source.js';
import type { Node } from '../node.js';
import { buildTree } from './build-tree.js';
import { compose } from './compose.js';
import { curlyQuotes, explainSyntax, invisibleSpaces } from './explain-syntax.js';
import { tooDeep } from './limits.js';
import { repair, type Typo } from './typos.js';

export interface Parsed {
  /** Undefined if a mistake hides what was meant. An empty file gives an empty scalar. */
  readonly root: Node | undefined;
  /** What could be read, without the blocks that have mistakes. */
  readonly partial?: Node;
  /** The library's own tree, which edits work from. */
  readonly syntax: ParsedNode | null;
  /** Each document that is not empty, if several were allowed and all could be read. */
  readonly documents?: readonly Node[];
  readonly diagnostics: readonly Diagnostic[];
}

// Each mistake costs another pass over the file, so a large file gets few of them.
const MAX_PASSES = 25;
const LEAST_PASSES = 3;
const CHARACTERS_FOR_ALL_PASSES = 2_000_000;

function hasContent({ contents }: Document.Parsed): boolean {
  return contents !== null && !(isScalar(contents) && contents.range[0] === contents.range[1]);
}

function reportTypos(file: SourceFile, typos: readonly Typo[]): Diagnostic[] {
  const invisible = typos.filter(({ kind }) => kind === 'invisible').sort((a, b) => a.start - b.start);
  const lineCount = new Set(invisible.map(({ start }) => positionOf(file, start).line)).size;
  const curly = typos.filter(({ kind }) => kind === 'curly');
  return [
    ...invisibleSpaces(file, invisible, lineCount),
    ...curly.map(({ start, repaired }) => curlyQuotes({ file, start, end: start + repaired.length })),
  ];
}

/** Reads until the text is free of errors, repairing each typo and blanking each block that has another mistake. */
function parseInPasses(
  file: SourceFile,
  start: string,
  diagnostics: Diagnostic[],
  typos: Typo[],
  several: boolean,
): Omit<Parsed, 'diagnostics'> {
  const passes = Math.max(LEAST_PASSES, Math.min(MAX_PASSES, CHARACTERS_FOR_ALL_PASSES / start.length));
  let blanked = false;
  for (let pass = 1, text: string | undefined = start; text !== undefined; pass++) {
    const found = compose(text);
    if (found.typos.length > 0 && pass < MAX_PASSES) {
      for (const typo of found.typos) typos.push(typo);
      text = repair(text, found.typos);
    } else if (found.tooDeepAt !== undefined) {
      throw new Failure(tooDeep({ file, start: found.tooDeepAt, end: found.tooDeepAt + 1 }));
    } else if (found.error) {
      const { diagnostic, rest } = explainSyntax(file, text, found.error, found.unclosedAt);
      // Replacing a zero-width character with a space changes the line's indentation, so this error is not the user's.
      const line = positionOf(file, diagnostic.span?.start ?? 0).line;
      if (typos.some((typo) => typo.kind === 'invisible' && positionOf(file, typo.start).line === line)) break;
      diagnostics.push(diagnostic);
      blanked = true;
      text = pass < passes ? rest : undefined;
    } else {
      const masked = typos.some(({ kind }) => kind === 'expression');
      const written = found.documents.filter(hasContent);
      if (several) {
        const trees = written.map(({ contents }) => buildTree(file, contents, { masked, blanked }, diagnostics));
        const isWhole = !blanked && trees.every(({ intact }) => intact);
        return { root: undefined, syntax: null, ...(isWhole && { documents: trees.map(({ root }) => root) }) };
      }
      const [first, second] = written;
      if (second) {
        const at = Math.max(0, text.lastIndexOf('\n---', second.contents?.range[0]) + 1);
        diagnostics.push(
          error('yaml-syntax', 'a second YAML document starts here', {
            span: { file, start: at, end: at + 3 },
            hint: 'A file holds one document. Remove this line, or move what follows to a file of its own.',
          }),
        );
      }
      const syntax = first?.contents ?? null;
      const { root, intact } = buildTree(file, syntax, { masked, blanked }, diagnostics);
      return { root: intact && !blanked && !second ? root : undefined, partial: root, syntax };
    }
  }
  return { root: undefined, syntax: null };
}

/** `text` may be the file's text with parts blanked. In a sensitive file, no line with a mistake is shown. */
export function parseYaml(file: SourceFile, text: string = file.text, { several = false } = {}): Parsed {
  const found: Diagnostic[] = [];
  const typos: Typo[] = [];
  let result: Omit<Parsed, 'diagnostics'> = { root: undefined, syntax: null };
  try {
    // The library does not take a lone carriage return for a line break.
    result = parseInPasses(file, text.replace(/\r(?!\n)/g, '\n'), found, typos, several);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    found.push(...thrown.diagnostics);
  }
  const diagnostics = [...reportTypos(file, typos), ...found]
    .sort((a, b) => (a.span?.start ?? 0) - (b.span?.start ?? 0))
    .map((diagnostic) => (file.sensitive ? { ...diagnostic, concealed: true } : diagnostic));
  return { ...result, diagnostics };
}
