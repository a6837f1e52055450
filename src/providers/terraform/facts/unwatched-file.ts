import type { Diagnostic } from '../../../core/diagnostic.js';
import type { CheckedInputs } from '../check-inputs.js';

const FILE_PROPERTIES = ['source', 'filename'];
const HASH_PROPERTIES = ['source_hash', 'source_code_hash', 'content_md5'];

/** Warns where a provider uploads a file, and sees a new content only through a hash that the program leaves out. */
export function unwatchedFile({ shape, inputs }: Pick<CheckedInputs, 'shape' | 'inputs'>): Diagnostic[] {
  const file = FILE_PROPERTIES.find((name) => inputs[name]);
  const hash = HASH_PROPERTIES.find((name) => shape.fields.get(name)?.settable);
  if (!file || !hash || inputs[hash] || inputs['etag']) return [];
  const output = hash === 'content_md5' ? hash : 'content_base64sha256';
  return [
    {
      severity: 'warning',
      code: 'missing-property',
      path: [file],
      message: `a change to this file is not deployed, because ${hash} is left out`,
      hint: `Set ${hash} to the file's checksum. A lookup of the type local_file gives that as ${output}.`,
    },
  ];
}
