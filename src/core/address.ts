import { parseQuoted } from './path.js';

/** The canonical name of a resource or component: `orders`, `tables[carts]`, `sites[eu]/bucket`. */
export type Address = string;

export interface AddressPart {
  readonly name: string;
  /** The loop key, if the part is one item of a loop. */
  readonly key?: string | undefined;
}

export const NAME_PATTERN = /^[A-Za-z][\w-]*$/;
const BARE_KEY = /^(?:[A-Za-z][\w-]*|\d+)$/;
const PART = /([A-Za-z][\w-]*)(?:\[(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([^\]"']+))\])?(?:\/(?!$)|$)/y;

/** The address of `name`, or of one item of its loop, inside the component at `parent`. */
export function addressOf(parent: Address | undefined, name: string, key?: string): Address {
  const item = key === undefined ? name : `${name}[${BARE_KEY.test(key) ? key : JSON.stringify(key)}]`;
  return parent ? `${parent}/${item}` : item;
}

export function formatAddress(parts: readonly AddressPart[]): Address {
  return parts.map(({ name, key }) => addressOf(undefined, name, key)).join('/');
}

/** Reads an address as people type it: a key may stand in either kind of quotes, or in none. */
export function parseAddress(text: string): AddressPart[] | undefined {
  const parts: AddressPart[] = [];
  for (PART.lastIndex = 0; PART.lastIndex < text.length;) {
    const match = PART.exec(text);
    if (!match) return undefined;
    const [, name = '', doubleQuoted, singleQuoted, bare] = match;
    const key = doubleQuoted === undefined ? (singleQuoted ?? bare) : parseQuoted(doubleQuoted);
    if (doubleQuoted !== undefined && key === undefined) return undefined;
    parts.push(key === undefined ? { name } : { name, key });
  }
  return parts.length > 0 ? parts : undefined;
}

export function canonicalAddress(text: string): Address | undefined {
  const parts = parseAddress(text.trim());
  return parts && formatAddress(parts);
}

/** True for the address itself, the items of its loop, and everything inside it as a component. */
export function isWithin(address: Address, outer: Address): boolean {
  return address === outer || address.startsWith(`${outer}/`) || address.startsWith(`${outer}[`);
}

/**
 * The entry of `aliases` that says that `to` used to be `from`, and the top-level block to put it on. Undefined if the
 * two differ inside a component, whose own file has to say so.
 */
export function aliasFor(from: Address, to: Address): { readonly block: string; readonly alias: string } | undefined {
  const [now, ...inner] = parseAddress(to) ?? [];
  const parts = parseAddress(from) ?? [];
  const outer = parts.slice(0, parts.length - inner.length);
  const last = outer.at(-1);
  if (!now || !last || formatAddress(parts.slice(outer.length)) !== formatAddress(inner)) return undefined;
  if (now.key === undefined) return { block: now.name, alias: formatAddress(outer) };
  if (now.key === last.key)
    return { block: now.name, alias: formatAddress([...outer.slice(0, -1), { name: last.name }]) };
  return {
    block: now.name,
    alias: `\${each.key = ${JSON.stringify(now.key)} ? ${JSON.stringify(formatAddress(outer))} : null}`,
  };
}
