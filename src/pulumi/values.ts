/** Pulumi writes secrets and unknowns into plain JSON, in the same way in its calls and its exports. */
import {
  fieldOf,
  isMapping,
  mapChildren,
  Secret,
  secret,
  UNKNOWN,
  type Json,
  type JsonObject,
  type Value,
} from '../core/value.js';

/** The key that says what a special mapping stands for. */
export const SIGNATURE = '4dabf18193072939515e22adb298388d';
export const SIGNATURES = {
  secret: '1b47061264138c4ac30d75fd1eb44270',
  asset: 'c44067f5952c0a294b673a41bacd8c17',
  archive: '0def7320c3a5731c473e5ecbe6d01bc7',
  resource: '5cf8f73096256a8f31e491e813e4eb8e',
  output: 'd0e6a833031e9bbcd3f4e8bde6ca49a4',
} as const;

const UNKNOWN_TEXT = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';
/** Go sends an unknown boolean, number, list, asset, archive or mapping as a text of its own. */
const UNKNOWNS = new Set([
  UNKNOWN_TEXT,
  '1c4a061d-8072-4f0a-a4cb-0ff528b18fe7',
  '3eeb2bf0-c639-47a8-9e75-3b44932eb421',
  '6a19a0b0-7e62-4c92-b797-7f8e31da9cc2',
  '030794c1-ac77-496b-92df-f27374a8bd58',
  'e48ece36-62e2-4504-bad9-02848725956a',
  'dd056dcd-154b-4c76-9bd3-c8f88648b5ff',
]);

export function signatureOf(value: Value | undefined): Value | undefined {
  return isMapping(value) ? fieldOf(value, SIGNATURE) : undefined;
}

/** Assets, archives and references to resources stay mappings, with their signature. */
export function fromPulumi(value: Value): Value {
  if (typeof value === 'string') return UNKNOWNS.has(value) || value.includes(UNKNOWN_TEXT) ? UNKNOWN : value;
  if (!isMapping(value)) return mapChildren(value, fromPulumi);
  const inner = fieldOf(value, 'value');
  if (signatureOf(value) === SIGNATURES.secret) return secret(fromPulumi(inner ?? null));
  if (signatureOf(value) !== SIGNATURES.output) return mapChildren(value, fromPulumi);
  const known = inner === undefined ? UNKNOWN : fromPulumi(inner);
  return fieldOf(value, 'secret') === true ? secret(known) : known;
}

export function toPulumi(value: Value): Json {
  if (value === UNKNOWN) return UNKNOWN_TEXT;
  if (value instanceof Secret) return { [SIGNATURE]: SIGNATURES.secret, value: toPulumi(value.reveal()) };
  return mapChildren(value, toPulumi) as JsonObject;
}
