import { describe, expect, test } from 'vitest';
import { checkTemplate, parseTemplate } from '../../src/expression/index.js';
import { expectProblem, makeScope, problemsOf } from './scope.js';

type Case = [marked: string, code: string, words: string];
const SYNTAX = 'expression-syntax';
const REFUSED = 'expression-refused';
const TYPE = 'expression-type';
const LIMIT = 'expression-limit';

describe('what cannot be read', () => {
  test.each<Case>([
    ['a ⟦${⟧name', 'unclosed-expression', 'Add the closing }'],
    ["⟦${⟧name & '", 'unclosed-expression', '" #"'],
    ["${name & ⟦'⟧x}", SYNTAX, 'quote is never closed'],
    ['${n ⟦/⟧* x}', SYNTAX, 'comment is never closed'],
    ['a⟦${}⟧', SYNTAX, 'empty'],
    ['x ⟦${{ stack }}⟧', SYNTAX, 'Write ${stack}'],
    ['⟦${VAR:-x}⟧', SYNTAX, "${name ?? 'value'}"],
    ['cd ⟦${DIR:-/tmp}⟧ && ls', SYNTAX, '$${'],
    ['⟦${FILE%/*}⟧', SYNTAX, '$${'],
    ['⟦${#list[@]}⟧', SYNTAX, '$${'],
    ['home/⟦${aws:username}⟧/*', SYNTAX, '$${'],
    ["${stack ⟦==⟧ 'prod'}", SYNTAX, 'single ='],
    ['${n ⟦!==⟧ 1}', SYNTAX, '!='],
    ['${true ⟦&&⟧ false}', SYNTAX, '"and"'],
    ['${true ⟦||⟧ false}', SYNTAX, '"or"'],
    ['${⟦!⟧true}', SYNTAX, '$not('],
    ['${⟦not⟧ off}', SYNTAX, '$not('],
    ['${n ⟦AND⟧ n}', SYNTAX, '"and"'],
    ['${config.zones⟦.0⟧}', SYNTAX, 'Write [0]'],
    ['${tags⟦.2fa⟧}', SYNTAX, "['2fa']"],
    ['${tables.⟦${each.key}⟧.arn}', SYNTAX, 'tables[each.key]'],
    ['${stack = ⟦‘⟧prod’}', SYNTAX, 'curly quote'],
    ['${n⟦\u00a0⟧+ 1}', SYNTAX, 'non-breaking'],
    ['${my-db ⟦word⟧}', SYNTAX, 'word is not expected'],
    ['${n ⟦+⟧}', SYNTAX, 'stops short'],
    ['${db⟦.⟧}', SYNTAX, 'stops short'],
    ['${$count⟦(⟧apps} and ${n}', SYNTAX, '( is never closed'],
    ["${'a⟦\\d⟧'}", SYNTAX, 'backslash'],
    ['${$match(word, ⟦/+/⟧)}', SYNTAX, 'nothing to repeat'],
    ['${word ⟦|⟧ upper}', SYNTAX, '$uppercase(name)'],
    ['${⟦upper⟧(word)}', 'unknown-function', '$uppercase('],
    ['${word.⟦toLowerCase⟧()}', 'unknown-function', '$lowercase('],
    ['${⟦$now⟧()}', REFUSED, 'config value'],
    ['${false ? ⟦$millis⟧() : 1}', REFUSED, 'config value'],
    ['${($r := ⟦$random⟧; $r())}', REFUSED, 'random:String'],
    ['${($random := ⟦$random⟧; $random())}', REFUSED, 'random:String'],
    ['${apps ~> ⟦$shuffle⟧}', REFUSED, '$sort'],
    ["${$map(['1'], ⟦$eval⟧)}", REFUSED, '$fromJson'],
    ["${⟦$toMillis('10', '[H]')⟧}", REFUSED, "today's date"],
    ['${⟦*⟧.name}', REFUSED, 'whole program'],
    ['${⟦**⟧.arn}', REFUSED, 'whole program'],
    ["${$lookup(⟦$$⟧, 'db')}", REFUSED, 'brackets'],
    ['${$keys(⟦$⟧)}', REFUSED, 'whole program'],
    ['${apps.(⟦$$⟧.*)}', REFUSED, 'whole program'],
    ['${db.⟦%⟧}', REFUSED, 'whole program'],
  ])('%s', (marked, code, words) => expectProblem(marked, code, words));
});

describe('what shapes reveal before any value is known', () => {
  test.each<Case>([
    ['${⟦stak⟧}', 'unknown-name', 'Did you mean "stack"?'],
    ['a ${true ? 1 : ⟦my-bd⟧.port}', 'unknown-name', '"my-db"'],
    ['${⟦stak⟧ ?? 1}', 'unknown-name', '"stack"'],
    ['${⟦region⟧}', 'unknown-name', 'config.region'],
    ['${⟦resources.db.arn⟧}', 'unknown-name', 'Write db.arn'],
    ['${⟦HOME⟧}', 'unknown-name', '$${'],
    ['${⟦True⟧}', 'unknown-name', 'lower case'],
    ['${⟦inputs⟧.a}', 'unknown-name', 'Only a component'],
    ['${stack = ⟦production⟧}', 'unknown-name', "'production'"],
    ['${⟦n-1⟧}', 'unknown-name', 'n - 1'],
    ['${⟦$stack⟧}', 'unknown-name', 'without the $'],
    ['${tables[⟦eahc⟧.key] ?? 1}', 'unknown-name', '"each"'],
    ['${config.⟦count-1⟧}', 'unknown-field', 'count - 1'],
    ['${config.⟦regoin⟧ ?? 1}', 'unknown-field', 'config has no field "regoin" | Did you mean "region"?'],
    ['${$exists(db.⟦arnn⟧)}', 'unknown-field', 'aws:dynamodb:Table has no field "arnn"'],
    ["${db[⟦'Arn'⟧]}", 'unknown-field', 'case matter'],
    ["${$lookup(db, ⟦'arnn'⟧) ?? 1}", 'unknown-field', '"arn"'],
    ['${db.⟦outputs⟧.arn}', 'unknown-field', 'Leave out ".outputs"'],
    ['${sales-data.⟦arnn⟧ ?? 1}', 'unknown-field', '"arn"'],
    ['${tables.nope.⟦arnn⟧ ?? 1}', 'unknown-field', '"arn"'],
    ['${tables[each.key].⟦arnn⟧ ?? 1}', 'unknown-field', '"arn"'],
    ['${tables.*.⟦nmae⟧ ?? 1}', 'unknown-field', '"name"'],
    ['${tables.*[⟦szie⟧ > 1] ?? 1}', 'unknown-field', '"size"'],
    ['${tables.*[size > 1].⟦nmae⟧ ?? 1}', 'unknown-field', '"name"'],
    ['${teams[each.⟦kye⟧] ?? 1}', 'unknown-field', '"key"'],
    ['${each.value.⟦arnn⟧ ?? 1}', 'unknown-field', '"arn"'],
    ['${($t := db; $t.⟦arnn⟧ ?? 1)}', 'unknown-field', '"arn"'],
    ['${$map(tables.*, function($t) { $t.⟦arnn⟧ ?? 1 })}', 'unknown-field', '"arn"'],
    ['${$each(tables, function($t) { $t.⟦arnn⟧ ?? 1 })}', 'unknown-field', '"arn"'],
    ['${[db, sales-data].⟦arnn⟧ ?? 1}', 'unknown-field', '"arn"'],
    ['${db.arn.⟦length⟧}', 'unknown-field', '$length(db.arn)'],
    ['${db.ips.⟦length⟧}', 'unknown-field', '$count(db.ips)'],
    ['${false ? ⟦$upercase⟧(word) : 1}', 'unknown-function', '$uppercase?'],
    ['${⟦$slgu⟧(word)}', 'unknown-function', '$slug?'],
    ["${db.arn ⟦+⟧ '/*'}", TYPE, 'Join text with &'],
    ['ips: ${⟦db.ips⟧}', TYPE, "$join(db.ips, ', ')"],
    ["${'a' & ⟦db⟧}", TYPE, '${db.name}'],
  ])('%s', async (marked, code, words) => {
    await expectProblem(marked, code, words);
    expect(checkTemplate(parseTemplate(marked.replace(/[⟦⟧]/g, '')), makeScope())).toHaveLength(1);
  });
});

describe('what only values reveal', () => {
  test.each<Case>([
    ['${⟦sales-data⟧.id}', 'missing-value', 'sales-data has no value, because it is switched off'],
    ['${⟦tables.drafts⟧.id}', 'missing-value', 'switched off'],
    ['${config.⟦label⟧}', 'missing-value', "config.label ?? 'something'"],
    ["${config.⟦label⟧ != 'x'}", 'missing-value', 'no value'],
    ["${config.⟦label⟧ ?: 'x'}", 'missing-value', '??'],
    ['${[1, db.⟦note⟧]}', 'missing-value', 'no value'],
    ['${($x := db.⟦note⟧; $x)}', 'missing-value', 'no value'],
    ['${tables.*.⟦note⟧}', 'missing-value', '.(note ??'],
    ['${apps.⟦note⟧}', 'missing-value', 'an item of apps'],
    ["${apps[⟦evn⟧ = 'dev']}", 'unknown-name', '"env"'],
    ['${teams[⟦saless⟧] ?? 1}', 'unknown-name', "'saless'"],
    ['${apps[env = config.⟦regoin⟧] ?? 1}', 'unknown-field', '"region"'],
    ['${tables.⟦ordrs⟧.arn}', 'unknown-field', '"orders"'],
    ['${teams[⟦each.key⟧]}', 'missing-value', 'teams has no key "orders" | It has sales and ops.'],
    ['${config.zones[⟦3⟧]}', 'missing-value', 'has 3 items'],
    ['${config.zones[⟦-4⟧]}', 'missing-value', 'has 3 items'],
    ["${⟦apps[env = 'qa'].name⟧}", 'missing-value', 'matches nothing'],
    ['${⟦false ? 1⟧}', 'missing-value', 'both parts'],
    ['${⟦nothing⟧.a}', 'missing-value', 'is null'],
    ['a-${⟦nothing⟧}', 'missing-value', 'is null'],
    ["${'a' & ⟦nothing⟧}", 'missing-value', 'is null'],
    ['${apps.⟦length⟧ ?? 0}', 'unknown-field', '$count(apps)'],
    ['${none.⟦length⟧}', 'unknown-field', '$count(none)'],
    ['${word.⟦length⟧}', 'unknown-field', '$length(word)'],
    ["${apps[⟦'web'⟧]}", 'unknown-field', "[name = 'x']"],
    ['${apps.name[⟦0⟧]}', TYPE, '(apps.name)[0]'],
    ['a ${⟦apps.name⟧}', TYPE, '$join('],
    ['${<<a {⟦tags⟧}>>}', TYPE, 'a mapping'],
    ['${word ⟦+⟧ word}', TYPE, '&'],
    ['${⟦word⟧ * 2}', TYPE, '$number(word)'],
    ['${word ⟦>⟧ 2}', TYPE, 'text and a number'],
    ['${⟦n / 0⟧}', TYPE, 'divides by zero'],
    ['${⟦1e308 * 10⟧}', TYPE, 'no usable number'],
    ["${'a' in ⟦tags⟧}", TYPE, '$keys(tags)'],
    ['${⟦off⟧ ? 1 : 2}', TYPE, 'the text "false"'],
    ['${true and ⟦off⟧}', TYPE, 'the text "false"'],
    ['${$not(⟦off⟧)}', TYPE, 'the text "false"'],
    ['${⟦$string⟧}', TYPE, 'a function'],
    ["${{'f': ⟦function($x) { $x }⟧}}", TYPE, 'a function'],
    ["${{'a': 1, ⟦'a'⟧: 2}}", TYPE, 'twice'],
    ['${$uppercase(⟦n⟧)}', TYPE, 'cannot take a number here | It takes text.'],
    ['${⟦$substring(word)⟧}', TYPE, 'text, then a number, then perhaps a number'],
    ['${⟦$string()⟧}', TYPE, 'lacks an argument'],
    ['${⟦$keys()⟧}', TYPE, 'takes 1 argument'],
    ['${$length(⟦apps⟧)}', TYPE, '$count('],
    ['${$join(⟦[1, 2]⟧)}', TYPE, '$map(list, $string)'],
    ['${⟦$merge(tags, tags)⟧}', TYPE, '$merge([first, second])'],
    ['${⟦$sha256(n)⟧}', TYPE, 'one text'],
    ['${⟦$number(word)⟧}', 'function-failed', '"hello" is not a number'],
    ['${⟦$sqrt(-1)⟧}', 'function-failed', 'negative number'],
    ["${⟦$error('too small')⟧ ?? 1}", 'function-failed', 'too small'],
    ["${⟦$fromJson('{a}')⟧}", 'function-failed', 'double quotes'],
    ["${⟦$fromJson('1e999')⟧}", 'function-failed', 'JSON cannot hold'],
    ["${⟦$cidrSubnet('10.0.0/16', 8, 0)⟧}", 'function-failed', 'not a network'],
    ["${⟦$cidrSubnet('10.0.0.0/30', 8, 0)⟧}", 'function-failed', 'from 0 to 2'],
    ["${⟦$cidrSubnet('10.0.0.0/16', 2, 4)⟧}", 'function-failed', 'from 0 to 3'],
    ["${'a' & ⟦$file('x')⟧}", 'function-failed', 'there is no file x | Check the path.'],
    ["${⟦$buggy('x')⟧}", 'function-failed', '$buggy failed: oops x'],
    ['${⟦$date()⟧}', 'function-failed', 'not plain data'],
    ['${⟦$nan()⟧}', 'function-failed', 'JSON cannot hold'],
  ])('%s', (marked, code, words) => expectProblem(marked, code, words));

  test('a condition must be true or false', () =>
    expectProblem('${⟦word⟧}', TYPE, 'true or false', { want: 'condition' }));
});

describe('limits', () => {
  const doubled = (seed: string, twice: string) => `$reduce([1..60], function($x, $i) { ${twice} }, ${seed})`;

  test.each<Case>([
    ['${[⟦1..1e9⟧]}', LIMIT, '1,000,000 items'],
    ['${⟦[1..5000].[1..5000]⟧}', LIMIT, '1,000,000 items'],
    ["${⟦$pad('', 1e9)⟧}", LIMIT, 'padding'],
    ['${($f := function($n) { ⟦$f($n + 1)⟧ }; $f(0))}', LIMIT, '10,000 levels'],
    [`\${${doubled("'x'", '⟦$x & $x⟧')}}`, LIMIT, 'characters'],
    [`\${${doubled('[1]', '⟦$append($x, $x)⟧')}}`, LIMIT, 'items'],
    ["${⟦$reduce([1..600], function($x, $i) { {'a': $x} }, 1)⟧}", LIMIT, '500 levels'],
  ])('%s', (marked, code, words) => expectProblem(marked, code, words));

  test.each([
    `$contains('${'a'.repeat(50)}!', /^(a+)+$/)`,
    `$replace('b${'a'.repeat(50)}!', /b|(a+)+$/, '')`,
    '($f := function($n) { $n = 0 ? 0 : $f($n - 1) + $f($n - 1) }; $f(60) ?? 1)',
    '$never()',
    '$spin()',
  ])('%s is stopped at the time limit', (expression) =>
    expectProblem(`\${⟦${expression}⟧}`, LIMIT, 'more than 0.05 s', { timeLimit: 50 }),
  );

  test.each([`${'('.repeat(5000)}1${')'.repeat(5000)}`, `1${' + 1'.repeat(20_000)}`, `${'-'.repeat(20_000)}n`])(
    'deep source %# is refused',
    async (expression) => {
      expect((await problemsOf(`\${${expression}}`)).map(({ code }) => code)).toEqual([LIMIT]);
    },
  );
});

test.each([
  ['${a == 1 && b == 2}', ['==']],
  ['${stak}-${db.arnn & config.regoin}', ['stak', 'arnn', 'regoin']],
  ['${config.label}-${db.note}', ['label', 'note']],
  ['${broken.a ?? 1}', []],
])('%s reports each independent mistake once', async (text, places) => {
  expect((await problemsOf(text)).map(({ start, end }) => text.slice(start, end))).toEqual(places);
});
