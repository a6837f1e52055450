/** Characters that can move the cursor, start an escape sequence, reorder text or be invisible. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\ufeff]/gu;
const SHORT_FORMS: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function escapeCharacter(character: string): string {
  return SHORT_FORMS[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Makes untrusted text safe to show on one line, with the same escapes as JSON. */
export function escapeLine(text: string): string {
  return text.replace(UNSAFE, escapeCharacter);
}

/** Like `escapeLine`, but line breaks and tabs stay. */
export function escapeBlock(text: string): string {
  return text.replace(UNSAFE, (found) => (found === '\n' || found === '\t' ? found : escapeCharacter(found)));
}

/** Returns JSON that is safe on a terminal. `JSON.stringify` alone leaves C1 and bidi control characters unescaped. */
export function safeJson(value: unknown, indent = 0): string {
  return escapeBlock(JSON.stringify(value, undefined, indent));
}
