/** Moves a message about a bad value from the line that uses the value to the line where it was written. */
import { isError, type Diagnostic } from '../core/diagnostic.js';
import { lineText, positionOf, type SourceFile, type SourceSpan } from '../core/source.js';
import { SECRET_SOUNDING } from '../core/synonyms.js';
import {
  entryOf,
  envelopeOf,
  parseYaml,
  type MappingEntry,
  type Node,
  type Program,
  type ResolvedConfig,
  type ScalarNode,
  type StackFile,
} from '../language/index.js';
import { providerOfVendorType } from '../plugin/plugin-loader.js';

export interface Origins {
  readonly program: Program;
  readonly stack: StackFile;
  readonly config: ResolvedConfig;
}

const REFERENCE = /\$\{\s*([\w-]+(?:\.[\w-]+)*)\s*\}/g;
/** Text that nearly every kind of name accepts. */
const HARMLESS = /^[a-z\d-]*$/;
const LONGEST_CHAIN = 20;
const DEEPEST = 3;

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

function resourceAround(at: SourceSpan): MappingEntry | undefined {
  const resources = below(treeOf(at.file), ['resources']);
  const entries = resources?.kind === 'mapping' ? resources.entries : [];
  return entries.find(({ keySpan, value }) => within(value.span, at) || within(keySpan, at));
}

/** The one item of the loop around `at` that the message quotes. */
function itemNode(steps: readonly string[], at: SourceSpan, trace: Trace): Node | undefined {
  const block = resourceAround(at);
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

/** The entries at any depth, with those of the mappings that a value refers to. */
function entriesBelow(node: Node | undefined, trace: Trace, depth = 0): MappingEntry[] {
  if (!node || depth > DEEPEST) return [];
  if (node.kind === 'mapping')
    return node.entries.flatMap((entry) => [entry, ...entriesBelow(entry.value, trace, depth + 1)]);
  const path = node.kind === 'scalar' ? /^\$\{([\w.-]+)\}$/.exec(node.text)?.[1] : undefined;
  return path ? entriesBelow(nodeAt(path, node.span, trace), trace, depth + 1) : [];
}

/** The tag or the provider's setting that the message quotes, if the resource takes it from somewhere else. */
function inherited(span: SourceSpan, trace: Trace): SourceSpan | undefined {
  const { message, program } = trace;
  const [word, part = ''] = Array.from(message.matchAll(/"([^"]+)"/g), ([, one]) => one);
  const block = resourceAround(span)?.value;
  if (!block || word === undefined) return undefined;
  const isTag = /\b(?:tag|label)\b/.test(message);
  const placesAmong = (entries: readonly MappingEntry[]): SourceSpan[] =>
    entries.flatMap(({ key, keySpan, value }) => {
      if (value.kind !== 'scalar' || (isTag && key !== word)) return [];
      if (isTag && !/\bvalue\b/.test(message)) return keySpan;
      const written = culprit(value.span, trace) ?? value;
      return (isTag ? written.text.includes(part) : written.text === word) ? written.span : [];
    });
  const own = entriesBelow(below(block, ['properties']), trace);
  if (!isTag && own.some(({ value }) => value.kind !== 'mapping' && within(value.span, span))) return undefined;
  const [tag] = isTag ? placesAmong(own) : [];
  if (tag) return within(block.span, tag) ? undefined : tag;

  const type = below(block, ['type']);
  const prefix = type?.kind === 'scalar' ? (providerOfVendorType(type.text) ?? type.text.split(':')[0]) : undefined;
  const found = [...program.providers.values()]
    .filter(({ name, source }) => prefix === 'std' || (source?.text ?? name) === prefix)
    .flatMap(({ config }) => placesAmong(entriesBelow(config, trace)));
  return new Set(found).size === 1 ? found[0] : undefined;
}

/** A resource whose name is refused as a reference is most likely not the one that was meant. */
function namingType(diagnostic: Diagnostic, { program }: Origins): Diagnostic {
  const { span, hint, related } = diagnostic;
  const name = span && /^\$\{([\w-]+)\}$/.exec(span.file.text.slice(span.start, span.end))?.[1];
  const type = name && !hint && !related?.length && program.resources.get(name)?.type?.text;
  if (!type) return diagnostic;
  return { ...diagnostic, hint: `${name} has the type ${type}. Name a resource of the type that is wanted here.` };
}

/** Shows the condition that took a value away. A resource that needs the value is better off with it too. */
function withCondition(diagnostic: Diagnostic): Diagnostic {
  const { message, span, hint, related = [] } = diagnostic;
  const name = /^([\w-]+)\S* has no value, because it is switched off$/.exec(message)?.[1];
  const when = name && span && below(treeOf(span.file), ['resources', name, 'when']);
  if (!when) return diagnostic;
  const same = `Give each resource that needs ${name} the same "when:" line. In an output, put ?? 'none' after the value, inside the braces.`;
  return {
    ...diagnostic,
    hint: resourceAround(span)
      ? `${same}${hint?.includes(`{${name} ??`) ? '' : `\nIf the value can be left out: ${hint}`}`
      : hint,
    related: [{ message: 'it is switched off here', span: when.span }, ...related],
  };
}

/** Several values may share a line, and the line above is shown too. Another of them may be a secret. */
function isBesideSecret({ file, start }: SourceSpan): boolean {
  const { line } = positionOf(file, start);
  const own = lineText(file, line);
  return file.sensitive ? own.includes('{') : SECRET_SOUNDING.test(own + (line > 1 ? lineText(file, line - 1) : ''));
}

/** A value that is refused in several places is one mistake. */
export function traceValues(diagnostics: readonly Diagnostic[], origins: Origins): Diagnostic[] {
  const blamed = new Set<string>();
  return diagnostics.flatMap((diagnostic) => {
    const { code, message, span, concealed, related = [] } = diagnostic;
    if (code === 'missing-value') return withCondition(diagnostic);
    if (!span || !['invalid-value', 'wrong-type', 'invalid-loop'].includes(code)) return diagnostic;
    const trace = { ...origins, use: related[0]?.span, message };
    const own = concealed ? undefined : culprit(span, trace)?.span;
    const source = own ?? (concealed ? undefined : inherited(span, trace));
    if (!source) return isError(diagnostic) ? namingType(diagnostic, origins) : diagnostic;
    const place = `${isError(diagnostic)} ${source.start} ${source.file.path}`;
    if (blamed.has(place)) return [];
    blamed.add(place);
    const used = { message: 'the value is used here', span };
    const isShared = (!own || source.file.sensitive === true) && isBesideSecret(source);
    return { ...diagnostic, span: source, related: [used, ...related], concealed: isShared };
  });
}
