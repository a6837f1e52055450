import { expect, test } from 'vitest';
import { integrityFaults } from '../../src/state/integrity.js';
import { readState } from '../../src/state/read-state.js';
import { EMPTY_STATE, type Entry, type State } from '../../src/state/records.js';
import { Reducer } from '../../src/state/reducer.js';
import { MemoryFiles } from '../support/memory-store.js';
import { begin, codec, object, PROVIDER, put } from './support.js';

const set = (key: string, ...dependencies: string[]): Entry => ({
  kind: 'dependencySet',
  dependencySet: { key, dependencies },
});
const user = (key: string, ...dependencies: string[]): Entry => ({
  kind: 'put',
  object: { ...object(key), dependencies },
});

function stateAfter(...entries: Entry[]): State {
  const reducer = new Reducer(EMPTY_STATE);
  for (const entry of [PROVIDER, ...entries]) reducer.apply(entry);
  return reducer.state();
}

test('a removed object leaves its sets, and does not return to them with its key', () => {
  const state = stateAfter(put('a'), put('b'), set('s', 'a', 'b'), { kind: 'remove', key: 'a' }, put('a'));
  expect(state.dependencySets).toEqual([{ key: 's', dependencies: ['b'] }]);
});

test.each([
  [[{ key: 's', dependencies: ['u'] }], 'u is in a cycle'],
  [[{ key: 's', dependencies: ['s'] }], 'the dependency set s is in a cycle'],
  [[{ key: 's', dependencies: ['gone'] }], 'the dependency set s holds a missing object'],
  [[{ key: 'a', dependencies: [] }], 'a dependency set has a key that is in use'],
  [[], 'u depends on a missing object'],
])('the sets %j are damage', (dependencySets, fault) => {
  const state = stateAfter(put('a'), set('s', 'a'), user('u', 's'));
  expect(integrityFaults(state)).toEqual([]);
  expect(integrityFaults({ ...state, dependencySets })).toContain(fault);
});

test('a set is written in format 2, and lasts until a snapshot has no use for it', async () => {
  const memory = new MemoryFiles();
  const setsNow = async () => (await readState(memory.view(), codec)).state.dependencySets?.map(({ key }) => key);
  const entries = [put('a'), set('inner', 'a'), set('outer', 'inner'), set('unused', 'a'), user('u', 'outer')];
  const locked = await begin(memory.view(), entries);
  expect(memory.text().match(/v2 [0-9a-f]{16} /g)).toHaveLength(3);
  expect(await setsNow()).toEqual(['inner', 'outer', 'unused']);
  await locked.close();
  expect(await setsNow()).toEqual(['inner', 'outer']);
});
