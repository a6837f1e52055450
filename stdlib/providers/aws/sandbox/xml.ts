import { randomUUID } from 'node:crypto';
import type { SandboxResponse } from '../../../../src/plugin/index.js';

/** Content to write: a list repeats its element, and undefined leaves it out. */
export type XmlContent =
  string | number | boolean | undefined | readonly XmlContent[] | { readonly [element: string]: XmlContent };

export interface XmlElement {
  readonly name: string;
  text: string;
  readonly children: XmlElement[];
}

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const TOKEN = /<\?[^>]*\?>|<(\/?)([A-Za-z][\w:.-]*)(?:\s[^<>]*?)?(\/?)>|([^<]+)/y;

export function xmlReply(root: string, content: XmlContent, status = 200): SandboxResponse {
  const headers = { 'content-type': 'application/xml', 'x-amz-request-id': randomUUID() };
  return { status, headers, body: `<?xml version="1.0" encoding="UTF-8"?>\n${writeXml(root, content)}` };
}

function writeXml(name: string, content: XmlContent): string {
  if (content === undefined) return '';
  if (Array.isArray(content)) return content.map((item: XmlContent) => writeXml(name, item)).join('');
  const inner =
    typeof content === 'object'
      ? Object.entries(content)
          .map(([child, value]) => writeXml(child, value))
          .join('')
      : String(content).replace(/[&<>\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<${name}>${inner}</${name}>`;
}

/** Reads the plain XML that SDKs send: elements and text, with attributes ignored. Undefined if it is malformed. */
export function parseXml(text: string): XmlElement | undefined {
  const document: XmlElement = { name: '', text: '', children: [] };
  const open = [document];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length;) {
    const token = TOKEN.exec(text);
    const parent = open.at(-1);
    if (!token || !parent) return undefined;
    const [, closing, name, empty, characters] = token;
    if (characters) parent.text += decode(characters);
    else if (closing) {
      if (open.pop()?.name !== name) return undefined;
    } else if (name) {
      const element = { name, text: '', children: [] };
      parent.children.push(element);
      if (!empty) open.push(element);
    }
  }
  return open.length === 1 && document.children.length === 1 ? document.children[0] : undefined;
}

function decode(text: string): string {
  return text.replace(
    /&(?:(amp|lt|gt|quot|apos)|#(\d{1,6}|x[\da-fA-F]{1,5}));/g,
    (_all, name?: string, code?: string) => (name ? (ENTITIES[name] ?? '') : String.fromCodePoint(Number(`0${code}`))),
  );
}
