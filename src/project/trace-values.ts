/** Moves a message about a bad value from the line that uses the value to the line where it was written. */
import { isError, type Diagnostic } from '../core/diagnostic.js';
import { lineText, positionOf, type SourceFile, type SourceSpan } from '../core/source.js';
import {
  entryOf,
  envelopeOf,
  parseYaml,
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

/** What is known of the message that is being traced. `use` is the place that uses the component around it. */
interface Trace extends Origins {
  readonly use: SourceSpan | undefined;
  readonly message: string;
}

const trees = new WeakMap<SourceFile, Node | undefined>();

function treeOf(file: SourceFile): Node | undefined {
  if (!trees.has(file)) trees.set(file, parseYaml(file).root);
  return trees.get(file);
}

const below = (start: Node | undefined, steps: readonly string[]): Node | undefined =>
  steps.reduce<Node | undefined>((node, step) => entryOf(node, step)?.value, start);

/** The value that the user of a component gives to an input, or else its default. */
function inputNode(name: string, at: SourceSpan, use: SourceSpan, { program }: Trace): Node | undefined {
  const user = [...program.resources.values()].find(
    ({ nameSpan, node }) => within(nameSpan, use) || within(node.span, use),
  );
  const { properties } = user ?? {};
  const isWrittenOut = user && (!properties || (properties.kind === 'mapping' && properties.merges.length === 0));
  return below(properties, [name]) ?? (isWrittenOut ? below(treeOf(at.file), ['inputs', name, 'default']) : undefined);
}

/** The one item of the loop around `at` that the message quotes. */
function itemNode(steps: readonly string[], at: SourceSpan, trace: Trace): Node | undefined {
  const resources = below(treeOf(at.file), ['resources']);
  const block =
    resources?.kind === 'mapping' ? resources.entries.find(({ value }) => within(value.span, at)) : undefined;
  const loop = below(block?.value, ['forEach']);
  const path = loop?.kind === 'scalar' ? /^\$\{((?!each\b)[\w.-]+)\}$/.exec(loop.text)?.[1] : undefined;
  const list = path ? nodeAt(path, at, trace) : loop;
  const items =
    list?.kind === 'list' ? list.items : list?.kind === 'mapping' ? list.entries.map(({ value }) => value) : [];
  const [part, ...fields] = steps;
  if (part !== 'value' && (list?.kind !== 'list' || below(block?.value, ['key']))) return undefined;
  const quoted: readonly string[] = trace.message.match(/"[^"]*"/g) ?? [];
  const values = items.map((item) => below(item, fields)).filter((node) => node?.kind === 'scalar');
  const whole = values.filter(({ text }) => quoted.includes(`"${text}"`));
  const odd = values.filter(({ text }) => !HARMLESS.test(text) && quoted.some((one) => one.includes(text)));
  const [only, other] = whole.length > 0 ? whole : odd;
  return other ? undefined : only;
}

/** What the path reads, if that is written out. */
function nodeAt(path: string, at: SourceSpan, trace: Trace): Node | undefined {
  const { program, use } = trace;
  const [head = '', ...steps] = path.split('.');
  const [name = '', ...fields] = steps;
  if (head === 'each') return itemNode(steps, at, trace);
  if (path === 'project') return below(treeOf(program.file), ['name']);
  if (use && at.file.path !== program.file.path)
    return head === 'inputs' ? below(inputNode(name, at, use, trace), fields) : undefined;
  return head === 'config' ? below(configNode(name, trace), fields) : below(program.variables.get(head)?.value, steps);
}

/** The one written value that is to blame for the text at `span`. In a longer text, it is the only odd part. */
function culprit(span: SourceSpan, trace: Trace, depth = 0): ScalarNode | undefined {
  const text = span.file.text.slice(span.start, span.end).replace(/^(["'])(.*)\1$/, '$2');
  const paths = Array.from(text.matchAll(REFERENCE), ([, path = '']) => path);
  const rest = text.replace(REFERENCE, '');
  if (depth > LONGEST_CHAIN || paths.length > 8 || !HARMLESS.test(rest)) return undefined;
  const sources = [...new Set(paths)].flatMap((path) => {
    const node = nodeAt(path, span, trace);
    return node?.kind === 'scalar' ? [node] : [];
  });
  const isWhole = paths.length === 1 && rest === '';
  const [only, other] = isWhole ? sources : sources.filter((node) => !HARMLESS.test(node.text.replace(REFERENCE, '')));
  const next = only ?? sources.find((node) => node.text.includes('${'));
  if (!next || other) return undefined;
  return (next.text.includes('${') ? culprit(next.span, trace, depth + 1) : undefined) ?? only;
}

/** A resource whose name is refused as a reference is most likely not the one that was meant. */
function namingType(diagnostic: Diagnostic, { program }: Origins): Diagnostic {
  const { span, hint, related } = diagnostic;
  const name = span && /^\$\{([\w-]+)\}$/.exec(span.file.text.slice(span.start, span.end))?.[1];
  const type = name && !hint && !related?.length && program.resources.get(name)?.type?.text;
  if (!type) return diagnostic;
  return { ...diagnostic, hint: `${name} has the type ${type}. Name a resource of the type that is wanted here.` };
}

/** A value that is refused in several places is one mistake. */
export function traceValues(diagnostics: readonly Diagnostic[], origins: Origins): Diagnostic[] {
  const blamed = new Set<ScalarNode>();
  return diagnostics.flatMap((diagnostic) => {
    const { code, message, span, concealed, related = [] } = diagnostic;
    const isAboutValue = isError(diagnostic) && ['invalid-value', 'wrong-type', 'invalid-loop'].includes(code);
    const source = isAboutValue && span && !concealed && culprit(span, { ...origins, use: related[0]?.span, message });
    if (!source) return [isAboutValue ? namingType(diagnostic, origins) : diagnostic];
    if (blamed.has(source)) return [];
    blamed.add(source);
    const { file, start } = source.span;
    // Several values may share a line, and another of them may be a secret.
    const isShared = file.sensitive === true && lineText(file, positionOf(file, start).line).includes('{');
    const used = { message: 'the value is used here', span };
    return [{ ...diagnostic, span: source.span, related: [used, ...related], concealed: isShared }];
  });
}
