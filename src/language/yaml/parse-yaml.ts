import { isScalar, type Document, type ParsedNode } from 'yaml';
import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import { positionOf, type SourceFile } from '../../core/source.js';
import type { Node } from '../node.js';
import { buildTree } from './build-tree.js';
import { compose } from './compose.js';
import { curlyQuotes, explainSyntax, invisibleSpaces } from './explain-syntax.js';
import { tooDeep } from './limits.js';
import { mend, type Slip } from './slips.js';

export interface Parsed {
  /** Undefined if a mistake hides what was meant. An empty file gives an empty scalar. */
  readonly root: Node | undefined;
  /** The library's own tree, which edits work from. */
  readonly syntax: ParsedNode | null;
  readonly diagnostics: readonly Diagnostic[];
}

// Each mistake costs another pass over the file, so a large file gets few of them.
const MOST_PASSES = 25;
const LEAST_PASSES = 3;
const CHARACTERS_FOR_ALL_PASSES = 2_000_000;

function hasContent({ contents }: Document.Parsed): boolean {
  return contents !== null && !(isScalar(contents) && contents.range[0] === contents.range[1]);
}

function reportSlips(file: SourceFile, slips: readonly Slip[]): Diagnostic[] {
  const invisible = slips.filter(({ kind }) => kind === 'invisible').sort((a, b) => a.start - b.start);
  const lineCount = new Set(invisible.map(({ start }) => positionOf(file, start).line)).size;
  const curly = slips.filter(({ kind }) => kind === 'curly');
  return [
    ...invisibleSpaces(file, invisible, lineCount),
    ...curly.map(({ start, mended }) => curlyQuotes({ file, start, end: start + mended.length })),
  ];
}

/** Reads until the text is free of errors, mending each slip and blanking each block that has another mistake. */
function parseInPasses(
  file: SourceFile,
  start: string,
  diagnostics: Diagnostic[],
  slips: Slip[],
): Omit<Parsed, 'diagnostics'> {
  const passes = Math.max(LEAST_PASSES, Math.min(MOST_PASSES, CHARACTERS_FOR_ALL_PASSES / start.length));
  let blanked = false;
  for (let pass = 1, text: string | undefined = start; text !== undefined; pass++) {
    const found = compose(text);
    if (found.slips.length > 0 && pass < MOST_PASSES) {
      for (const slip of found.slips) slips.push(slip);
      text = mend(text, found.slips);
    } else if (found.tooDeepAt !== undefined) {
      throw new Failure(tooDeep({ file, start: found.tooDeepAt, end: found.tooDeepAt + 1 }));
    } else if (found.error) {
      const { diagnostic, rest } = explainSyntax(file, text, found.error, found.unclosedAt);
      // A character of no width leaves its line out of step once it is a space.
      const line = positionOf(file, diagnostic.span?.start ?? 0).line;
      if (slips.some((slip) => slip.kind === 'invisible' && positionOf(file, slip.start).line === line)) break;
      diagnostics.push(diagnostic);
      blanked = true;
      text = pass < passes ? rest : undefined;
    } else {
      const [first, second] = found.documents.filter(hasContent);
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
      const masked = slips.some(({ kind }) => kind === 'expression');
      const { root, intact } = buildTree(file, syntax, { masked, blanked }, diagnostics);
      return { root: intact && !blanked && !second ? root : undefined, syntax };
    }
  }
  return { root: undefined, syntax: null };
}

/** `text` may be the file's text with parts blanked. In a sensitive file, no line with a mistake is shown. */
export function parseYaml(file: SourceFile, text: string = file.text): Parsed {
  const found: Diagnostic[] = [];
  const slips: Slip[] = [];
  let result: Omit<Parsed, 'diagnostics'> = { root: undefined, syntax: null };
  try {
    // The library does not take a lone carriage return for a line break.
    result = parseInPasses(file, text.replace(/\r(?!\n)/g, '\n'), found, slips);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    found.push(...thrown.diagnostics);
  }
  const diagnostics = [...reportSlips(file, slips), ...found]
    .sort((a, b) => (a.span?.start ?? 0) - (b.span?.start ?? 0))
    .map((diagnostic) => (file.sensitive ? { ...diagnostic, concealed: true } : diagnostic));
  return { ...result, diagnostics };
}
