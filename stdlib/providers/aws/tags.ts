import type { Mistake, Path, PlanContext } from '../../../src/plugin/index.js';
import { refusedCharacter } from '../../refused-character.js';
import type { Settings } from './settings.js';

export type Tags = Readonly<Record<string, string>>;
export type TagList = readonly { readonly Key?: string | undefined; readonly Value?: string | undefined }[];

/** The tag that holds the ownership mark. */
export const MARK_TAG = 'drystone:mark';

/** A resource takes 50 tags, and the mark is one of them. */
const MAX_TAGS = 49;
const NOT_IN_TAGS = /[^\p{L}\p{Z}\p{N}_.:/=+\-@]/u;

export const tagsInput = {
  type: 'map',
  values: 'string',
  default: {},
  description:
    "Tags, for finding the resource and for tracking costs. They are added to the provider's defaultTags, and override those with the same name.",
} as const;

export function mergeTags({ inputs, config }: PlanContext<{ readonly tags: Tags }, Settings>): Tags {
  return { ...config.defaultTags, ...inputs.tags };
}

export function checkTags(tags: Tags, report: (mistake: Mistake) => void, most = MAX_TAGS, at: Path = ['tags']): void {
  const keys = Object.keys(tags);
  if (keys.length > most) {
    const hint = "The provider's defaultTags count too.";
    report({ path: at, message: `there are ${keys.length} tags, and at most ${most} are allowed`, hint });
  }
  const checkText = (text: string, subject: string, path: Path): void => {
    const refused = refusedCharacter(text, NOT_IN_TAGS);
    if (!refused) return;
    const hint = `${refused.advice}AWS allows letters, digits, spaces and _ . : / = + - @ in tags.`;
    report({ path, message: `${subject} has a forbidden character: ${refused.name}`, hint });
  };
  for (const key of keys) {
    const path = [...at, key];
    if (key === '' || key.length > 128) report({ path, message: "a tag's name must be 1 to 128 characters long" });
    else if (isReserved(key)) report({ path, message: `the tag name "${key}" is reserved`, hint: 'Choose another.' });
    else checkText(key, `the tag name "${key}"`, path);
  }
  // Values come last, since one that is not known yet ends the check.
  for (const key of keys) {
    const path = [...at, key];
    const value = tags[key] ?? '';
    if (value.length > 256) report({ path, message: `the value of the tag "${key}" is over 256 characters long` });
    else checkText(value, `the value of the tag "${key}"`, path);
  }
}

/** The mark and the tags that AWS sets by itself are not the user's: they are neither shown nor removed. */
export function isReserved(key: string | undefined): boolean {
  return key === MARK_TAG || /^aws:/i.test(key ?? '');
}

export function tagsOf(list: TagList | undefined = []): Tags {
  return Object.fromEntries(list.filter(({ Key }) => !isReserved(Key)).map(({ Key = '', Value = '' }) => [Key, Value]));
}

/** AWS-compatible servers may add a tag again instead of replacing it, so the last one counts. */
export function markOf(list: TagList | undefined): string | undefined {
  return list?.findLast(({ Key }) => Key === MARK_TAG)?.Value;
}

export function tagList(tags: Tags, mark?: string): { Key: string; Value: string }[] {
  const all = mark === undefined ? tags : { ...tags, [MARK_TAG]: mark };
  return Object.entries(all).map(([Key, Value]) => ({ Key, Value }));
}

/** The same tags, with the mark added or replaced. */
export function withMark(list: TagList | undefined, mark: string): { Key: string; Value: string }[] {
  return tagList(Object.fromEntries((list ?? []).map(({ Key = '', Value = '' }) => [Key, Value])), mark);
}

export function tagChanges(real: Tags, wanted: Tags): { remove: string[]; set: { Key: string; Value: string }[] } {
  return {
    remove: Object.keys(real).filter((key) => !Object.hasOwn(wanted, key)),
    set: tagList(wanted).filter(({ Key, Value }) => !Object.hasOwn(real, Key) || real[Key] !== Value),
  };
}
