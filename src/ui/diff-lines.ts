export interface DiffLine {
  readonly sign: ' ' | '-' | '+';
  readonly text: string;
}

/** Past this many edits the search gives up and shows the texts as replaced, which keeps its cost linear. */
const MOST_EDITS = 200;

/** For each diagonal (position in `before` less position in `after`), how far into `before` a path has come. */
type Frontier = ReadonlyMap<number, number>;

function comesByAdding(frontier: Frontier, diagonal: number): boolean {
  return (frontier.get(diagonal - 1) ?? -1) < (frontier.get(diagonal + 1) ?? -1);
}

function startOn(frontier: Frontier, diagonal: number): number {
  return Math.max((frontier.get(diagonal - 1) ?? -1) + 1, frontier.get(diagonal + 1) ?? 0);
}

/** Myers' search. It gives the frontier that each round began with. */
function search(before: readonly string[], after: readonly string[]): Frontier[] | undefined {
  const rounds: Frontier[] = [];
  let frontier: Frontier = new Map();
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    rounds.push(frontier);
    const next = new Map<number, number>();
    for (let diagonal = -edits; diagonal <= edits; diagonal += 2) {
      let x = startOn(frontier, diagonal);
      while (x < before.length && before[x] === after[x - diagonal]) x++;
      if (x >= before.length && x - diagonal >= after.length) return rounds;
      next.set(diagonal, x);
    }
    frontier = next;
  }
  return undefined;
}

const marked = (sign: DiffLine['sign'], lines: readonly string[]): DiffLine[] => lines.map((text) => ({ sign, text }));

function diffMiddle(before: readonly string[], after: readonly string[]): DiffLine[] {
  const rounds = before.length > 0 && after.length > 0 ? search(before, after) : undefined;
  if (!rounds) return [...marked('-', before), ...marked('+', after)];
  const lines: DiffLine[] = [];
  let x = before.length;
  let y = after.length;
  for (const frontier of rounds.reverse()) {
    const diagonal = x - y;
    for (const start = startOn(frontier, diagonal); x > start; y--) lines.push({ sign: ' ', text: before[--x] ?? '' });
    if (frontier.size === 0) break;
    if (comesByAdding(frontier, diagonal)) lines.push({ sign: '+', text: after[--y] ?? '' });
    else lines.push({ sign: '-', text: before[--x] ?? '' });
  }
  return lines.reverse();
}

/** Every line of both texts, marked as kept, removed or added. */
export function diffLines(before: readonly string[], after: readonly string[]): DiffLine[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    ...marked(' ', before.slice(0, head)),
    ...diffMiddle(before.slice(head, before.length - tail), after.slice(head, after.length - tail)),
    ...marked(' ', before.slice(before.length - tail)),
  ];
}
