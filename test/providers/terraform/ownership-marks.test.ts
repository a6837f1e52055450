import { expect, test } from 'vitest';
import type { Value } from '../../../src/core/value.js';
import { extractMark } from '../../../src/providers/terraform/ownership-marks.js';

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
    stored: stored({ [attribute]: { team: 'abc' } }),
    ownership: { mark: 'abc' },
  });
});

test('tags may be a list of keys and values', () => {
  const team = { key: 'team', value: 'shop' };
  expect(extractMark(stored({ tags: [{ key: 'drystone:mark', value: 'abc' }, team] }))).toEqual({
    stored: stored({ tags: [team] }),
    ownership: { mark: 'abc' },
  });
});

test('a known mark and a key outside the tags stay, but a changed mark is reported', () => {
  const object = stored({ tags: { 'drystone:mark': 'abc' }, data: { 'drystone-mark': 'def' } });
  expect(extractMark(object, [object.state])).toEqual({ stored: object });
  expect(extractMark(object, [{ tags: { 'drystone:mark': 'old' } }]).ownership).toEqual({ mark: 'abc' });
});
