import { describe, expect, test } from 'vitest';
import { secret, UNKNOWN } from '../../src/core/value.js';
import { expectProblem, problemsOf, valueOf, wrap } from './scope.js';

type Given = [expression: string, value: unknown];
const gives = async (expression: string, value: unknown) => expect(await valueOf(wrap(expression))).toEqual(value);
const FAILED = 'function-failed';
const TYPE = 'expression-type';

describe('text outside ASCII', () => {
  test.each<Given>([
    ["$base64encode('é — €😀')", 'w6kg4oCUIOKCrPCfmIA='],
    ["$base64decode('w6kg4oCUIOKCrPCfmIA=')", 'é — €😀'],
    ["$base64decode('w6kg4oCU\\nIOKCrPCfmIA')", 'é — €😀'],
    ["$base64decode('77u/YQ==')", '\uFEFFa'],
    ["['€'].$base64encode()", '4oKs'],
    ["$length('é€😀')", 3],
    ["$substring('😀é𝒳€', 1, 2)", 'é𝒳'],
    ["[$substringBefore('é😀€', '😀'), $substringAfter('é😀€', '😀')]", ['é', '€']],
    ["[$uppercase('é𐐨'), $lowercase('É𐐀')]", ['É𐐀', 'é𐐨']],
    ["$trim(' é  😀 ')", 'é 😀'],
    ["$pad('😀', -3, '𝒳')", '𝒳𝒳😀'],
    ["$split('é😀€', '')", ['é', '😀', '€']],
    ["$split('😀😎€', '', 1)", ['😀']],
    ["$split('a😀b😎c', /[😀]/)", ['a', 'b😎c']],
    ["$join(['é', '€'], '😀')", 'é😀€'],
    ["$replace('a😀é', /[^a-z]/, '-')", 'a--'],
    ["$replace('Été 😀', /\\p{L}+/, 'x')", 'x 😀'],
    ["$replace('a-b', /\\-/, '😀')", 'a😀b'],
    ["$replace('😀a', /a/, function($m) { $string($m.index) })", '😀1'],
    ["[$contains('😀', /^.$/), $contains('É', /é/i)]", [true, true]],
    ["$match('😀a😀😀a', /a/).index", [1, 4]],
    ["('😀𝒳' ~> /𝒳/).[start, end]", [1, 2]],
    ["$sort(['😀', 'ﬁ', 'é', 'z', ''])", ['', 'z', 'é', 'ﬁ', '😀']],
    ["[$encodeUrlComponent('é😀'), $encodeUrl('/€')]", ['%C3%A9%F0%9F%98%80', '/%E2%82%AC']],
    ["[$decodeUrlComponent('%C3%A9%F0%9F%98%80'), $decodeUrl('/%E2%82%AC')]", ['é😀', '/€']],
    ["$sha256('€')", 'c4cc90ed3d26f12d4b08a75140970a7904035c31cbb4515a83f19b9003c00d1d'],
    ["$toJson({'é': '😀'})", '{"é":"😀"}'],
    [`$fromJson('{"é": "😀"}')`, { é: '😀' }],
    ["$formatNumber(1.5, '😀0.00€')", '😀1.50€'],
    ["$fromMillis(0, '[Y]年😀')", '1970年😀'],
    ["$toMillis('1970年😀', '[Y]年😀')", 0],
  ])('%s', gives);

  test('half of a character is refused', () =>
    expectProblem("${⟦$replace('😀', /^.\\-?/, '')⟧}", FAILED, 'half of a character'));
});

describe('long numbers', () => {
  test.each<Given>([
    [`$fromJson('{"id": 2961068737224365485, "1": "2961068737224365485"}').*`, Array(2).fill('2961068737224365485')],
    [
      "$fromJson('[-9007199254740993, 0.12345678901234567891, 1e-999]')",
      ['-9007199254740993', '0.12345678901234567891', '1e-999'],
    ],
    [
      "$fromJson('[9007199254740991, 1.10, 1E3, 0.0, 1e21, -2.5e-7, true]')",
      [9007199254740991, 1.1, 1000, 0, 1e21, -2.5e-7, true],
    ],
    ["$map(['007', '1.50', '0xff', '-1e3', true], $number)", [7, 1.5, 255, -1000, 1]],
    ["$parseInteger('1,234', '#,##0')", 1234],
  ])('%s', gives);

  test.each([
    ["${⟦$number('2961068737224365485')⟧}", FAILED, 'would change the digits'],
    ["${⟦$number('0x20000000000001')⟧}", FAILED, 'would change the digits'],
    ["${⟦$parseInteger('2961068737224365485', '0')⟧}", FAILED, 'would change the digits'],
    ['${-⟦2961068737224365485⟧}', TYPE, "'2961068737224365485'"],
  ])('%s', (marked, code, words) => expectProblem(marked, code, words));
});

describe('dates and times', () => {
  const [winter, summer] = [Date.UTC(2026, 0, 15), Date.UTC(2026, 6, 15)];

  test.each([
    [winter, '+02:00', '02:00 +02:00'],
    [winter, '+0200', '02:00 +02:00'],
    [winter, '+02', '02:00 +02:00'],
    [winter, '-00:30', '23:30 -00:30'],
    [winter, 'UTC', '00:00 +00:00'],
    [winter, 'Europe/London', '00:00 +00:00'],
    [winter, 'Europe/Paris', '01:00 +01:00'],
    [summer, 'Europe/Paris', '02:00 +02:00'],
    [winter, 'America/St_Johns', '20:30 -03:30'],
  ])('%d in %s', (millis, zone, time) => gives(`$fromMillis(${millis}, '[H01]:[m01] [Z]', '${zone}')`, time));

  test.each([
    ["'2024-02-29'", '2024-02-29T00:00Z'],
    ["'2026-03'", '2026-03-01T00:00Z'],
    ["'2026-03-01T00:30:00'", '2026-03-01T00:30Z'],
    ["'2026-03-01T00:30:00+02:00'", '2026-02-28T22:30Z'],
    ["'1.3.2026', '[D01].[M01].[Y]'", '2026-03-01T00:00Z'],
    ["'21st March 2026 12:05 am', '[D1o] [MNn] [Y] [h]:[m] [P]'", '2026-03-21T00:05Z'],
    ["'2026-03-01 00:30 +02:00', '[Y]-[M]-[D] [H]:[m] [Z]'", '2026-02-28T22:30Z'],
    ["'2026-03-01 00:30:01.123456', '[Y]-[M]-[D] [H]:[m]:[s].[f]'", '2026-03-01T00:30:01.123Z'],
  ])('$toMillis(%s)', (args, time) => gives(`$toMillis(${args})`, Date.parse(time)));
});

test.each([
  ["$toMillis('2026-02-30')", 'no such date'],
  ["$toMillis('2026-02-29T10:00:00Z')", 'no such date'],
  ["$toMillis('2026-13-01')", 'no such date'],
  ["$toMillis('2026-01-01T25:00:00')", 'no such date'],
  ["$toMillis('30/02/2026', '[D]/[M]/[Y]')", 'no such date'],
  ["$toMillis('02/13/2026', '[D]/[M]/[Y]')", 'no such date'],
  ["$toMillis('2026-01-01 10:60 +02:00', '[Y]-[M]-[D] [H]:[m] [Z]')", 'no such date'],
  ["$fromMillis(0, '[H]', 'Europe/Pariss')", 'does not know the time zone'],
  ["$fromMillis(0, '[H]', 'BST')", 'does not know the time zone'],
  ["$fromMillis(0, '[H]', '+02:75')", 'does not know the time zone'],
  ['$fromMillis(1e18)', 'beyond any date'],
  ["$base64decode('!!!')", 'not Base64'],
  ["$base64decode('YQ==YQ==')", 'not Base64'],
  ["$base64decode('YWJjZ')", 'not Base64'],
  ["$base64decode('/w==')", 'not UTF-8'],
])('%s is refused', (expression, words) => expectProblem(`\${⟦${expression}⟧}`, FAILED, words));

describe('comparisons', () => {
  test.each([
    ['${db.arn ⟦=⟧ 123456789012}', 'db.arn is text and 123456789012 is a number, so they can never be equal'],
    ["${stack ⟦=⟧ ['dev', 'prod']}", "write stack in ['dev', 'prod']"],
    ['${config.zones ⟦!=⟧ stack}', 'write $not(stack in config.zones)'],
    ["${false and config.count ⟦in⟧ ['3']}", "an item of ['3'] is text"],
    ["${$exists(n) = ⟦'true'⟧}", 'without quotes'],
    ["${db ⟦=⟧ 'main'}", 'Pick one field'],
    ['${config.apiKey ⟦=⟧ 1}', 'config.apiKey is text'],
    ["${n = ⟦'5'⟧}", 'n is a number'],
    ['${off ⟦!=⟧ true}', 'off is text'],
    ["${'80' ⟦in⟧ apps.ports}", 'is a number'],
    ["${apps.name ⟦=⟧ 'web'}", "'web' in apps.name"],
    ["${apps[public = ⟦'true'⟧] ?? 1}", 'public is true or false'],
  ])('%s is refused', (marked, words) => expectProblem(marked, TYPE, words));

  test.each<Given>([
    [
      '[stack = null, nothing = 1, nothing != stack, null in config.zones, stack in [null], 1 in []]',
      [false, false, true, false, false, false],
    ],
    ["[1 in ['1', 1], 2 in ['1', 1], config.zones = ['a'], config.count = 3.0]", [true, false, false, true]],
    ["$count([{'who': '*'}, {'who': {'aws': 'x'}}, {'who': ['y']}][who = '*'])", 1],
    ["(config.label ?? false) = 'x'", false],
    ['later = 1', UNKNOWN],
    ["hidden.user = 'root'", secret(true)],
  ])('%s', gives);
});

test.each([
  "$secret('4711') ~> function($x) { $x = 1 }",
  "$number($secret('47114711471147114711'))",
  "$toMillis($secret('4711-02-30'))",
])('%s fails without quoting the secret', async (expression) => {
  const problems = await problemsOf(wrap(expression));
  expect(problems).toHaveLength(1);
  expect(JSON.stringify(problems)).not.toContain('4711');
});

test.each<Given>([
  ['function($x)<n:n>{ $x * 2 }(2)', 4],
  ['($f := function($x)<n:n>{$x}; $f(2))', 2],
  ['$map([1], function($x) <n:n> { $x + 1 })', [2]],
  ['function($x, $y)<n-n:n>{ $x - $y }(3, 1)', 2],
  ["function($x, $y)<s-n?:s>{ $x }('a')", 'a'],
  ['function($x)<a<n>:a<a<n>>>{ $x }([1])', [1]],
  ['λ($x)<(sn)+:x>{ $x }(1)', 1],
])('a signature is accepted in %s', gives);
