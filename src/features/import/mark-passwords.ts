/**
 * Providers mark few passwords as sensitive, and none among environment variables or in scripts. An import writes to a
 * file that goes into git, so it also takes for secret what looks like one.
 */
import { hasPassword } from '../../core/redaction.js';
import { decodeText } from '../../core/text.js';
import { isMapping, mapChildren, secret, type Value } from '../../core/value.js';

const WORD = '(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|secret|token|(?:api|private|access|secret|account)[_.-]?key)';
const SECRET_NAME = new RegExp(`${WORD}$`, 'i');
/** These hold the name of a secret, or a token that only tells one request from another. */
const HARMLESS_NAME = /^(?:secret|(?:client|creation|idempotency)_token)$/;
/** A switch, or the address of a secret that is kept elsewhere. */
const HARMLESS_VALUE = /^(?:(?:true|false)?$|arn:|projects\/|\/subscriptions\/|@Microsoft\.KeyVault\()/i;
/** `PASSWORD=x`, `password: x`, `"password": "x"`, or a name and a value in JSON. `$NAME` and the like are no value. */
const ASSIGNMENT = new RegExp(
  String.raw`${WORD}(?:["']?[ \t]*=[ \t]*|["']\s*:\s*|:[ \t]+|"\s*,\s*"value"\s*:\s*)["']?(?!true\b|false\b|null\b|arn:)[^\s"'$\{[]`,
  'i',
);
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;
const BASE64 = /^[A-Za-z\d+/]{16,}={0,2}$/;

function holdsPassword(text: string): boolean {
  if (BASE64.test(text)) return holdsPassword(decodeText(Buffer.from(text, 'base64')).text);
  return hasPassword(text) || ASSIGNMENT.test(text) || PRIVATE_KEY.test(text);
}

export function markPasswords<T extends Value>(value: T, name = ''): T {
  if (typeof value === 'string') {
    const isNamed = SECRET_NAME.test(name) && !HARMLESS_NAME.test(name) && !HARMLESS_VALUE.test(value);
    return isNamed || holdsPassword(value) ? (secret(value) as T) : value;
  }
  // In a list of settings, each item has its name beside its value.
  const label = isMapping(value) ? (value['name'] ?? value['key'] ?? value['Name'] ?? value['Key']) : undefined;
  return mapChildren(value, (child, key) =>
    markPasswords(child, (key === 'value' || key === 'Value') && typeof label === 'string' ? label : String(key)),
  ) as T;
}
