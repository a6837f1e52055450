/**
 * Between Pulumi's config keys and the names of Drystone's config values. The settings of a provider, such as
 * `aws:region`, are not config values: they stand in the provider's block.
 */
import { NAME_PATTERN } from '../core/address.js';

/** Stands before a key that does not start with a letter. */
const PREFIX = 'key-x-';

function escape(text: string): string {
  return text.replaceAll(/[^\w-]/gu, (character) => `-x${(character.codePointAt(0) ?? 0).toString(16)}-`);
}

function unescape(text: string): string {
  return text.replaceAll(/-x([\da-f]{2,5})-/g, (_, code: string) => String.fromCodePoint(Number.parseInt(code, 16)));
}

/**
 * In the project `shop`, `size` and `shop:size` become `size`, `data:size` becomes `data--size`, and `shop:db.host`
 * becomes `db-x2e-host`.
 */
export function configNameFor(key: string, project: string): string {
  const own = key.startsWith(`${project}:`) ? key.slice(project.length + 1) : key;
  const colon = own.indexOf(':');
  const name = colon < 0 ? escape(own) : `${escape(own.slice(0, colon))}--${escape(own.slice(colon + 1))}`;
  return NAME_PATTERN.test(name) ? name : PREFIX + name;
}

/** The keys under which a program finds a config value: its name as it stands, and the key that it may stand for. */
export function pulumiKeysFor(name: string, project: string): string[] {
  const bare = name.startsWith(PREFIX) ? name.slice(PREFIX.length) : name;
  const [, namespace, key] = /^(.+?)--(?!x[\da-f]{2,5}-)(.+)$/.exec(bare) ?? [];
  const foreign = namespace && key ? [`${unescape(namespace)}:${unescape(key)}`] : [];
  return [...new Set([`${project}:${name}`, `${project}:${unescape(bare)}`, ...foreign])];
}
