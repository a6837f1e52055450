import { cycleGroups } from '../../core/reachability.js';

export type Edge = readonly [step: string, after: string];

/** Which step waits for which. */
export class StepGraph {
  readonly #after = new Map<string, string[]>();

  has(step: string): boolean {
    return this.#after.has(step);
  }

  steps(): Iterable<string> {
    return this.#after.keys();
  }

  after(step: string): readonly string[] {
    return this.#after.get(step) ?? [];
  }

  add(step: string): void {
    if (!this.#after.has(step)) this.#after.set(step, []);
  }

  /** The caller knows that this makes no cycle. */
  require(step: string, after: string): void {
    this.#after.get(step)?.push(after);
  }

  /** Adds the edges that would lie on no cycle, and gives back the others. */
  prefer(edges: readonly Edge[]): Edge[] {
    if (edges.length === 0) return [];
    for (const [step, after] of edges) this.require(step, after);
    const groups = cycleGroups(this.steps(), (step) => this.after(step));
    for (const [step] of edges) this.#after.get(step)?.pop();

    const dropped: Edge[] = [];
    for (const edge of edges) {
      if (groups.get(edge[0]) === groups.get(edge[1])) dropped.push(edge);
      else this.require(...edge);
    }
    return dropped;
  }
}
