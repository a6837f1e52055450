export interface Choices<Ours extends string, Theirs extends string> {
  /** For a declaration's `allowed`. */
  readonly allowed: readonly Ours[];
  toAws(choice: Ours): Theirs;
  fromAws(word: string | undefined): Ours | undefined;
}

/** Pairs the words that users write with those of the AWS API. */
export function choices<const T extends Readonly<Record<string, string>>>(
  pairs: T,
): Choices<keyof T & string, T[keyof T & string]> {
  const allowed = Object.keys(pairs) as (keyof T & string)[];
  return {
    allowed,
    toAws: (choice) => pairs[choice],
    fromAws: (word) => allowed.find((choice) => pairs[choice] === word),
  };
}
