import { expect, test } from 'vitest';
import { mapChildren, Secret, UNKNOWN, type Value } from '../../src/core/value.js';
import { problemsOf, valueOf, wrap } from './scope.js';

const U = '<unknown>';
const S = (inner: unknown) => ({ '<secret>': inner });
const spell = (value: Value): Value => {
  if (value instanceof Secret) return { '<secret>': spell(value.reveal()) };
  return value === UNKNOWN ? U : mapChildren(value, spell);
};

test.each<[string, unknown]>([
  ['db.name', 'main'],
  ["$uppercase(db.name) & '!'", 'MAIN!'],
  ['db.arn', U],
  ['later.a[0].b', U],
  ["db.arn & '/*'", U],
  ["db.arn = 'x' ? 1 : 2", U],
  ["db.arn ?? 'x'", U],
  ['$exists(db.arn)', U],
  ['$exists(db)', true],
  ['false and later', false],
  ['later or true', U],
  ['true ? 1 : later', 1],
  ['-later', U],
  ['teams[later]', U],
  ['[1..later]', U],
  ['$uppercase(db.arn)', U],
  ['$file(later)', U],
  ["$toJson({'a': db.arn})", U],
  ["$replace('a', /a/, function($m) { later })", U],
  ['tables.*.arn', [U, U]],
  ['tables.*.ips', [U, U]],
  ['tables.*.ips.*', U],
  ['tables.*.ips[0]', [U, U]],
  ['tables.*.arn.(stack)', ['prod', 'prod']],
  ['[[later]][0].(stack)', U],
  ['tables.*.name', ['shop-orders', 'shop-carts']],
  ["tables.*.(arn & '/*')", [U, U]],
  ['$count(tables.*.arn)', 2],
  ["tables.*[arn = 'x'].name", U],
  ['tables.*^(arn).name', U],
  ['tables.*{name: arn}', { 'shop-orders': U, 'shop-carts': U }],
  ["[db.arn, 'x']", [U, 'x']],
  ["[db.ips, 'x']", U],
  ["$count([later, 'x'])", U],
  ["{'a': db.arn, 'b': 1}", { a: U, b: 1 }],
  ['{db.arn: 1}', U],
  ["$keys({'a': later ? 1})", U],
  ["$merge([{'a': db.arn}, {'b': 1}])", { a: U, b: 1 }],
  ['$map(tables.*, function($t) { $t.arn })', [U, U]],
  ['$count($map([1], function($t) { later ? 1 }))', U],
  ['$filter([1], function($t) { later })', U],
  ['$distinct(tables.*.arn)', U],
  ["'x' in tables.*.arn", U],
  ['db.password', S('hunter2')],
  ['hidden.user', S('root')],
  ['hidden.list[0]', S(1)],
  ['tables.*.password', [S('hunter2'), S('hunter2')]],
  ["{'user': db.name, 'password': db.password}", { user: 'main', password: S('hunter2') }],
  ["[db.password, 'x']", [S('hunter2'), 'x']],
  ['$count([$secret([1, 2]), 3])', S(3)],
  ["config.apiKey ?? 'x'", S('hunter2')],
  ['$exists(config.apiKey)', true],
  ['$exists(hidden.user)', S(true)],
  ["hidden.nope ?? 'x'", S('x')],
  ["$secret(null) ?? 'x'", S('x')],
  ['$length(db.password)', S(7)],
  ["db.password = 'x' ? 1 : 2", S(2)],
  ['$keys(hidden)[0]', S('user')],
  ['$keys(db)[0]', 'id'],
  ["tables.*[password = 'hunter2'].size", S([2, 1])],
  ["tags[db.password] ?? 'x'", S('x')],
  ['{db.password: 1}', S({ hunter2: 1 })],
  ["$toJson({'p': db.password})", S('{"p":"hunter2"}')],
  ['$slug(db.password)', S('hunter2')],
  ['[hidden].(user ?? n)', S('root')],
  ['false ? db.password : 1', 1],
  ['$secret(n)', S(4)],
  ['$secret(later)', S(U)],
  ['db.arn & db.password', S(U)],
  ['db.password & db.arn', S(U)],
  ['$join([db.arn, db.password])', S(U)],
  ['$toJson(db)', S(U)],
  ["later ? db.password : 'x'", S(U)],
  ["later ? $secret('a') : 'x'", S(U)],
  ["later ? db.name : 'x'", U],
  ['hiddenLater.a', S(U)],
  ["hiddenLater ?? 'x'", S(U)],
  ['[hiddenLater]', S(U)],
])('%s gives %j', async (expression, expected) => {
  expect(spell(await valueOf(wrap(expression)))).toEqual(expected);
});

test.each<[string, unknown]>([
  ['a-${db.arn}', U],
  ['${db.name}:${db.password}', S('main:hunter2')],
  ['${db.arn}:${db.password}', S(U)],
])('the text %s gives %j', async (text, expected) => {
  expect(spell(await valueOf(text))).toEqual(expected);
});

test.each([
  '$number(db.password)',
  '$error(db.password)',
  '$assert(false, db.password)',
  '$fromJson(db.password)',
  '$toMillis(db.password)',
  '$cidrSubnet(db.password, 1, 1)',
  '$file(db.password)',
  '$buggy(db.password)',
  'tags[db.password]',
  'tables[db.password]',
  'word[db.password]',
  '$lookup(tags, db.password)',
  'hidden.hunter',
  'hidden.other',
  '[hidden].(hunter)',
  'hidden[hunter = 1]',
  '{db.password: 1, db.password: 2}',
  'db.password < 1',
  '$uppercase(hidden)',
  "$decodeUrl(db.password & '%')",
])('the error of %s quotes no secret', async (expression) => {
  const problems = await problemsOf(wrap(expression));
  expect(problems).toHaveLength(1);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});
