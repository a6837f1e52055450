import jsonata from 'jsonata';
import { describe, expect, test } from 'vitest';
import { keysOf } from '../../src/core/value.js';
import { evaluateTemplate, parseExpression, parseTemplate } from '../../src/expression/index.js';
import { makeScope, valueOf, wrap } from './scope.js';

describe('templates', () => {
  test.each<[string, unknown]>([
    ['plain $ {text} $5', 'plain $ {text} $5'],
    ['$${HOME} and $${a:-b}', '${HOME} and ${a:-b}'],
    ['$${n} ${n}', '${n} 4'],
    ['${n}', 4],
    ['${ n }', 4],
    ['${config.zones}\n', ['a', 'b', 'c']],
    ['${\n  config.zones[0]\n}\r\n', 'a'],
    [' ${n}', ' 4'],
    ['${n} ', '4 '],
    ['${n}${n}', '44'],
    ['${n}\n${n}\n', '4\n4\n'],
    ['${stack}-${true}-${0.1 + 0.2}', 'prod-true-0.3'],
    ["${'}' & \"{'\"}}", "}{'}"],
    ["${'a\\\\'}b", 'a\\b'],
    ["${{'a': {'b': 1}}}", { a: { b: 1 } }],
    ["${$replace('a}b', /\\}|x{2}/, '/')}!", 'a/b!'],
    ['${n / 2}/${n/4}', '2/1'],
    ["${n /* } it's */ + 1}", 5],
    ['${tags.`cost centre`}', 7],
    ["${<<it's {stack}-{n + 1} \\}>>}.", "it's prod-5 }."],
    ['${«a{<<b{n}>>}»}', 'ab4'],
    ["${'${n}'}", '${n}'],
  ])('%j gives %j', async (text, expected) => {
    expect(await valueOf(text)).toEqual(expected);
  });
});

describe('expressions', () => {
  test.each<[string, unknown]>([
    ['my-db.web-1.port', 80],
    ['my-db.web-1.port - n', 76],
    ["my-db['web-1'].port + my-db.null + my-db.in", 83],
    ['[my-db.null, my-db."web-1".port]', [1, 80]],
    ['$$.n + $.n', 8],
    ['($n := 5; $n-1)', 4],
    ['config.zones[-1]', 'c'],
    ['config.zones[n - 3]', 'b'],
    ['config.zones[[0..1]]', ['a', 'b']],
    ['grid[0][1]', 2],
    ['grid[1]', [3]],
    ['numbered[10]', 'ten'],
    ["teams['sales'].lead", 'Ann'],
    ["teams['sa' & 'les'].lead", 'Ann'],
    ['teams[apps[1].team].lead', 'Bo'],
    ['tags[stack]', 'right'],
    ['tables[each.key].name', 'shop-orders'],
    ["tables[$lowercase('CARTS')].size", 1],
    ['apps.(teams[team].lead)', ['Ann', 'Bo', 'Bo']],
    ['apps[env = stack].name', 'web'],
    ['apps[public].name', 'web'],
    ["apps[env = 'dev'][0].name", 'api'],
    ["apps[env = 'prod'][0].name", 'web'],
    ["apps[env = 'prod'].name[]", ['web']],
    ["apps[env = 'qa'].name[]", []],
    ["apps[name = 'api'].ports", [8080]],
    ["($found := apps[env = 'prod']; [$count($found), $found[0].name])", [1, 'web']],
    ["$count(apps[env = 'qa'])", 0],
    ["$join(apps[env = 'qa'].name, ',')", ''],
    ["'web' in apps[public].name", true],
    ["apps[env = 'qa'] ? 1 : 2", 2],
    ['apps.(name & stack)', ['webprod', 'apiprod', 'jobprod']],
    ["apps.(note ?? '-')", ['-', 'x', '-']],
    ['apps[$exists(note)].name', 'api'],
    ['apps.(public ? name)', 'web'],
    ['apps[*].name', ['web', 'api', 'job']],
    ['apps.*.name', ['web', 'api', 'job']],
    ['empty.*', []],
    ['empty.*.name', []],
    ["{'a': 1}.*", [1]],
    ['numbered.*', ['ten', 'two', 'ex']],
    ['teams.*.members', [['a', 'b'], ['c']]],
    ["{'a': [1], 'b': []}.*", [[1], []]],
    ['teams.*.members.*', ['a', 'b', 'c']],
    ['teams.*.members[0]', ['a', 'c']],
    ['teams.*[0].lead', 'Ann'],
    ["teams.*[lead = 'Bo'].lead", ['Bo']],
    ['(teams.*.lead)[1]', 'Bo'],
    ["teams.*.{'who': lead}", [{ who: 'Ann' }, { who: 'Bo' }]],
    ['tables.*[size > 1].name', ['shop-orders']],
    ['tables.*^(size).name', ['shop-carts', 'shop-orders']],
    ['tables.*{name: size}', { 'shop-orders': 2, 'shop-carts': 1 }],
    ['$keys(empty)', []],
    ["$keys({'a': 1})", ['a']],
    ['$keys(numbered)', ['10', '2', 'x']],
    ['$keys(odd)', ['__proto__', 'constructor', 'then', 'sequence']],
    ['odd.__proto__ + odd.constructor + odd.then', 6],
    ["tags.constructor ?? 'absent'", 'absent'],
    ['$count(teams)', 2],
    ['$map(none, $string)', []],
    ['$map(one, function($app) { $app.name })', ['solo']],
    ['$map(one, function($app) { $app.ports })', [[80]]],
    ['$filter(apps, function($app) { $app.public }).name', ['web']],
    ['$filter(apps, function($app) { false })', []],
    ['$sift(tags, function($v) { false })', {}],
    ["$each({'a': 1}, function($v, $k) { $k & $v })", ['a1']],
    ["sales-data.id ?? 'none'", 'none'],
    ['$exists(sales-data)', false],
    ["tables.drafts.name ?? tables.nope.name ?? 'none'", 'none'],
    ["config.label ?? config.blank ?? 'none'", 'none'],
    ["nothing.deeper ?? 'none'", 'none'],
    ['[0 ?? 1, false ?? 1, $count(none ?? [1])]', [0, false, 0]],
    ["$uppercase(config.label) ?? 'none'", 'none'],
    ["($label := config.label; $label ?? 'none')", 'none'],
    ["config.zones[7] ?? $lookup(tags, 'x') ?? $max(none) ?? 'none'", 'none'],
    ['[$exists(nothing), $exists(db.note), $exists(none), $exists(tables.orders)]', [false, false, true, true]],
    ["$exists(config.label) and config.label = 'x'", false],
    ['config.label ~> $exists()', false],
    ["stack = 'dev' ? sales-data.id : 'x'", 'x'],
    ["{'a': 1, 'b': false ? 2}", { a: 1 }],
    ['-0', 0],
    ["word ~> $split('l')[0]", 'he'],
    ["'a ' & (tables.*^(size)[0].name) & tables.*[n - 4].size", 'a shop-carts2'],
    ["[{'config': {'on': true}}][config.on].config.on", true],
    ["$slug('A B')", 'a-b'],
    ["$map(['A B'], $slug)", ['a-b']],
    ["$my-echo({'a': [1]}).a", [1]],
    ['($meddle(config.zones); config.zones)', ['a', 'b', 'c']],
    ['$toJson(numbered)', '{"10":"ten","2":"two","x":"ex"}'],
    ['$string(numbered)', '{"10":"ten","2":"two","x":"ex"}'],
    ["$toJson({'a': [1, null], 'b': {}}, true)", JSON.stringify({ a: [1, null], b: {} }, null, 2)],
    ['$toJson(word)', '"hello"'],
    ['$fromJson(\'{"a": [1, "b:", {"c": null}]}\')', { a: [1, 'b:', { c: null }] }],
    ['$fromJson($toJson(odd)).__proto__', 1],
    ["$sha256('abc')", 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad'],
    ["$cidrSubnet('10.0.0.0/16', 8, 2)", '10.0.2.0/24'],
    ["$cidrSubnet('172.16.9.1/12', 4, '15')", '172.31.0.0/16'],
    ["$cidrSubnet('0.0.0.0/0', 32, 4294967295)", '255.255.255.255/32'],
    ["$cidrSubnet('fd00:fd12:3456:7890::/56', 16, 162)", 'fd00:fd12:3456:7800:a200::/72'],
    ["$cidrSubnet('2001:DB8::/32', 32, 1)", '2001:db8:0:1::/64'],
    ["$cidrSubnet('::/0', 0, 0)", '::/0'],
    ["$toMillis('1970-01-01T00:00:01')", 1000],
    ['($down := function($n) { $n = 0 ? 0 : 1 + $down($n - 1) }; $down(5000))', 5000],
  ])('%s gives %j', async (expression, expected) => {
    expect(await valueOf(wrap(expression))).toEqual(expected);
  });

  test.each([
    "{'10': 1, '2': 2, 'x': 3}",
    "$merge([{'10': 1}, numbered])",
    '$my-echo(numbered)',
    '$sift(numbered, $boolean)',
    '$fromJson($toJson(numbered))',
    '$keys(numbered){$: 1}',
    'numbered ~> |$|{}|',
  ])('%s keeps the order of its keys', async (expression) => {
    expect(keysOf((await valueOf(wrap(expression))) as object)).toEqual(['10', '2', 'x']);
  });

  test.each<[string, unknown]>([
    ['none.name', []],
    ['one.name', ['solo']],
    ['apps.name', ['web', 'api', 'job']],
    ["apps[env = 'qa']", []],
    ["apps[env = 'prod'].name", ['web']],
    ["true ? apps[env = 'prod'].name : []", ['web']],
    ['one.[name, name]', [['solo', 'solo']]],
    ['word', 'hello'],
    ['empty', {}],
  ])('where a list is wanted, %s gives %j', async (expression, expected) => {
    expect(await valueOf(wrap(expression), { want: 'list' })).toEqual(expected);
  });

  test.each([
    ['${off}', false],
    ['${n > 1}', true],
    ['Yes', true],
    ["${'O'}FF", false],
  ])('the condition %s is %s', async (text, expected) => {
    expect(await valueOf(text, { want: 'condition' })).toBe(expected);
  });

  test.each<[string, unknown]>([
    ['n', 4],
    ['n + 1', 5],
    ['${n}', 4],
    ['a-${n}', 'a-4'],
    ["'${n}'", '${n}'],
    ["it's ${n}", "it's 4"],
    ["{'a': n}", { a: 4 }],
  ])('with the braces optional, %s gives %j', async (text, value) => {
    expect(await evaluateTemplate(parseExpression(text), makeScope())).toEqual({ ok: true, value });
  });

  test('a plain path gives no promise, and fetches only its own item of a loop', () => {
    const asked: string[] = [];
    expect(evaluateTemplate(parseTemplate('${tables[each.key].name}/${n}'), makeScope(asked))).toEqual({
      ok: true,
      value: 'shop-orders/4',
    });
    expect(asked).toEqual(['orders']);
  });

  test('the keys and the count of a loop fetch no item', async () => {
    const asked: string[] = [];
    const outcome = await evaluateTemplate(parseTemplate('${[$keys(tables), $count(tables)]}'), makeScope(asked));
    expect([outcome, asked]).toEqual([{ ok: true, value: ['orders', 'carts', 2] }, []]);
  });
});

describe('where no rule of ours applies, the result is the same as in JSONata', () => {
  const scope = makeScope();
  const data = Object.fromEntries(
    ['apps', 'teams', 'grid', 'n', 'word', 'tags'].map((name) => [
      name,
      structuredClone((scope.bindingOf(name) as { value: unknown }).value),
    ]),
  );
  test.each([
    '1 + 2 * 3 - -n / 8 % 3',
    "[1 < 2, 'a' >= 'b', n != 4, [1] = [1], 2 in [1, 2], 'a' in 'a', true and 0, '' or 1]",
    "[0 ?: 'd', word ?: 'd']",
    '[grid, 4, [5], [1..3], [3..1]]',
    '[1..5][$ > 2].($ * $)',
    'apps.ports',
    "apps[env = 'dev' and $count(ports) > 0].name",
    'apps.[name, env]',
    "apps.{'n': name, 'e': $uppercase(env)}",
    'apps{env: name}',
    'apps{team: $sum(ports)}',
    'apps{name: ports}',
    'apps^(env, >name).name',
    'apps^(name)[0].name',
    "apps#$i.($i & ':' & name)",
    'apps#$i[$i > 0].name',
    "apps[env = 'dev']#$i.{'i': $i, 'n': name}",
    'apps^(name)#$i.(name & $i)',
    'apps#$i{name: $i}',
    'apps@$a.apps@$b[$a.env = $b.env and $a.name != $b.name].($a.name & $b.name)',
    "apps.ports.(%.name & ':' & $)",
    'apps.ports[%.public]',
    'teams.**.lead',
    'apps.name.$uppercase()',
    'apps.name.$substring(1)',
    "apps.name.$substringAfter('e')",
    "apps.name[$contains('a')]",
    "teams ~> |*|{'size': $count(members)}, ['members']|",
    "word ~> $uppercase ~> $split('L') ~> $join('-')",

    '($shout := $trim ~> $uppercase; $shout(" a "))',
    '($first := $substring(?, 0, 2); $first(word))',
    '($add := function($a, $b)<nn:n> { $a + $b }; $add(?, 2)(3))',
    '($fact := λ($n) { $n < 2 ? 1 : $n * $fact($n - 1) }; $fact(6))',
    '$map([5, 6], function($v, $i, $all) { $v + $i + $count($all) })',
    '$reduce([1..4], function($a, $b) { $a * $b }, 2)',
    '$reduce(grid, $append)',
    '$single(apps, function($a) { $a.public }).name',
    '$sort(apps, function($a, $b) { $a.env > $b.env }).name',
    "[$sort([10, 9, 1]), $sort(['b', 'a']), $reverse([1, 2]), $append(1, [2])]",
    "$distinct([1, '1', 1, {'a': 1, 'b': 2}, {'b': 2, 'a': 1}])",
    "[$zip([1, 2], [3, 4]), $spread(tags), $merge([tags, {'prod': 1}]), $lookup(apps, 'name'), $keys(apps)]",
    "[$type(n), $type(null), $type(tags), $not(0), $boolean([0, 1]), $string(null), $string(0.1 + 0.2), $number('5')]",
    "[$sum(apps.ports), $max(apps.ports), $average([1, 2]), $round(2.5), $power(2, 8), $pad('a', -3, '0')]",
    "[$formatNumber(1234.5, '#,###.00'), $formatBase(255, 16), $formatInteger(12, 'w'), $base64encode(word)]",
    "[$fromMillis(0, '[Y]-[M01]'), $toMillis('2020', '[Y]'), $encodeUrlComponent('a b')]",
    "[$match('a1b22', /([a-z])(\\d+)/), $split('a1b22c', /\\d+/), $contains(word, /^H/i)]",
    "[$replace('a1b2', /(\\d)/, '<$1>'), $replace('a1b2', /\\d/, function($m) { $string($number($m.match) * 2) }, 1)]",
    'apps[name ~> /^a/].env',
    '($assert(n = 4, "no"); n)',
  ])('%s', async (expression) => {
    const theirs: unknown = JSON.parse(JSON.stringify(await jsonata(expression).evaluate(data)));
    expect(await valueOf(wrap(expression))).toEqual(theirs);
  });
});
