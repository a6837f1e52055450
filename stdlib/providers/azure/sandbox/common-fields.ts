/** The rules that Resource Manager applies to every resource's location and tags. */
import { REGIONS } from '../regions.js';
import type { Labels } from './records.js';
import { Refusal } from './replies.js';

export function normaliseLocation(location: string | undefined, unknownCode: string): string {
  if (!location) throw new Refusal(400, 'LocationRequired', 'The location property is required for this definition.');
  const name = location.toLowerCase().replaceAll(/\s/g, '');
  if (REGIONS.has(name)) return name;
  throw new Refusal(400, unknownCode, `The provided location '${location}' is not available.`);
}

export function checkTags(tags: Labels | undefined, maxNameLength: number): void {
  const entries = Object.entries(tags ?? {});
  if (entries.length > 50) throw new Refusal(400, 'TooManyTags', 'A resource can have at most 50 tags.');
  if (new Set(entries.map(([name]) => name.toLowerCase())).size < entries.length) {
    throw new Refusal(400, 'DuplicateTagName', 'Tag names are case-insensitive and must be unique.');
  }
  for (const [name, value] of entries) {
    if (name === '' || /[<>%&\\?/\p{Cc}]/u.test(name)) {
      const message = `The tag name '${name}' has reserved characters '<,>,%,&,\\,?,/' or control characters.`;
      throw new Refusal(400, 'InvalidTagNameCharacters', message);
    }
    if (name.length > maxNameLength) throw new Refusal(400, 'MaxTagKeyLengthExceeded', 'A tag name is too long.');
    if (value.length > 256) throw new Refusal(400, 'MaxTagValueLengthExceeded', 'A tag value is too long.');
  }
}
