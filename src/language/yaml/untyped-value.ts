const WORDS = new Map<string, null | boolean>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);

/** What unquoted text is where no type is declared. It is a number only if no digit would be lost: not `1.10`. */
export function untypedValue(text: string): null | boolean | number | string {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  const number = Number(text);
  return Number.isFinite(number) && String(number) === text ? number : text;
}
