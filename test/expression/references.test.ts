import { expect, test } from 'vitest';
import {
  checkTemplate,
  inferShape,
  isBuiltInFunction,
  itemKeyOf,
  itemShape,
  KEYWORDS,
  parseTemplate,
  type Reference,
  type Step,
} from '../../src/expression/index.js';
import { makeScope, wrap } from './scope.js';

const spellStep = (step: Step): string => {
  if (step.kind === 'lookup') return `[${spell(step.path)}]`;
  return step.kind === 'every' ? '.*' : step.kind === 'field' ? `.${step.key}` : `[${JSON.stringify(step.key)}]`;
};
const spell = ({ name, steps }: Reference): string => name + steps.map(spellStep).join('');

test.each([
  ["a.b-c[0]['x'].d", ['a.b-c[0]["x"].d']],
  ['tables[each.key].arn', ['tables[each.key].arn', 'each.key possible']],
  ["tables[each.key].arn & ''", ['tables[each.key].arn', 'each.key possible']],
  ['tables.*.name', ['tables.*.name']],
  ['true ? a.x : b.y', ['a.x', 'b.y']],
  ['a.x ?? b ?? c', ['a.x guarded', 'b guarded', 'c']],
  ['$exists(a.x) and a.y', ['a.x guarded', 'a.y']],
  ['apps[env = stack].name', ['apps', 'env possible', 'stack possible']],
  ['apps.(teams[team].lead & $$.db.name)', ['apps', 'teams possible', 'team possible', 'db.name']],
  ['apps{name: db.arn}', ['apps', 'name possible', 'db.arn possible']],
  ['apps^(rank)', ['apps', 'rank possible']],
  ['$map(list, function($x) { $x.a & prefix })', ['list', 'prefix']],
  ["tables['a' & b].arn", ['tables', 'b possible']],
  ['tables.orders.%.carts', ['tables']],
  ["<<{a}>> & 'b' & `c d`", ['a', 'c d']],
])('%s reads %j', (expression, expected) => {
  const text = `x ${wrap(expression)}`;
  const { references, problems } = parseTemplate(text);
  expect(problems).toEqual([]);
  expect(
    references.map((each) => spell(each) + (each.guarded ? ' guarded' : '') + (each.possible ? ' possible' : '')),
  ).toEqual(expected);
  for (const { name, start, end } of references) expect(text.slice(start, end).replaceAll('`', '')).toBe(name);
});

test.each([
  ['tables.orders.arn', 'orders'],
  ["tables['a b']", 'a b'],
  ['tables[7]', '7'],
  ['tables[each.key].arn', 'orders'],
  ['tables[apps[0].name]', 'web'],
  ['tables', undefined],
  ['tables.*.arn', undefined],
  ['tables[later]', undefined],
  ['tables[db.password]', undefined],
  ['tables[hidden.user]', undefined],
  ['tables[config.label]', undefined],
])('%s reads the item %s', (expression, key) => {
  expect(itemKeyOf(parseTemplate(wrap(expression)).references[0]!, makeScope())).toBe(key);
});

test('a template tells its kind, its one path and the functions that it needs', () => {
  expect(parseTemplate('a $${b}')).toMatchObject({ kind: 'literal', literal: 'a ${b}', references: [] });
  expect(parseTemplate('${db}\n')).toMatchObject({ kind: 'whole', path: { name: 'db', steps: [] } });
  expect(parseTemplate('a${db}')).toMatchObject({ kind: 'mixed', path: undefined });
  expect(parseTemplate('${($f := $slug; $f($trim($file(a))))}')).toMatchObject({
    path: undefined,
    functions: ['slug', 'trim', 'file'],
  });
  expect(parseTemplate('${a + 1}')).toBe(parseTemplate('${a + 1}'));
});

test.each([
  'tables',
  'tables.*',
  'tables.*[size > 1]',
  '[db]',
  '$filter(tables.*, function($t) { true })',
  'true ? tables : tables',
])('an item of %s keeps the fields of its type', (expression) => {
  const shape = itemShape(inferShape(parseTemplate(wrap(expression)), makeScope()));
  const problems = checkTemplate(parseTemplate('${item.arn & (item.arnn ?? 1)}'), {
    shapeOf: () => shape,
    names: () => [],
  });
  expect(problems).toMatchObject([{ code: 'unknown-field', start: 19, end: 23 }]);
});

test('keywords and built-in functions are known', () => {
  expect(KEYWORDS).toEqual(expect.arrayContaining(['and', 'or', 'in', 'true', 'false', 'null', 'function']));
  expect(['join', 'file', 'now', 'slug'].map(isBuiltInFunction)).toEqual([true, true, true, false]);
});
