/** The specifications mark only some secrets, so fields are also known by their names. */
import { shapeOf, type ArmSchema, type ArmType } from './catalog.js';

const SECRET_NAME =
  /(password|passwd|passphrase|secret(string)?|securestring|token|credentials?(base64)?|connectionstrings?|^sas|(sas|webhook|callback)ur[il]|pfx(blob|certificate)?|key[12]|(password|secure)(value|hash)|(secret|sas|pass|app|activation|authentication|decryption|validation|registry|service|primary|secondary|access|account|api|shared|private|master|license|auth|authorization|encryption|instrumentation|storage|subscription|workspace|luis|insight|endpoint|bitlocker|integrity|management|accesspolicy|send|site|webhook|ssl)keys?(data|value)?|^customdata)\d*$/i;
/** Environment variables, such as STRIPE_KEY. */
const SECRET_VARIABLE = /^[A-Z\d_]+_(KEY|PASS|PWD|PAT|SAS|DSN)$/;
/** Switches, and the names and addresses of secrets. */
const ABOUT_A_SECRET =
  /^(enable|disable|allow|use(?!r)|is(?!s)|has(?!h)|require)|(skip|continuation|change|creation|client|request|publickey)token$/i;

const HOLDS_A_KEY =
  /(^|;)\s*(password|pwd|(account|access|sharedAccess|instrumentation)Key|sharedAccessSignature)\s*=|[?&](sig|code|token)=|:\/\/[^/\s:]*:[^/\s]+@/i;

export function soundsSecret(key: string, text = ''): boolean {
  const letters = key.replaceAll(/[^a-z\d]/gi, '');
  return (
    ((SECRET_NAME.test(letters) || SECRET_VARIABLE.test(key)) && !ABOUT_A_SECRET.test(letters)) ||
    HOLDS_A_KEY.test(text)
  );
}

/** The names of the fields that the type's data marks as secret, at any depth. */
export function secretFields(type: ArmType): Set<string> {
  const [names, seen] = [new Set<string>(), new Set<string>()];
  const visit = (schema: ArmSchema | undefined): void => {
    if (!schema || (schema.$ref && (seen.has(schema.$ref) || !seen.add(schema.$ref)))) return;
    const { properties = {}, items, additionalProperties } = shapeOf(type, schema);
    for (const [name, field] of Object.entries(properties)) if (field.secret) names.add(name);
    [...Object.values(properties), items, additionalProperties].forEach(visit);
  };
  visit(type.body);
  return names;
}

/** Some services show stars in a secret's place. Stars in a script or a comment are text. */
export const isMasked = (value: unknown): boolean =>
  typeof value === 'string' && /^\S*\*{4}\S*$|^.*=\*{4,}(;.*)?$|^\*{3}$|^<?(redacted|masked)>?$/i.test(value);
