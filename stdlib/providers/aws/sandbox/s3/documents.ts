import { bodyText, Refusal } from '../call.js';
import { addTags, type Tag } from '../tag-rules.js';
import { parseXml, type XmlElement } from '../xml.js';
import type { S3Call } from './stored-bucket.js';

/**
 * What an element may hold: text that matches a pattern, or children. A child's name may end in `?` (optional), `*`
 * (any number) or `+` (at least one); otherwise there is exactly one.
 */
export type Shape = RegExp | { readonly [child: string]: Shape };

export const TEXT = /^/;
export const BOOLEAN = /^(true|false)$/;
export const NUMBER = /^\d+$/;
export const TAG: Shape = { Key: TEXT, Value: TEXT };

export const malformed = (): Refusal =>
  new Refusal(
    'MalformedXML',
    'The XML you provided was not well-formed or did not validate against our published schema',
  );
export const invalidArgument = (message: string): Refusal => new Refusal('InvalidArgument', message);

export function documentOf(call: S3Call, root: string, shape: Shape): XmlElement {
  const document = parseXml(bodyText(call));
  if (document?.name !== root || !fits(document, shape)) throw malformed();
  return document;
}

function fits(element: XmlElement, shape: Shape): boolean {
  if (shape instanceof RegExp) return element.children.length === 0 && shape.test(element.text);
  let known = 0;
  for (const [declared, inner] of Object.entries(shape)) {
    const found = all(element, declared.replace(/[?*+]$/, ''));
    if (found.length === 0 && !/[?*]$/.test(declared)) return false;
    if (found.length > 1 && !/[*+]$/.test(declared)) return false;
    if (!found.every((child) => fits(child, inner))) return false;
    known += found.length;
  }
  return known === element.children.length;
}

/** The elements at the end of a path of names. */
export function all(element: XmlElement | undefined, ...path: readonly string[]): XmlElement[] {
  const step = (found: XmlElement[], name: string): XmlElement[] =>
    found.flatMap(({ children }) => children.filter((child) => child.name === name));
  return path.reduce(step, element ? [element] : []);
}

export function textAt(element: XmlElement | undefined, ...path: readonly string[]): string | undefined {
  return all(element, ...path)[0]?.text;
}

export function checkedTags(tags: readonly Partial<Tag>[], most: number): Tag[] {
  return addTags([], tags, (message) => new Refusal('InvalidTag', message), most);
}

export function tagsIn(elements: readonly XmlElement[], most: number): Tag[] {
  return checkedTags(
    elements.map((tag) => ({ Key: textAt(tag, 'Key'), Value: textAt(tag, 'Value') })),
    most,
  );
}

export function taggingOf(call: S3Call, most: number): Tag[] {
  return tagsIn(all(documentOf(call, 'Tagging', { TagSet: { 'Tag*': TAG } }), 'TagSet', 'Tag'), most);
}
