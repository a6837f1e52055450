import { expect, test } from 'vitest';
import { checkMetadata, checkTags } from '../../stdlib/providers/azure/labels.js';
import { refusedCharacter } from '../../stdlib/refused-character.js';

test.each([
  ['Zo\u00eb', undefined, undefined],
  ['a"&', '"\\"" (U+0022)', ''],
  ['a😀', '"😀" (U+1F600)', ''],
  ['a\n', 'a line break (U+000A)', ''],
  ['a\u202e', 'an invisible character (U+202E)', 'Type the text afresh. '],
  ['Vie\u0323\u0302t', 'a separate accent (U+0323) after "e"', expect.stringContaining('copy: \u1ec7')],
  ['q\u0308', 'a separate accent (U+0308) after "q"', ''],
])('%j has %s', (text, name, advice) => {
  expect(refusedCharacter(text, /\P{L}/u)).toEqual(name && { name, advice });
});

test('Azure names the character in tags and metadata', () => {
  const messages: string[] = [];
  checkTags({ 'a/b': '' }, 128, ({ message }) => void messages.push(message));
  checkMetadata({ 'a-b': 'Zoe\u0308' }, ({ message }) => void messages.push(message));
  expect(messages.map((message) => message.split(': it has ')[1])).toEqual([
    '"/" (U+002F)',
    '"-" (U+002D)',
    'a separate accent (U+0308) after "e"',
  ]);
});
