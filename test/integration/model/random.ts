import { createHash } from 'node:crypto';

/** Choices that follow from the seed alone. */
export function seededRandom(seed: string) {
  let draws = 0;
  const below = (limit: number) => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;

  function shuffle<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(below(left.length), 1)[0]!);
  }

  return {
    below,
    shuffle,
    bit: () => below(2) as 0 | 1,
    pick: <T>(items: readonly T[]): T | undefined => (items.length > 0 ? items[below(items.length)] : undefined),
    /** Deals every item once, in a random order, before it deals any again. */
    deck<T>(items: readonly T[]) {
      let left: T[] = [];
      return () => {
        if (left.length === 0) left = shuffle(items);
        return left.pop()!;
      };
    },
  };
}

export type Random = ReturnType<typeof seededRandom>;
