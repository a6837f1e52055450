import { explainForeignTemplate } from './explain-syntax.js';
import { findReferences, isDotted, plainReference } from './find-references.js';
import { ESCAPE_HINT, problem } from './hints.js';
import { MAX_NESTING } from './limits.js';
import { parsePlainPath } from './parse-plain-path.js';
import { boundVariables, parseSource, tooDeep, type ParsedSource } from './parse-source.js';
import { tokenize, type Ending } from './tokenize.js';
import { descendantsOf, type Node, type ParsedTemplate } from './tree.js';
import type { ExpressionDiagnostic, Range, Reference, Template } from './types.js';

const NONE: readonly never[] = [];
const SPACE = /[ \t\r\n]*/y;
const UNCLOSED_HINT =
  'Add the closing }. If it is there, YAML has cut the value short at a " #" or a comma: put quotes around the whole value.';

// A long `watch` sees ever new texts, so the cache starts afresh once it is larger than any program.
const MAX_CACHED = 300_000;
const cache = new Map<string, Template>();

function skipSpace(text: string, at: number): number {
  SPACE.lastIndex = at;
  SPACE.test(text);
  return SPACE.lastIndex;
}

function explainEnding(text: string, range: Range, ending: Ending): ExpressionDiagnostic {
  if (ending.kind === 'too-deep') return tooDeep(range, `nests more than ${MAX_NESTING} levels deep`);
  if (ending.kind === 'brace') {
    return problem(
      'expression-syntax',
      { start: ending.at, end: ending.at + 1 },
      'this } closes nothing',
      'Remove it.',
    );
  }
  if (ending.kind === 'unclosed' && (range.start === range.end || text.includes('}', ending.at))) {
    const start = ending.at;
    return problem(
      'expression-syntax',
      { start, end: start + 1 },
      `this ${ending.what} is never closed`,
      `Close it. ${ESCAPE_HINT}`,
    );
  }
  return problem('unclosed-expression', range, 'this ${ has no closing }', `${UNCLOSED_HINT} ${ESCAPE_HINT}`);
}

/** Parses the `${...}` at `start`. */
function parseEmbedded(text: string, start: number): ParsedSource & { readonly end: number } {
  const from = start + 2;
  const path = parsePlainPath(text, skipSpace(text, from));
  const after = path && skipSpace(text, path.end);
  if (path && after !== undefined && text[after] === '}') return { node: path, problems: NONE, end: after + 1 };

  const { tokens, ending } = tokenize(text, from);
  const parsed: ParsedSource & { end: number } =
    ending.kind === 'brace'
      ? { ...parseSource(text, tokens, { start: from, end: ending.at }), end: ending.at + 1 }
      : { problems: [explainEnding(text, { start, end: from }, ending)], end: text.length };
  const foreign = parsed.node ? undefined : explainForeignTemplate(text, start);
  return foreign ? { problems: [foreign], end: foreign.end } : parsed;
}

type Calls = Pick<ParsedTemplate, 'functions' | 'makesSecret'>;

const NO_CALLS: Calls = { functions: NONE, makesSecret: false };

function callsIn(roots: readonly Node[]): Calls {
  const nodes = roots.flatMap(descendantsOf);
  const bound = boundVariables(nodes);
  const variables = new Set(nodes.flatMap((node) => (node.kind === 'variable' ? [node.name] : [])));
  const functions = [...variables].filter((name) => !bound.has(name));
  return { functions, makesSecret: variables.has('secret') };
}

/** Undefined stands for an expression that could not be read. */
function templateOf(
  text: string,
  found: readonly (string | Node | undefined)[],
  problems: readonly ExpressionDiagnostic[],
  ranges: readonly Range[] = NONE,
): ParsedTemplate {
  const expressions = found.filter((part) => typeof part !== 'string');
  // The line ends of a block scalar do not make a list into text. Spaces that were typed beside it do.
  const isWhole =
    expressions.length === 1 && found.every((part) => typeof part !== 'string' || /^(?:[ \t]*[\r\n]\s*)?$/.test(part));
  const roots = expressions.filter((part) => part !== undefined);
  const dotted = problems.length === 0 && roots.every(isDotted);
  const { functions, makesSecret } = dotted ? NO_CALLS : callsIn(roots);
  const references = dotted ? roots.map((node) => plainReference(node) as Reference) : roots.flatMap(findReferences);
  const [root] = roots;
  return {
    text,
    kind: expressions.length === 0 ? 'literal' : isWhole ? 'whole' : 'mixed',
    literal: expressions.length === 0 ? found.filter((part) => typeof part === 'string').join('') : undefined,
    problems: problems.length > 0 ? problems : NONE,
    ranges,
    references,
    functions,
    path: isWhole && root && problems.length === 0 && plainReference(root) ? references[0] : undefined,
    parts: isWhole ? roots : found.filter((part): part is string | Node => part !== undefined && part !== ''),
    makesSecret,
    dotted,
  };
}

function scan(text: string): ParsedTemplate {
  const found: (string | Node | undefined)[] = [];
  const problems: ExpressionDiagnostic[] = [];
  const ranges: Range[] = [];
  let at = 0;
  for (let start; (start = text.indexOf('${', at)) >= 0;) {
    if (start > at && text[start - 1] === '$') {
      found.push(`${text.slice(at, start)}{`);
      at = start + 2;
      continue;
    }
    const parsed = parseEmbedded(text, start);
    found.push(text.slice(at, start), parsed.node);
    for (const each of parsed.problems) problems.push(each);
    ranges.push({ start, end: parsed.end });
    at = parsed.end;
  }
  found.push(text.slice(at));
  return templateOf(text, found, problems, ranges);
}

export function parseTemplate(text: string): Template {
  if (!text.includes('${')) {
    const literal: ParsedTemplate = {
      text,
      kind: 'literal',
      literal: text,
      problems: NONE,
      ranges: NONE,
      references: NONE,
      functions: NONE,
      path: undefined,
      parts: NONE,
      makesSecret: false,
      dotted: false,
    };
    return literal;
  }
  let template = cache.get(text);
  if (!template) {
    if (cache.size >= MAX_CACHED) cache.clear();
    template = scan(text);
    cache.set(text, template);
  }
  return template;
}

/** Parses one expression that may stand without its `${}`. A text with a `${` outside quotes is a template. */
export function parseExpression(text: string): Template {
  const path = parsePlainPath(text, skipSpace(text, 0));
  if (path && skipSpace(text, path.end) === text.length) return templateOf(text, [path], NONE);
  const { tokens, ending } = tokenize(text, 0);
  const opens = tokens.some((token) => token.kind !== 'string' && text.startsWith('${', token.end - 1));
  if (opens || (ending.kind !== 'end' && text.includes('${'))) return parseTemplate(text);
  if (ending.kind !== 'end') return templateOf(text, [undefined], [explainEnding(text, { start: 0, end: 0 }, ending)]);
  const { node, problems } = parseSource(text, tokens, { start: 0, end: text.length });
  return templateOf(text, [node], problems);
}
