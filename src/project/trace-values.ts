/** Moves a message about a bad value from the line that uses the value to the line where it was written. */
import { isError, type Diagnostic } from '../core/diagnostic.js';
import { lineText, positionOf, type SourceSpan } from '../core/source.js';
import {
  entryOf,
  envelopeOf,
  type Node,
  type Program,
  type ResolvedConfig,
  type ScalarNode,
  type StackFile,
} from '../language/index.js';

export interface Origins {
  readonly program: Program;
  readonly stack: StackFile;
  readonly config: ResolvedConfig;
}

const REFERENCE = /\$\{\s*([\w-]+(?:\.[\w-]+)*)\s*\}/g;
/** Text that nearly every kind of name accepts. */
const HARMLESS = /^[a-z\d-]*$/;
const LONGEST_CHAIN = 20;

const within = (outer: SourceSpan, inner: SourceSpan): boolean =>
  outer.file.path === inner.file.path && outer.start <= inner.start && inner.end <= outer.end;

function configNode(name: string, { program, stack, config }: Origins): Node | undefined {
  const declared = program.config.get(name);
  if (!declared || declared.declaration.secret) return undefined;
  const origin = config.origins.get(name);
  if (origin === 'default') return entryOf(declared.node, 'default')?.value;
  const written = stack.config.get(name)?.value;
  return written && written.span.file.path === origin && envelopeOf(written) === undefined ? written : undefined;
}

/** What the path reads, if that is written out. `use` is the place that uses the component around the path. */
function nodeAt(path: string, at: SourceSpan, use: SourceSpan | undefined, origins: Origins): Node | undefined {
  const { resources, variables, file } = origins.program;
  const [head = '', ...steps] = path.split('.');
  const isInProgram = at.file.path === file.path || !use;
  const user =
    use && [...resources.values()].find(({ nameSpan, node }) => within(nameSpan, use) || within(node.span, use));
  const start = !isInProgram
    ? head === 'inputs'
      ? user?.properties
      : undefined
    : head === 'config'
      ? configNode(steps.shift() ?? '', origins)
      : variables.get(head)?.value;
  return steps.reduce<Node | undefined>((node, step) => entryOf(node, step)?.value, start);
}

/** The one written value that is to blame for the text at `span`. In a longer text, it is the only odd part. */
function culprit(span: SourceSpan, use: SourceSpan | undefined, origins: Origins, depth = 0): ScalarNode | undefined {
  const text = span.file.text.slice(span.start, span.end).replace(/^(["'])(.*)\1$/, '$2');
  const paths = Array.from(text.matchAll(REFERENCE), ([, path = '']) => path);
  const rest = text.replace(REFERENCE, '');
  if (depth > LONGEST_CHAIN || paths.length > 8 || !HARMLESS.test(rest)) return undefined;
  const sources = [...new Set(paths)].flatMap((path) => {
    const node = nodeAt(path, span, use, origins);
    return node?.kind === 'scalar' ? [node] : [];
  });
  const isWhole = paths.length === 1 && rest === '';
  const [only, other] = isWhole ? sources : sources.filter((node) => !HARMLESS.test(node.text.replace(REFERENCE, '')));
  const next = only ?? sources.find((node) => node.text.includes('${'));
  if (!next || other) return undefined;
  return (next.text.includes('${') ? culprit(next.span, use, origins, depth + 1) : undefined) ?? only;
}

/** A value that is refused in several places is one mistake. */
export function traceValues(diagnostics: readonly Diagnostic[], origins: Origins): Diagnostic[] {
  const blamed = new Set<ScalarNode>();
  return diagnostics.flatMap((diagnostic) => {
    const { code, span, concealed, related = [] } = diagnostic;
    const isAboutValue = isError(diagnostic) && (code === 'invalid-value' || code === 'wrong-type');
    const source = isAboutValue && span && !concealed && culprit(span, related[0]?.span, origins);
    if (!source) return [diagnostic];
    if (blamed.has(source)) return [];
    blamed.add(source);
    const { file, start } = source.span;
    // Several values may share a line, and another of them may be a secret.
    const isShared = file.sensitive === true && lineText(file, positionOf(file, start).line).includes('{');
    const used = { message: 'the value is used here', span };
    return [{ ...diagnostic, span: source.span, related: [used, ...related], concealed: isShared }];
  });
}
