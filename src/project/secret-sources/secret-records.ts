/** A lookup may find an object of this project. What is secret in that object's record is secret in the lookup. */
import { copyMarks, Redactor } from '../../core/redaction.js';
import { containsSecret, entriesOf, fieldOf, mappingOf, sameValue, secret, type Mapping } from '../../core/value.js';
import { markNewText } from '../../engine/index.js';

export interface SecretRecord {
  /** As its provider knows it. */
  readonly type: string;
  /** Its id, inputs and outputs. */
  readonly value: Mapping;
  /** Its content comes from a secret file, so the record has only the checksum of that. */
  readonly isCopy: boolean;
}

/** Where the built-in and Terraform types give an object's bytes. */
const CONTENT = ['content', 'content_base64', 'body', 'body_base64'];

function isSameObject({ value }: SecretRecord, inputs: Mapping, found: Mapping): boolean {
  if (found.id !== undefined && sameValue(found.id, value.id)) return true;
  const given = entriesOf(inputs);
  return given.length > 0 && given.every(([name, input]) => sameValue(input, fieldOf(value, name)));
}

function markLike(record: SecretRecord, type: string, found: Mapping): Mapping {
  const hasSecretBytes = record.isCopy || CONTENT.some((name) => containsSecret(record.value[name]));
  const given = hasSecretBytes ? CONTENT.filter((name) => typeof found[name] === 'string') : [];
  const bytes = mappingOf(given.map((name) => [name, secret(null)]));
  const marked = copyMarks(found, { ...(record.type === type && record.value), ...bytes });
  return markNewText(marked, record.value, new Redactor(record.value));
}

export function markRecorded(records: Iterable<SecretRecord>, type: string, inputs: Mapping, found: Mapping): Mapping {
  let marked = found;
  for (const record of records) {
    if (isSameObject(record, inputs, found)) marked = markLike(record, type, marked);
  }
  return marked;
}
