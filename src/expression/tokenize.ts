import { MAX_NESTING } from './limits.js';
import type { Range } from './types.js';

export interface Token extends Range {
  readonly kind: 'name' | 'quoted-name' | 'variable' | 'number' | 'string' | 'regex' | 'template' | 'operator';
  readonly text: string;
  /** For an opening bracket or template string: the end of what closes it. */
  closedAt?: number;
}

export type Ending =
  /** `at` is the offset of the brace that closes the expression. */
  | { readonly kind: 'brace'; readonly at: number }
  | { readonly kind: 'end' | 'too-deep' }
  | { readonly kind: 'unclosed'; readonly what: string; readonly at: number };

const SPACE = /[ \t\n\r\v]+/y;
const NUMBER = /(?:0|[1-9]\d*)(?:\.\d+)?(?:[Ee][-+]?\d+)?/y;
const OPERATOR = /\.\.|:=|!=|>=|<=|\*\*|~>|\?:|\?\?|[.[\]{}(),@#;:?+\-*/%|=<>^&!~]/y;
const WORD = /[^ \t\n\r\v.[\]{}(),@#;:?+\-*/%|=<>^&!~]+/y;
const DASHED_PART = /-+[\p{L}\p{N}_]+/uy;
const REGEX_FLAGS = /[im]*/y;
const OPENERS: Readonly<Record<string, string>> = { ')': '(', ']': '[', '}': '{' };

function endOf(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

function endOfString(text: string, start: number): number | undefined {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === text[start]) return at + 1;
  }
  return undefined;
}

/** As in JSONata, a slash inside any kind of brackets does not end a regular expression. */
function endOfRegex(text: string, start: number): number | undefined {
  let depth = 0;
  let escaped = false;
  for (let at = start + 1; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '/' && depth === 0 && !escaped) return endOf(REGEX_FLAGS, text, at + 1);
    if (text[at - 1] !== '\\') depth += Number('([{'.includes(char)) - Number(')]}'.includes(char));
    escaped = char === '\\' && !escaped;
  }
  return undefined;
}

function endOfMark(text: string, mark: string, from: number): number | undefined {
  const at = text.indexOf(mark, from);
  return at < 0 ? undefined : at + mark.length;
}

/** `my-db` is one name. So is `$my-slug` in a call, while `$n-1` subtracts. */
function endOfWord(text: string, start: number): number {
  const plain = endOf(WORD, text, start) ?? start + 1;
  let end = plain;
  for (let next; (next = endOf(DASHED_PART, text, end)) !== undefined;) end = next;
  return text[start] === '$' && text[end] !== '(' ? plain : end;
}

/**
 * Splits an expression where JSONata would, from `from` to the first brace that closes nothing. It finds the end of a
 * `${...}`, and gives the start offsets that JSONata's tree lacks.
 */
export function tokenize(text: string, from: number): { readonly tokens: readonly Token[]; readonly ending: Ending } {
  const tokens: Token[] = [];
  const open: Token[] = [];
  let at = from;
  let afterValue = false;

  const add = (kind: Token['kind'], end: number): Token => {
    const token: Token = { kind, text: text.slice(at, end), start: at, end };
    tokens.push(token);
    at = end;
    return token;
  };
  const addEnclosed = (kind: Token['kind'], end: number | undefined, what: string): Ending | undefined => {
    if (end === undefined) return { kind: 'unclosed', what, at };
    add(kind, end);
    afterValue = true;
    return undefined;
  };

  const readTemplateText = (template: Token): Ending | undefined => {
    const closer = template.text === '<<' ? '>>' : '»';
    while (at < text.length && text[at] !== '{' && !text.startsWith(closer, at)) at += text[at] === '\\' ? 2 : 1;
    if (at >= text.length) return { kind: 'unclosed', what: 'template string', at: template.start };
    afterValue = text[at] !== '{';
    if (afterValue) {
      template.closedAt = at += closer.length;
      open.pop();
    } else open.push(add('operator', at + 1));
    return undefined;
  };

  const readOperator = (end: number): Ending | undefined => {
    const char = text.charAt(at);
    const opener = OPENERS[char];
    // A brace also closes the brackets left open inside it, so that `${f(x} and ${y}` is still two expressions.
    if (char === '}') while (open.length > 0 && open.at(-1)?.text !== '{') open.pop();
    if (char === '}' && open.length === 0) return { kind: 'brace', at };
    const token = add('operator', end);
    const innermost = open.at(-1);
    if (opener && innermost?.text === opener) {
      innermost.closedAt = end;
      open.pop();
    } else if ('([{'.includes(char)) open.push(token);
    afterValue = opener !== undefined || (!afterValue && (char === '*' || char === '%'));
    return undefined;
  };

  const readToken = (): Ending | undefined => {
    const char = text.charAt(at);
    if (text.startsWith('/*', at)) {
      const end = endOfMark(text, '*/', at + 2);
      if (end === undefined) return { kind: 'unclosed', what: 'comment', at };
      at = end;
      return undefined;
    }
    if (char === '/' && !afterValue) return addEnclosed('regex', endOfRegex(text, at), 'regular expression');
    if (char === '"' || char === "'") return addEnclosed('string', endOfString(text, at), 'quote');
    if (char === '`') return addEnclosed('quoted-name', endOfMark(text, '`', at + 1), 'backtick');
    if (char === '«' || (!afterValue && text.startsWith('<<', at))) {
      open.push(add('template', at + (char === '«' ? 1 : 2)));
      return undefined;
    }
    const operatorEnd = endOf(OPERATOR, text, at);
    if (operatorEnd !== undefined) return readOperator(operatorEnd);
    const numberEnd = endOf(NUMBER, text, at);
    const end = numberEnd ?? endOfWord(text, at);
    const joins = afterValue && /^(?:and|or|in)$/.test(text.slice(at, end));
    add(numberEnd !== undefined ? 'number' : joins ? 'operator' : char === '$' ? 'variable' : 'name', end);
    afterValue = !joins;
    return undefined;
  };

  for (;;) {
    const innermost = open.at(-1);
    let ending: Ending | undefined;
    if (open.length > MAX_NESTING) ending = { kind: 'too-deep' };
    else if (innermost?.kind === 'template') ending = readTemplateText(innermost);
    else {
      at = endOf(SPACE, text, at) ?? at;
      ending = at < text.length ? readToken() : { kind: 'end' };
    }
    if (ending) return { tokens, ending };
  }
}
