import { expect, test } from 'vitest';
import type { Value } from '../../../src/core/value.js';
import { extractMark, withHiddenTags } from '../../../src/providers/terraform/ownership-marks.js';

const stored = (state: Value) => ({ schemaVersion: 0, state });

test.each([
  ['tags', 'drystone:mark'],
  ['tags_all', 'drystone:creating'],
  ['tags', 'Drystone_Mark'],
  ['metadata', 'drystone_mark'],
  ['metadata', 'drystone-mark'],
  ['effective_labels', 'drystone-mark'],
])('a mark in %s under %s is reported and taken out', (attribute, key) => {
  expect(extractMark(stored({ [attribute]: { [key]: 'abc', team: 'abc' } }))).toEqual({
    stored: { ...stored({ [attribute]: { team: 'abc' } }), hiddenTags: { [attribute]: { [key]: 'abc' } } },
    ownership: { mark: 'abc' },
  });
});

test('tags may be a list of keys and values', () => {
  const team = { key: 'team', value: 'shop' };
  const tags = [team, { key: 'drystone:mark', value: 'abc' }];
  const unmarked = extractMark(stored({ tags }));
  expect(unmarked).toMatchObject({ stored: { state: { tags: [team] } }, ownership: { mark: 'abc' } });
  expect(withHiddenTags(unmarked.stored).state).toEqual({ tags });
});

test('a known mark and a key outside the tags stay, but a changed mark is reported', () => {
  const object = stored({ tags: { 'drystone:mark': 'abc' }, data: { 'drystone-mark': 'def' } });
  expect(extractMark(object, [object.state])).toEqual({ stored: object });
  expect(extractMark(object, [{ tags: { 'drystone:mark': 'old' } }]).ownership).toEqual({ mark: 'abc' });
});
