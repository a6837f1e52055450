import { readFileSync } from 'node:fs';
import { codeOf, error, Failure, messageOf } from '../../../core/diagnostic.js';
import { decodeText } from '../../../core/text.js';
import type { Json } from '../../../core/value.js';
import { parseExactJson } from '../../../providers/terraform/index.js';

/** `file` is the path as the user gave it. No message quotes the contents, which may hold secrets in the clear. */
export function readJson(path: string, file: string, expected: string, hint: string): Json {
  try {
    return parseExactJson(decodeText(readFileSync(path)).text);
  } catch (thrown) {
    const unreadable = codeOf(thrown)
      ? `${file} cannot be read: ${messageOf(thrown)}`
      : `${file} is not ${expected}: it is not valid JSON`;
    const message = codeOf(thrown) === 'ENOENT' ? `there is no file ${file}` : unreadable;
    throw new Failure(error('import-refused', message, { hint }));
  }
}
