import { expect, test } from 'vitest';
import { Redactor } from '../../src/core/redaction.js';
import { display, secret } from '../../src/core/value.js';

const TEXT = 'pa"ss word/1\nsecond-line-of-it';
const redactor = new Redactor({ plain: 'visible', inner: [secret({ password: TEXT, pin: 'x7' })] });

test.each([
  ['as it is', TEXT],
  ['in JSON', JSON.stringify(TEXT).slice(1, -1)],
  ['in a URL', encodeURIComponent(TEXT)],
  ['in base64', Buffer.from(TEXT).toString('base64').replace(/=+$/, '')],
  ['one line of it', 'second-line-of-it'],
])('a secret is found %s', (_name, echoed) => {
  expect(redactor.redact(`visible <${echoed}>`)).toBe('visible <[secret]>');
  expect(display(redactor.mark({ a: `x${echoed}y`, b: 'visible' }))).toEqual({ a: '[secret]', b: 'visible' });
});

test('a short secret counts only where it stands alone', () => {
  expect(redactor.redact('pin "x7" for box7')).toBe('pin "[secret]" for box7');
  expect(display(redactor.mark(['x7', 'box7']))).toEqual(['[secret]', 'box7']);
});

test('secrets that overlap leave no part of either', () => {
  expect(new Redactor(secret('abcdef'), secret('defghi')).redact('1 abcdefghi 2')).toBe('1 [secret] 2');
});
