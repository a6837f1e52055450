import { expect, test } from 'vitest';
import { decodeText, encodeText, withoutByteOrderMark } from '../../src/core/text.js';

const bytesOf = (hex: string) => Buffer.from(hex.replaceAll(' ', ''), 'hex');

test.each([
  ['', ''],
  ['61 c3ab', 'aë'],
  ['efbbbf 61 c3ab', 'aë'],
  ['fffe 6100 eb00', 'aë'],
  ['feff 0061 00eb', 'aë'],
  ['feff d83d de00', '😀'],
  ['61 efbfbd', 'a\ufffd'],
  ['fffe 6100 fdff', 'a\ufffd'],
])('the bytes %j are the text %j, and come back the same', (hex, expected) => {
  const { text, byteOrderMark, damagedAt } = decodeText(bytesOf(hex));
  expect([text, damagedAt]).toEqual([expected, undefined]);
  expect(encodeText(text, byteOrderMark)).toEqual(bytesOf(hex));
});

test.each([
  ['Latin-1', '61 eb 62'],
  ['UTF-8 that is cut short', 'efbbbf 61 c3'],
  ['UTF-16 that is cut short', 'fffe 6100 62'],
  ['half of a surrogate pair', 'feff 0061 d83d 0062'],
])('%s is damaged at its first invalid character', (_, hex) => {
  expect(decodeText(bytesOf(hex)).damagedAt).toBe(1);
});

test('only a mark at the start is dropped from a text', () => {
  expect(withoutByteOrderMark('\ufeffa\ufeff')).toBe('a\ufeff');
});
