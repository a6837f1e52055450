// Compares our evaluator with JSONata on generated expressions. FUZZ_SEED and FUZZ_RUNS set the seed and the count.
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import jsonata from 'jsonata';
import { expect, test } from 'vitest';
import { evaluateTemplate, parseTemplate } from '../../src/expression/index.js';
import { makeScope, wrap } from './scope.js';

const scope = makeScope();
const DATA = Object.fromEntries(
  ['apps', 'teams', 'grid', 'n', 'word'].map((name) => [name, (scope.bindingOf(name) as { value: unknown }).value]),
);

const ERROR = 'an error';
const NOTHING = 'no value';

async function ours(expression: string): Promise<unknown> {
  const outcome = await evaluateTemplate(parseTemplate(wrap(expression)), scope);
  return outcome.ok ? JSON.parse(JSON.stringify(outcome.value)) : ERROR;
}

async function theirs(expression: string): Promise<unknown> {
  try {
    // JSONata marks the lists that it is given, so each evaluation gets a copy.
    const value: unknown = await jsonata(expression).evaluate(structuredClone(DATA));
    return value === undefined ? NOTHING : JSON.parse(JSON.stringify(value));
  } catch {
    return ERROR;
  }
}

/** Each rule is in docs/reference/expressions.md. The columns are an example, our result and JSONata's. */
const INTENDED_DIFFERENCES: [rule: string, expression: string, ours: unknown, theirs: unknown][] = [
  ['a missing value is an error', "'b-' & teams.sales.laed", ERROR, 'b-'],
  ['no match is a missing value', "apps[env = 'qa'].name", ERROR, NOTHING],
  ['a position past the end is a missing value', 'apps[7]', ERROR, NOTHING],
  ['?? takes null as missing', 'null ?? 1', 1, null],
  ['$exists takes null as missing', '$exists(null)', false, true],
  ['a list cannot be part of a text', "'a' & [1]", ERROR, 'a[1]'],
  ['a comparison that can never hold is an error', "n = '4'", ERROR, false],
  ['text that says no is not a condition', "'false' ? 1 : 2", ERROR, 1],
  ['a hyphen is part of a name', 'n-1', ERROR, 3],
  ['text in brackets is a key', "teams['ops'].lead", 'Bo', NOTHING],
  ["a name that the item lacks is the program's", 'apps.(n)', [4, 4, 4], NOTHING],
  ['* gives one item for each key', 'teams.*.members', [['a', 'b'], ['c']], ['a', 'b', 'c']],
  ['$map always gives a list', '$map([1], $string)', ['1'], '1'],
  ['$filter always gives a list', '$filter([1], function($v) { $v > 1 })', [], NOTHING],
  ['$keys always gives a list', "$keys({'a': 1})", ['a'], 'a'],
  ['$count of a mapping is its number of keys', '$count(teams)', 2, 1],
  ['a position on a text is an error', 'word[0]', ERROR, 'hello'],
  ['Base64 uses UTF-8', "$base64encode('é')", 'w6k=', '6Q=='],
  ['a number that would be rounded is an error', '9007199254740993', ERROR, 9007199254740992],
  ['a transform keeps every digit', "({'a': 1 / 3} ~> |$|{}|).a", 1 / 3, 0.333333333333333],
  ['a signature is not checked', "function($x)<n:n>{ $x }('a')", 'a', ERROR],
  ['what changes between runs is refused', '$random() < 2', ERROR, true],
  ['$eval is refused', "$eval('1')", ERROR, 1],
];

test.each(INTENDED_DIFFERENCES)('unlike in JSONata, %s', async (_, expression, ourResult, theirResult) => {
  expect([await ours(expression), await theirs(expression)]).toEqual([ourResult, theirResult]);
});

// JSONata copies the left side of `??` and `?:` as JSON, which destroys a regular expression, and then loops for ever.
// For that reason these have no JSONata result, and GRAMMAR generates only the right side of the two operators.
test.each(['??', '?:'])('a regular expression works on the left of %s', async (operator) => {
  expect(await ours(`$replace(word, /[a-e]/, 'x') ${operator} 'none'`)).toBe('hxllo');
});

/**
 * The forms of each kind of expression, where NUMBER, TEXT, TRUTH, NUMBERS, TEXTS and MAPPING stand for a smaller one.
 * Kinds always fit and lists are never empty, so that none of the intended differences applies.
 */
const GRAMMAR = {
  NUMBER: {
    atoms: ['0', '1', '2', '7', '0.1', '2.5', 'n', 'apps[0].ports[1]', 'grid[1][0]'],
    forms: [
      'NUMBER + NUMBER * NUMBER',
      'NUMBER - NUMBER',
      'NUMBER / 4',
      'NUMBER % 3',
      '-NUMBER',
      'TRUTH ? NUMBER : NUMBER',
      'n ?: NUMBER',
      '0 ?: NUMBER',
      '($x := NUMBER; $x * $x)',
      'function($a, $b) { $a - $b }(NUMBER, NUMBER)',
      'NUMBERS[0]',
      'NUMBERS[-1]',
      '$length(TEXT)',
      '$count(TEXTS)',
      '$count(NUMBERS[$ > 1])',
      '$sum(NUMBERS)',
      '$max(NUMBERS)',
      '$average(NUMBERS)',
      '$round(NUMBER, 1)',
      '$floor(NUMBER)',
      '$reduce(NUMBERS, function($a, $b) { $a * 2 + $b })',
      'MAPPING.a',
      "$lookup(MAPPING, 'a')",
    ],
  },
  TEXT: {
    atoms: ["''", "'a'", "' B b '", "'é😀'", 'word', 'teams.ops.lead', 'apps[-1].name', "apps[name = 'api'].team"],
    forms: [
      'TEXT & TEXT',
      'TEXT & NUMBER',
      "TEXT & ':' & TRUTH",
      'TRUTH ? TEXT : TEXT',
      'apps[0].note ?? TEXT',
      'apps[1].note ?? TEXT',
      'TEXT ~> $trim ~> $uppercase',
      'TEXTS[-1]',
      '$string(NUMBER)',
      '$string(MAPPING)',
      '$substring(TEXT, 1, 2)',
      "$substringBefore(TEXT, 'b')",
      "$pad(TEXT, -6, '.')",
      "$replace(TEXT, /[a-e]/, '($0)')",
      '$join(TEXTS, TEXT)',
      '$type(NUMBERS)',
    ],
  },
  TRUTH: {
    atoms: ['true', 'false', 'apps[0].public', '$exists(apps[0].note)'],
    forms: [
      'NUMBER < NUMBER',
      'NUMBER >= NUMBER',
      'NUMBER = NUMBER',
      'TEXT != TEXT',
      'TEXT <= TEXT',
      'NUMBERS = NUMBERS',
      'MAPPING = MAPPING',
      'NUMBER in NUMBERS',
      'TEXT in TEXTS',
      'TRUTH or TRUTH and TRUTH',
      '$not(TRUTH)',
      '$boolean(NUMBERS)',
      '$contains(TEXT, TEXT)',
    ],
  },
  NUMBERS: {
    atoms: ['[1..3]', '[3, 1, 3, 0]', 'apps.ports', 'grid[0]', 'apps.$count(ports)'],
    forms: [
      '[NUMBER, NUMBER]',
      '[NUMBERS, NUMBER]',
      'NUMBERS.($ * 2 + 1)',
      'NUMBERS#$i.($ + $i)',
      'NUMBERS^(>$)',
      'NUMBERS[[0, -1]]',
      'TEXTS.$length($)',
      '$append(NUMBERS, NUMBERS)',
      '$reverse(NUMBERS)',
      '$sort(NUMBERS)',
      '$map(NUMBERS, function($v, $i) { $v * $i + NUMBER })',
      '$filter([NUMBERS, 1, 2], function($v) { $v > 0 })',
      '$distinct([NUMBERS, 1, 2])',
    ],
  },
  TEXTS: {
    atoms: ['apps.name', "apps[env = 'dev'].team", 'teams.*.lead', 'teams.sales.members', 'apps^(>env, name).name'],
    forms: [
      '[TEXT, TEXT]',
      'TEXTS.($ & $$.word)',
      'TEXTS^($)',
      'NUMBERS.$string($)',
      '$append(TEXTS, TEXT)',
      '$sort(TEXTS, function($a, $b) { $length($a) > $length($b) })',
      "$split(TEXT & ',' & TEXT, ',')",
      '$keys(MAPPING)',
      '$each(MAPPING, function($v, $k) { $k & $string($v) })',
    ],
  },
  MAPPING: {
    atoms: ["{'a': 1, 'b': 'x'}", "{'b': true, 'a': n}"],
    forms: [
      "{'a': NUMBER, 'b': TEXT, 'c': TEXTS}",
      "{'a': NUMBER, 'k' & TEXT: MAPPING}",
      '$merge([MAPPING, MAPPING])',
      '$merge([MAPPING, apps{team: $sum(ports)}])',
      "$merge([MAPPING, TEXTS{'k' & $: $count($)}])",
      "{'a': $floor(NUMBER), 'b': TEXT, 'c': TEXTS} ~> |$|{'d': $$.n}, 'c'|",
      "$sift(MAPPING, function($v, $k) { $k != 'c' })",
    ],
  },
};
type Kind = keyof typeof GRAMMAR;

function expressionOf(kind: Kind, depth: number, random: (below: number) => number): string {
  const { atoms, forms } = GRAMMAR[kind];
  if (depth === 0) return atoms[random(atoms.length)]!;
  const form = forms[random(forms.length)]!;
  return form.replace(/[A-Z]{4,}/g, (inner) => `(${expressionOf(inner as Kind, random(depth), random)})`);
}

test.each(Object.keys(GRAMMAR) as Kind[])('a generated %s is the same as in JSONata', async (kind) => {
  const expressions = fc.gen().map((draw) => expressionOf(kind, 3, (below) => draw(fc.nat, below - 1)));
  const settings = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 300) };
  const differences = [];
  for (const expression of fc.sample(expressions, { ...settings, unbiased: true })) {
    const [ourResult, theirResult] = [await ours(expression), await theirs(expression)];
    const isSameValue = ourResult !== ERROR && isDeepStrictEqual(ourResult, theirResult);
    if (!isSameValue) differences.push({ expression, ourResult, theirResult });
  }
  const shortest = differences.sort((a, b) => a.expression.length - b.expression.length).slice(0, 5);
  expect(shortest).toEqual([]);
});
