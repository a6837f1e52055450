import { ESCAPE_HINT, excerpt, problem } from './hints.js';
import type { JsonataFault } from './load-jsonata.js';
import type { Token } from './tokenize.js';
import type { ExpressionDiagnostic, Range } from './types.js';

const CONDITIONAL = "Write a choice as condition ? 'this' : 'that', and put YAML's quotes around the whole value.";

/** Operators of other languages, longest first. */
const FOREIGN_OPERATORS: readonly (readonly [written: string, hint: string])[] = [
  ['===', 'Compare with a single =.'],
  ['!==', 'Write != for "is not".'],
  ['==', 'Compare with a single =.'],
  ['<>', 'Write != for "is not".'],
  ['&&', 'Write "and".'],
  ['||', 'Write "or" between conditions, or ?? to give a fallback for a missing value.'],
  ['=>', 'Write a function as function($x) { ... }, and "at least" as >=.'],
  ['->', 'Read a field with a dot, as in bucket.name.'],
  ['=<', 'Write <= for "at most".'],
  ['?.', 'Write a plain dot, and give a fallback with ??.'],
  ['!=', ''],
  ['!', 'Write $not(...).'],
];

const SAME_OPERATORS = new Map(
  Object.entries({ '==': '=', '===': '=', '!==': '!=', '<>': '!=', '->': '.', AND: 'and', OR: 'or' }),
);

const FOREIGN_WORDS = new Map(
  Object.entries({
    not: 'Write $not(...) around the whole condition.',
    NOT: 'Write $not(...) around the whole condition.',
    if: CONDITIONAL,
    AND: 'Write "and".',
    OR: 'Write "or".',
    is: 'Compare with = or !=.',
    equals: 'Compare with =.',
    eq: 'Compare with =.',
    ne: 'Write != for "is not".',
    contains: "Write $contains(text, 'part'), or item in list.",
    for: 'To make several resources, use forEach. To compute a list, write names.($uppercase($)) or tables.*.name.',
  }),
);

const SHELL = /\$\{(?:#\w+(?:\[[@*]\])?|\w+(?::[-=+?\w:]|##?|%%?|\/|\^|,|\[@\])[^{}\n]*|\d+|[@*])\}/y;

/** For a `${` at `start` that could not be read: the habit from another tool that it looks like, if any. */
export function explainForeignTemplate(text: string, start: number): ExpressionDiagnostic | undefined {
  const doubleEnd = text.startsWith('${{', start) ? text.indexOf('}}', start) : -1;
  const inner = doubleEnd < 0 ? undefined : text.slice(start + 3, doubleEnd).trim();
  if (inner !== undefined && !/^['"]|^[^?]*:/.test(inner)) {
    const hint = `Write \${${excerpt(inner, { start: 0, end: inner.length })}}. To keep it as text for another tool, write $\${{.`;
    const found = problem(
      'expression-syntax',
      { start, end: doubleEnd + 2 },
      'an expression takes single braces',
      hint,
    );
    return { ...found, replacement: `\${${inner}}` };
  }
  SHELL.lastIndex = start;
  const written = SHELL.exec(text)?.[0];
  if (written === undefined) return undefined;
  const range = { start, end: start + written.length };
  const hint = /^\$\{\w+:[-=]/.test(written)
    ? `For a fallback, write \${name ?? 'value'}. ${ESCAPE_HINT}`
    : written.startsWith('${AWS::')
      ? `Write \${stack} for the stack, a config value for the region, or a lookup of aws:sts:CallerIdentity for the account. ${ESCAPE_HINT}`
      : /^\$\{\w+:[A-Za-z]\w*\}/.test(written)
        ? `Read a field with a dot, as in ${written.replace(':', '.')}. ${ESCAPE_HINT}`
        : ESCAPE_HINT;
  return problem('expression-syntax', range, `${excerpt(text, range)} looks like a variable of another tool`, hint);
}

/** JSONata takes these characters as part of a name. */
export function explainStrayCharacters(tokens: readonly Token[]): ExpressionDiagnostic | undefined {
  for (const token of tokens) {
    const match = token.kind === 'name' || token.kind === 'variable' ? /[‘’“”]|\s/.exec(token.text) : null;
    if (!match) continue;
    const range = { start: token.start + match.index, end: token.start + match.index + 1 };
    return /\s/.test(match[0])
      ? problem('expression-syntax', range, 'this is a non-breaking space', 'Replace it with an ordinary space.')
      : problem('expression-syntax', range, 'this is a curly quote', "Type straight quotes, as in 'prod'.");
  }
  return undefined;
}

function explainHabits(text: string, tokens: readonly Token[]): ExpressionDiagnostic[] {
  const problems: ExpressionDiagnostic[] = [];
  let seenTo = 0;
  const report = (range: Range, message: string, hint: string): void => {
    problems.push(problem('expression-syntax', range, message, hint));
    seenTo = range.end;
  };
  for (const [index, token] of tokens.entries()) {
    if (token.start < seenTo) continue;
    const { start } = token;
    const next = tokens[index + 1];
    const [written, hint] = FOREIGN_OPERATORS.find(([operator]) => text.startsWith(operator, start)) ?? [];
    const isWord = next?.kind !== 'operator' || next.text === '(' || next.text === 'in';
    const wordHint =
      token.kind === 'name' && isWord && tokens[index - 1]?.text !== '.' ? FOREIGN_WORDS.get(token.text) : undefined;
    if (token.kind === 'operator' && written && hint) {
      report({ start, end: start + written.length }, `an expression has no ${written}`, hint);
    } else if (wordHint && next) report(token, `an expression has no "${token.text}"`, wordHint);
    else if (token.text === '.' && next?.kind === 'number') {
      const key = /^\w[\w-]*/.exec(text.slice(next.start, next.start + 100))?.[0] ?? next.text;
      const brackets = /^(?:0|[1-9]\d*)$/.test(key) ? `[${key}]` : `['${key}']`;
      const range = { start, end: next.start + key.length };
      report(range, 'a number cannot follow a dot', `Write ${brackets} in place of .${key}.`);
    } else if (token.text.endsWith('$') && next?.text === '{' && next.start === token.end) {
      const range = { start: token.end - 1, end: next.closedAt ?? next.end };
      const remedy = 'Use the name without ${ }. To pick a key by a value, use brackets: tables[each.key].';
      report(range, 'an expression cannot hold another ${...}', remedy);
    }
  }
  return problems;
}

function explainFault(text: string, tokens: readonly Token[], range: Range, fault: JsonataFault): ExpressionDiagnostic {
  const at = range.start + (fault.position ?? 0);
  const token = tokens.find(({ end }) => end >= at) ?? tokens.at(-1) ?? range;
  const syntax = (where: Range, message: string, hint?: string): ExpressionDiagnostic =>
    problem('expression-syntax', where, message, hint);
  const unclosed = tokens.findLast((each) => each.kind === 'operator' && '([{'.includes(each.text) && !each.closedAt);
  switch (fault.code) {
    case 'S0103':
    case 'S0104':
      return syntax({ start: at - 1, end: at + 1 }, 'this backslash means nothing here', BACKSLASH_HINT);
    case 'S0203':
    case 'S0207':
      if (unclosed) return syntax(unclosed, `this ${unclosed.text} is never closed`, 'Add the closing bracket.');
      return syntax(token, `the expression stops short after ${excerpt(text, token)}`, 'Add what should follow it.');
    case 'S0202':
      return syntax(token, `${String(fault.value)} should come before ${excerpt(text, token)}`, hintFor(token, tokens));
    case 'S0201':
    case 'S0204':
    case 'S0205':
    case 'S0211':
      return syntax(token, `${excerpt(text, token)} is not expected here`, hintFor(token, tokens));
    default:
      return syntax(token, `the expression cannot be read: ${fault.message ?? fault.code}`);
  }
}

const BACKSLASH_HINT = 'Write \\\\ for a backslash. To have one kind of quote in a text, put the other kind around it.';

function hintFor(range: Range, tokens: readonly Token[]): string {
  const token = tokens.find(({ start }) => start === range.start);
  if (token?.text === '|') return 'Call a function as $uppercase(name), and give a fallback with ??.';
  if (token && token.kind !== 'operator')
    return 'A name has no spaces, and a field follows a dot. Put an operator such as & between two values, and quotes around text.';
  return `Check the brackets, quotes and commas before it. ${ESCAPE_HINT}`;
}

/** Says in plain words why JSONata refused the expression in `range`. */
export function explainSyntax(
  text: string,
  tokens: readonly Token[],
  range: Range,
  fault: JsonataFault,
): readonly ExpressionDiagnostic[] {
  const habits = explainHabits(text, tokens);
  const [first] = habits;
  if (!first) return [explainFault(text, tokens, range, fault)];
  // One expression in another language is one mistake.
  const others = habits
    .filter(({ hint }) => hint !== first.hint)
    .map(({ message, hint }) => `Also, ${message}. ${hint}`);
  const replacement = SAME_OPERATORS.get(text.slice(first.start, first.end));
  return [{ ...first, replacement, hint: [first.hint, ...new Set(others)].join(' ') }];
}
