import { interruptAfter, OutOfTime } from '../core/interrupt-after.js';
import { TreeBuilder } from './build-tree.js';
import { explainStrayCharacters, explainSyntax } from './explain-syntax.js';
import { ESCAPE_HINT, problem, refusedFunction } from './hints.js';
import { TIME_LIMIT } from './limits.js';
import { isJsonataFault, loadJsonata, type RawNode } from './load-jsonata.js';
import type { Token } from './tokenize.js';
import { descendantsOf, variablesOf, type Node } from './tree.js';
import type { ExpressionDiagnostic, Range } from './types.js';

export interface ParsedSource {
  /** Left out if the expression cannot be read. */
  readonly node?: Node;
  readonly problems: readonly ExpressionDiagnostic[];
}

/** JSONata copies the left side of each `??`, so nesting them doubles its work. Short sources cannot get far. */
const FEW_TOKENS = 40;

/** Makes JSONata read `my-db`, and a keyword after a dot, as one name. Every offset stays as it is. */
function disguise(text: string, tokens: readonly Token[], { start, end }: Range): string {
  let source = '';
  let at = start;
  for (const [index, token] of tokens.entries()) {
    if (token.kind !== 'name' && token.kind !== 'variable') continue;
    const isField = token.kind === 'name' && tokens[index - 1]?.text === '.';
    source += text.slice(at, token.start) + (isField ? '_'.repeat(token.text.length) : token.text.replaceAll('-', '_'));
    at = token.end;
  }
  return source + text.slice(at, end);
}

/** The variables that the expression gives a value anywhere. */
export function boundVariables(nodes: readonly Node[]): ReadonlySet<string> {
  return new Set(
    nodes.flatMap((node) => {
      if (node.kind === 'path') return node.steps.flatMap(variablesOf);
      return node.kind === 'bind' ? [node.name] : node.kind === 'lambda' ? node.parameters : [];
    }),
  );
}

/** Naming a refused function is enough, so that giving it another name does not help. */
function refusals(root: Node): readonly ExpressionDiagnostic[] {
  const nodes = descendantsOf(root);
  const bound = boundVariables(nodes);
  return nodes.flatMap(
    (node) => (node.kind === 'variable' && !bound.has(node.name) && refusedFunction(node.name, node)) || [],
  );
}

export function tooDeep(range: Range, limit: string): ExpressionDiagnostic {
  return problem('expression-limit', range, `the expression ${limit}`, 'Split it into several variables.');
}

/** Parses the expression in `range` with JSONata. Only the tree is kept. */
export function parseSource(text: string, tokens: readonly Token[], range: Range): ParsedSource {
  if (tokens.length === 0) {
    const braces = { start: Math.max(0, range.start - 2), end: Math.min(text.length, range.end + 1) };
    return {
      problems: [problem('expression-syntax', braces, 'the expression is empty', `Put a name inside. ${ESCAPE_HINT}`)],
    };
  }
  const stray = explainStrayCharacters(tokens);
  if (stray) return { problems: [stray] };
  const jsonata = loadJsonata();
  const parse = (): RawNode => jsonata(disguise(text, tokens, range)).ast() as RawNode;
  try {
    const builder = new TreeBuilder(tokens, range.start);
    const node = builder.build(tokens.length <= FEW_TOKENS ? parse() : interruptAfter(TIME_LIMIT, parse), 'program');
    return { node, problems: [...builder.problems, ...refusals(node)].sort((a, b) => a.start - b.start) };
  } catch (thrown) {
    if (isJsonataFault(thrown)) return { problems: explainSyntax(text, tokens, range, thrown) };
    if (thrown instanceof OutOfTime) return { problems: [tooDeep(range, `takes over ${TIME_LIMIT / 1000} s to read`)] };
    if (thrown instanceof RangeError) return { problems: [tooDeep(range, 'has too many operators in a row')] };
    if (!(thrown instanceof SyntaxError)) throw thrown;
    const regex = tokens.find(
      ({ kind, text: written }) => kind === 'regex' && thrown.message.includes(written.replace(/[im]*$/, '')),
    );
    const cause = thrown.message.slice(thrown.message.lastIndexOf(': ') + 2).toLowerCase();
    return {
      problems: [problem('expression-syntax', regex ?? range, `the regular expression cannot be read: ${cause}`)],
    };
  }
}
