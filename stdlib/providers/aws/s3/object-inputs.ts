import type { InferFields, Mistake } from '../../../../src/plugin/index.js';
import { checkTags, tagsInput } from '../tags.js';
import { bucketInput } from './bucket-name.js';

/** The entry of an object's metadata that holds the ownership mark. */
export const MARK_METADATA = 'drystone-mark';

/** S3 allows 2 KB, and the mark takes some of it. */
const MAX_METADATA_BYTES = 2000;

const headerText = {
  type: 'string',
  pattern: '^[!-~]([ -~]*[!-~])?$',
  message:
    'This is sent as an HTTP header, so it can have only ASCII letters, digits, punctuation, and spaces between words.',
} as const;

export const objectInputs = {
  bucket: bucketInput,
  key: {
    type: 'string',
    min: 1,
    replaces: true,
    description: 'The path of the object inside the bucket, such as css/site.css.',
  },
  content: { type: 'string', optional: true, description: 'The text of the object. Set either content or source.' },
  source: {
    type: 'string',
    optional: true,
    min: 1,
    description: "The file to upload, relative to the project's folder.",
  },
  contentType: {
    ...headerText,
    optional: true,
    description: 'The media type, such as text/html. By default it follows from the file extension.',
  },
  cacheControl: {
    ...headerText,
    optional: true,
    description: 'The Cache-Control header: how long browsers may cache the object, such as max-age=3600.',
  },
  contentEncoding: {
    ...headerText,
    optional: true,
    description: 'The Content-Encoding header: how the file is compressed, such as gzip.',
  },
  contentDisposition: {
    ...headerText,
    optional: true,
    description: 'The Content-Disposition header. "attachment" makes browsers download the object.',
  },
  metadata: {
    type: 'map',
    values: headerText,
    default: {},
    description: 'Your own metadata, which S3 sends as x-amz-meta-* headers. The names must be in lower case.',
  },
  tags: { ...tagsInput, description: `${tagsInput.description} An object can have up to ten.` },
} as const;

export type ObjectInputs = InferFields<typeof objectInputs>;

export function checkObject(inputs: ObjectInputs, report: (mistake: Mistake) => void): void {
  const hasSource = Object.hasOwn(inputs, 'source');
  if (Object.hasOwn(inputs, 'content') === hasSource) {
    const message = hasSource ? 'an object takes content or source, not both' : 'an object needs content or source';
    report({ path: hasSource ? ['source'] : [], message, hint: 'Give its text as content, or a file as source.' });
  }
  for (const name of Object.keys(inputs.metadata)) {
    if (name !== MARK_METADATA && /^[a-z0-9][a-z0-9._-]*$/.test(name)) continue;
    const hint = `Use lower-case letters, digits, dots, hyphens and underscores. ${MARK_METADATA} is reserved.`;
    report({ path: ['metadata', name], message: `metadata cannot be named "${name}"`, hint });
  }
  if (Buffer.byteLength(inputs.key) > 1024) {
    report({ path: ['key'], message: 'the key is over the 1,024 bytes that S3 allows' });
  } else if (/(^|\/)\.\.?(\/|$)|^\//.test(inputs.key)) {
    const hint =
      'S3 stores the key exactly as written, but browsers simplify such paths, so they may not find this object.';
    report({ path: ['key'], severity: 'warning', message: 'the key starts with a slash, or has a part . or ..', hint });
  }
  checkTags(inputs.tags, report, 10);
  if (Object.entries(inputs.metadata).flat().join('').length > MAX_METADATA_BYTES) {
    report({ path: ['metadata'], message: 'the metadata is over the 2 KB that S3 allows' });
  }
}
