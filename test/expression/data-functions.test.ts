import { expect, test } from 'vitest';
import { fromCsv } from '../../src/expression/csv-text.js';
import { fromJson } from '../../src/expression/json-text.js';

const TEAMS = [
  { name: 'ads', id: '007', note: 'a, b; c' },
  { name: 'web', id: '1,5', note: '' },
];

test.each([
  ['commas', 'name,id,note\nads,007,"a, b; c"\nweb,"1,5",'],
  ['semicolons, a mark and CRLF', '\ufeffname;id;note\r\nads;007;"a, b; c"\r\nweb;1,5;\r\n'],
  ['tabs and lone returns', 'name\tid\tnote\rads\t007\ta, b; c\rweb\t1,5\t\r'],
  ['a separator line', 'sep=;\nname;id;note\nads;007;"a, b; c"\nweb;1,5;'],
  ['empty rows and columns', '\n;name;id;note;\n;;;;\n;ads;007;"a, b; c";\n\n; web ;1,5;;\n;;;;\n'],
  ['spaces after the separator', 'name, id, note\nads, "007","a, b; c"\nweb,"1,5", '],
  ['a title', 'Teams, by name\n\nname;id;note\nads;007;"a, b; c"\nweb;1,5;'],
  ['a padded title', 'Teams,,\nMarch,,\n,,\nname,id,note\nads,007,"a, b; c"\nweb,"1,5",'],
])('CSV with %s', (_, text) => expect(fromCsv(text)).toEqual(TEAMS));

test('CSV of one column, of no rows, with quotes in a value, and with options', () => {
  expect(fromCsv('name\nads\n"a, b"')).toEqual([{ name: 'ads' }, { name: 'a, b' }]);
  expect(fromCsv('name,id\n')).toEqual([]);
  expect(fromCsv('a,b\n"say ""hi""\r\nagain",5" disk')).toEqual([{ a: 'say "hi"\nagain', b: '5" disk' }]);
  expect(fromCsv('Saved,today\na:b\n1,2:3', { header: 2, separator: ':' })).toEqual([{ a: '1,2', b: '3' }]);
});

test.each([
  ['a,b\n"x\ny",1\n\n1,2,3', 5, 'column 3 has a value, but no name on line 1'],
  ['a,b\n1,2\nTotal', 3, 'ends before the column "b"'],
  ['a,b\n1,x;y\n2\n3\n4,x;y', 3, 'ends before the column "b"'],
  ['a,b\n1,2\n3,"4\n5,6', 3, 'a quote is not closed'],
  ['Title\na,a\n1,2', 2, 'two columns are named "a"'],
  ['name\nads\nSmith, Bob', 3, 'only the last row has several columns'],
  ['name\nads\nSmith, Bob\nweb', 4, 'ends before'],
  ['\n,,\n', 1, 'there is no header'],
])('CSV that does not fit is refused: %j', (text, line, cause) => {
  expect(() => fromCsv(text)).toThrow(expect.objectContaining({ line, message: expect.stringContaining(cause) }));
});

test.each([
  ['{\n "a": 1,\n "b": nope\n}', 3, '"o" is not expected here'],
  ['{\n "a": "\\u00e9",\n "b": -1.5e3\n "c": 2\n}', 4, '"\\"" is not expected here'],
  ['[\n true,\n]', 3, '"]" is not expected here'],
  ['{}\n\n{}', 3, '"{" is not expected here'],
  ['{\n "a": [\n\n', 2, 'the JSON ends too early'],
])('a mistake in JSON has its line: %j', (text, line, message) => {
  expect(() => fromJson(text)).toThrow(expect.objectContaining({ line, message }));
});
