/** Invents the values that a service would choose. The same seed and path always give the same value. */
import { createHash } from 'node:crypto';
import { declarationOf, typeOf, type Declaration } from '../../core/declaration.js';
import type { Path } from '../../core/path.js';
import { entriesOf, mappingOf, secret, type Value } from '../../core/value.js';

export interface Inventor {
  readonly seed: string;
  /** A cloud's own form of a value. `name` is the last key of the path, in snake case and in the singular. */
  readonly known?: ((path: Path, name: string, hex: string) => Value | undefined) | undefined;
  /** Gives null where a name does not suggest a form. A provider may misread a placeholder as a real setting. */
  readonly withoutPlaceholders?: boolean | undefined;
}

const DEEPEST_SHARED = 4;
const MAX_NESTED_LISTS = 3;
const TIME = '2020-01-01T00:00:00Z';

/** 64 hexadecimal digits. */
export function hexOf(...parts: readonly unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

export function guidOf(hex: string): string {
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** Decimal digits that do not start with a zero. */
export function digitsOf(hex: string, count: number): string {
  return `1${BigInt(`0x${hex}`)}`.slice(0, count);
}

const octet = (hex: string): number => 4 + (Number.parseInt(hex.slice(0, 4), 16) % 250);

/** Nothing answers at these: the top-level domain and the address ranges are reserved for documentation. */
export const hostOf = (hex: string): string => `${hex.slice(0, 10)}.sandbox.invalid`;

/** The first pattern that fits a name gives its form. */
const TEXT_FORMS: readonly (readonly [RegExp, (hex: string) => string])[] = [
  [/(^|_)(uid|uuid|guid|principal_id|client_id|object_id|tenant_id|application_id)$/, guidOf],
  [/ipv6_cidr(_block|_range)?$/, (hex) => `2001:db8:${hex.slice(0, 2)}00::/56`],
  [/(cidr(_block|_range)?|address_prefix)$/, () => '192.0.2.0/24'],
  [/(^|_)ipv6(_address)?$/, (hex) => `2001:db8::${hex.slice(0, 4)}`],
  [/(^|_)(ip|ip_address|ipv4|ipv4_address)$/, (hex) => `192.0.2.${octet(hex)}`],
  [/(^|_)(url|uri|endpoint|issuer)$/, (hex) => `https://${hostOf(hex)}`],
  [/(^|_)(host|host_?name|fqdn|dns|dns_name|domain|domain_name|address|name_server)$/, hostOf],
  [/(^|_)email(_address)?$/, (hex) => `${hex.slice(0, 10)}@sandbox.invalid`],
  [/^(creat|updat|last_modifi|modifi)\w*_(at|on|date|time|timestamp)$/, () => TIME],
];

/** These are well-formed too, but a provider would take one for a setting that the program has left out. */
const PLACEHOLDER_FORMS: typeof TEXT_FORMS = [
  [/(^|_)(json|policy|document)$/, () => '{}'],
  [/(^|_)(at|date|time|timestamp)$/, () => TIME],
  [/(^|_)(data|key|certificate|base64|base64sha256)$/, (hex) => Buffer.from(hex, 'hex').toString('base64')],
  [/(^|_)(version|revision)$/, () => '1'],
  [/(^|_)(password|secret|token)$/, (hex) => `Sandbox-${hex.slice(0, 20)}`],
  [/./, (hex) => `sandbox-${hex.slice(0, 8)}`],
];

function nameAt(path: Path): string {
  const key = String(path.findLast((step) => typeof step === 'string') ?? 'value');
  const name = key.replace(/(?<=[a-z\d])[A-Z]/g, '_$&').toLowerCase();
  return typeof path.at(-1) === 'number' ? name.replace(/(?<=ss|x)es$|s$/, '') : name;
}

function placeholderOf(declaration: Declaration, name: string, hex: string): Value {
  const { allowed, min } = declaration;
  if (allowed?.[0] !== undefined) return allowed[0];
  const type = typeOf(declaration);
  if (type === 'boolean') return false;
  if (type === 'number' || type === 'integer') return min ?? (/(^|_)port$/.test(name) ? 443 : 1);
  return PLACEHOLDER_FORMS.find(([pattern]) => pattern.test(name))?.[1](hex) ?? null;
}

function inventUnmarked(declaration: Declaration, path: Path, inventor: Inventor, isSetting: boolean): Value {
  const [name, hex, type] = [nameAt(path), hexOf(inventor.seed, path), typeOf(declaration)];
  const known = inventor.known?.(path, name, hex);
  const isText = type === 'string' || type === 'any';
  if (known !== undefined && (isText || typeof known !== 'string')) return known;
  if (type === 'map') return {};
  if (type === 'list') {
    const isDeep = path.filter((step) => typeof step === 'number').length >= MAX_NESTED_LISTS;
    const items = declarationOf(declaration.items);
    // A provider finds the objects of a set by a hash of their fields, and plans to compute a half-filled one again.
    const isHashed = inventor.withoutPlaceholders && declaration.unordered && items.fields;
    const item = isSetting || isDeep || isHashed ? null : inventValue(items, [...path, 0], inventor);
    return item === null ? [] : [item];
  }
  if (type === 'object') {
    // A declaration with a `ref` may contain itself.
    if (isSetting || (declaration.ref !== undefined && path.length > DEEPEST_SHARED)) return null;
    const fields = entriesOf(declaration.fields ?? {});
    return mappingOf(fields.map(([key, field]) => [key, inventValue(declarationOf(field), [...path, key], inventor)]));
  }
  const form = isText && !declaration.allowed ? TEXT_FORMS.find(([pattern]) => pattern.test(name)) : undefined;
  if (form && !(isSetting && inventor.withoutPlaceholders)) return form[1](hex);
  return inventor.withoutPlaceholders ? null : placeholderOf(declaration, name, hex);
}

/**
 * A list gets one item, so that programs can read it. With `isSetting`, the program could have given the value, and a
 * list or an object stays empty.
 */
export function inventValue(declaration: Declaration, path: Path, inventor: Inventor, isSetting = false): Value {
  const value = inventUnmarked(declaration, path, inventor, isSetting);
  return declaration.secret && value !== null ? secret(value) : value;
}
