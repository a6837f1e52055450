import type { Refusal } from './call.js';

export interface Tag {
  readonly Key: string;
  readonly Value: string;
}

const ALLOWED = /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u;

/** Merges new tags into the existing ones, and applies the rules that all AWS services share. */
export function addTags(
  existing: readonly Tag[],
  added: readonly { Key?: string | undefined; Value?: string | undefined }[] | undefined,
  refuse: (message: string) => Refusal,
  most = 50,
): Tag[] {
  const tags = new Map(existing.map((tag) => [tag.Key, tag]));
  const seen = new Set<string>();
  for (const { Key = '', Value = '' } of added ?? []) {
    if (Key === '' || Key.length > 128 || !ALLOWED.test(Key)) throw refuse('The tag key provided is invalid');
    if (Value.length > 256 || !ALLOWED.test(Value)) throw refuse('The tag value provided is invalid');
    if (/^aws:/i.test(Key)) throw refuse('Tag keys that start with aws: are reserved for system use');
    if (seen.has(Key)) throw refuse('Duplicate tag keys were provided');
    seen.add(Key);
    tags.set(Key, { Key, Value });
  }
  if (tags.size > most) throw refuse(`The number of tags cannot be greater than ${most}`);
  return [...tags.values()];
}
