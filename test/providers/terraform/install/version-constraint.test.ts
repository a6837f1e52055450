import { expect, test } from 'vitest';
import { compatibleWith, parseConstraint } from '../../../../src/providers/version-constraint.js';

const VERSIONS = ['0.9.0', '1.0.0', '1.2.0', '1.2.5', '1.10.0', '2.0.0-rc1', '2.0.0', 'latest', '../1.0.0'];

test.each([
  ['', '0.9.0 1.0.0 1.2.0 1.2.5 1.10.0 2.0.0'],
  ['1.2', '1.2.0'],
  ['= v1.2.5', '1.2.5'],
  ['~> 1', '1.0.0 1.2.0 1.2.5 1.10.0'],
  ['~> 1.2', '1.2.0 1.2.5 1.10.0'],
  ['~>1.2.0', '1.2.0 1.2.5'],
  ['>= 1.2, < 2, != 1.2.5', '1.2.0 1.10.0'],
  ['> 1.2, <= 2', '1.2.5 1.10.0 2.0.0'],
  ['2.0.0-rc1', '2.0.0-rc1'],
  ['>= 2.0.0-rc1', '2.0.0'],
])('"%s" allows %s', (constraint, allowed) => {
  expect(VERSIONS.filter(parseConstraint(constraint)).join(' ')).toBe(allowed);
});

test.each(['^1.2', '1.x', 'latest', '>= 1 < 2', '1,', '1.2.3.4'])('"%s" is refused', (constraint) => {
  expect(() => parseConstraint(constraint)).toThrow('is not a version');
});

test('the constraint for a new provider keeps breaking releases out', () => {
  expect(['6.46.1', '0.7.2', '1.0.0-rc1'].map(compatibleWith)).toEqual(['~> 6.46', '~> 0.7.2', '1.0.0-rc1']);
});
