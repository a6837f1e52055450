/** Tags and metadata: both are names with values, ignore the letter case of names, and carry the ownership mark. */
import type { Declaration, Ownership, PlanContext } from '../../../src/plugin/index.js';
import { refusedCharacter } from '../../refused-character.js';
import type { Report } from './define.js';
import type { Settings } from './settings.js';

export type Labels = Readonly<Record<string, string>>;

/** It has no hyphen, which the name of a metadata entry cannot hold. */
const MARK = 'drystone_mark';
const MAX_MARK_LENGTH = 32;
const MAX_TAGS = 50;
const MAX_METADATA_BYTES = 8192;
const NOT_IN_TAG_NAMES = /[<>%&\\?/\p{Cc}]/u;

export function lowerCaseNames(labels: Labels): Labels {
  return Object.fromEntries(Object.entries(labels).map(([name, value]) => [name.toLowerCase(), value]));
}

export const TAGS_INPUT = {
  values: 'string',
  default: {},
  canonical: lowerCaseNames,
  description: "Tags for organising resources and tracking costs. They are added to the provider's defaultTags.",
} as const satisfies Declaration;

export const METADATA_INPUT = {
  values: 'string',
  default: {},
  canonical: lowerCaseNames,
  description: 'Metadata, as names and values. This type of resource has no tags in Azure.',
} as const satisfies Declaration;

export function withMark(labels: Labels | undefined, mark: string): Labels {
  return { ...withoutMark(labels), [MARK]: mark };
}

export function withoutMark(labels: Labels | undefined): Labels {
  return Object.fromEntries(Object.entries(labels ?? {}).filter(([name]) => name.toLowerCase() !== MARK));
}

export function ownershipOf(labels: Labels | undefined): Ownership {
  return { mark: lowerCaseNames(labels ?? {})[MARK] };
}

export function bearsMark(labels: Labels | undefined, mark: string): boolean {
  return ownershipOf(labels).mark === mark;
}

/** Azure replaces labels as a whole. This makes only the planned changes to the real ones, and keeps the rest. */
export function changeLabels(real: Labels | undefined, before: Labels, after: Labels): Labels {
  const [old, wanted] = [lowerCaseNames(before), lowerCaseNames(after)];
  const isChanged = (name: string): boolean => old[name.toLowerCase()] !== wanted[name.toLowerCase()];
  return Object.fromEntries([
    ...Object.entries(real ?? {}).filter(([name]) => !isChanged(name)),
    ...Object.entries(after).filter(([name]) => isChanged(name)),
  ]);
}

export function deriveTags({ inputs, config }: PlanContext<{ readonly tags: Labels }, Settings>): Labels {
  const own = new Set(Object.keys(inputs.tags).map((name) => name.toLowerCase()));
  const inherited = Object.entries(config.defaultTags ?? {}).filter(([name]) => !own.has(name.toLowerCase()));
  return Object.fromEntries([...inherited, ...Object.entries(inputs.tags)]);
}

/** The end of a message, naming the character that is not allowed, if there is one. */
function culprit(text: string, refused: RegExp): string {
  const character = refusedCharacter(text, refused);
  return character ? `: it has ${character.name}` : '';
}

function checkNames(property: string, labels: Labels, report: Report): void {
  const seen = new Map<string, string>();
  for (const name of Object.keys(labels)) {
    const path = [property, name];
    const twin = seen.get(name.toLowerCase());
    seen.set(name.toLowerCase(), name);
    if (twin !== undefined) {
      report({ path, message: `Azure treats "${twin}" and "${name}" as the same name`, hint: 'Keep one of them.' });
    } else if (name.toLowerCase() === MARK) {
      const message = `Drystone uses the name "${name}" to recognise what it created`;
      report({ path, message, hint: 'Choose another name.' });
    } else if (name === '__proto__') {
      report({ path, message: `Azure's library cannot send the name "${name}"`, hint: 'Choose another name.' });
    }
  }
}

export function checkTags(tags: Labels, maxNameLength: number, report: Report): void {
  checkNames('tags', tags, report);
  const names = Object.keys(tags);
  if (names.length >= MAX_TAGS) {
    report({
      path: ['tags'],
      message: `there are ${names.length} tags, counting the provider's defaultTags, and the limit is ${MAX_TAGS - 1}`,
      hint: `Remove some. Azure allows ${MAX_TAGS}, and Drystone needs one.`,
    });
  }
  for (const name of names) {
    if (name.trim() === '' || name.length > maxNameLength || NOT_IN_TAG_NAMES.test(name)) {
      const hint = `A tag's name has 1 to ${maxNameLength} characters, and none of < > % & \\ ? /`;
      report({
        path: ['tags', name],
        message: `"${name}" cannot be the name of a tag${culprit(name, NOT_IN_TAG_NAMES)}`,
        hint,
      });
    }
  }
  for (const [name, value] of Object.entries(tags)) {
    if (value.length > 256) {
      const hint = "A tag's value has at most 256 characters.";
      report({ path: ['tags', name], message: `the value of the tag "${name}" is too long`, hint });
    }
  }
}

export function checkMetadata(metadata: Labels, report: Report): void {
  checkNames('metadata', metadata, report);
  for (const name of Object.keys(metadata)) {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      const hint = 'Use letters, digits and _, and do not start with a digit.';
      report({
        path: ['metadata', name],
        message: `"${name}" cannot be a name in metadata${culprit(name, /\W/u)}`,
        hint,
      });
    }
  }
  let size = MARK.length + MAX_MARK_LENGTH;
  for (const [name, value] of Object.entries(metadata)) {
    size += name.length + value.length;
    if (/[^ -~]|^ | $/.test(value)) {
      const hint = 'Use one line of unaccented letters, digits and punctuation, with no space at either end.';
      const message = `Azure cannot store the value of "${name}" in metadata${culprit(value, /[^ -~]/u)}`;
      report({ path: ['metadata', name], message, hint });
    }
  }
  if (size > MAX_METADATA_BYTES) {
    const hint = `Shorten it by ${size - MAX_METADATA_BYTES} characters. Names and values share 8 KB.`;
    report({ path: ['metadata'], message: 'the metadata is too long', hint });
  }
}
