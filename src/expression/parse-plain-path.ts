import type { Bracket, NameScope, Node, PathStep } from './tree.js';
import { KEYWORDS } from './vocabulary.js';

const NAME = /[A-Za-z_]\w*(?:-+\w+){0,50}/y;
const CONSTANT = /-?(?:0|[1-9]\d{0,14})(?=\])|'[^'\\]*'|"[^"\\]*"/y;
const MAX_LOOKUP_DEPTH = 8;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function parseBracket(text: string, start: number, depth: number): Bracket | undefined {
  const from = start + 1;
  const constant = matchAt(CONSTANT, text, from);
  let inner: Node | undefined;
  if (constant !== undefined) {
    const value = /^['"]/.test(constant) ? constant.slice(1, -1) : Number(constant);
    inner = { kind: 'literal', value, start: from, end: from + constant.length };
  } else if (depth < MAX_LOOKUP_DEPTH) inner = parsePlainPath(text, from, depth + 1);
  if (!inner || text[inner.end] !== ']') return undefined;
  const names = constant === undefined ? [matchAt(NAME, text, from) ?? ''] : [];
  return { kind: 'bracket', inner, filters: false, names, start, end: inner.end + 1 };
}

/**
 * Reads as much as is a plain path, such as `a.b-c[0]['x'].*.d` or `tables[each.key].arn`, into the tree that
 * JSONata's parser would lead to. Most expressions are no more than this, and then JSONata is never loaded.
 */
export function parsePlainPath(text: string, start: number, depth = 0): Node | undefined {
  const name = matchAt(NAME, text, start);
  if (name === undefined || KEYWORDS.includes(name)) return undefined;
  const scope: NameScope = depth === 0 ? 'program' : 'item';
  let end = start + name.length;
  const head: Node = { kind: 'name', name, scope, start, end };
  let stages: Bracket[] = [];
  const steps: PathStep[] = [{ kind: 'node', node: head, stages, start, end }];
  for (;;) {
    const bracket = text[end] === '[' ? parseBracket(text, end, depth) : undefined;
    if (bracket) {
      stages.push(bracket);
      end = bracket.end;
      continue;
    }
    const from = end + 1;
    const key = text[end] !== '.' ? undefined : text[from] === '*' ? '*' : matchAt(NAME, text, from);
    if (key === undefined) return end === head.end ? head : { kind: 'path', steps, keep: false, start, end };
    stages = [];
    end = from + key.length;
    steps.push(
      key === '*' ? { kind: 'every', stages, start: from, end } : { kind: 'field', key, stages, start: from, end },
    );
  }
}
