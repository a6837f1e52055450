/** Ends a step that was getting ready when the run stopped. It counts as never started. */
export class NotStarted extends Error {}

/** One step's right to call a provider. The step keeps it to its end, so that its failure can stop the next one. */
export interface Turn {
  /** False if the run has stopped, even for a step that holds its turn, or if `patience` milliseconds have passed. */
  take(patience?: number): Promise<boolean>;
  end(): void;
}

/** Calls that started together end together, several times as densely as on average. */
const BURST = 4;

const smooth = (average: number | undefined, latest: number): number =>
  average === undefined ? latest : average + (latest - average) / 8;

/**
 * Lets `parallel` steps call providers at once. Where calls are nearly as quick as journal writes, a few more steps may
 * write their intents meanwhile, or the places would stand empty for much of the time.
 */
export class Turns {
  readonly #parallel: number;
  readonly #waiters = new Set<(granted: boolean) => void>();
  #taken = 0;
  #stopped = false;
  #writeTime: number | undefined;
  #callTime: number | undefined;

  constructor(parallel: number) {
    this.#parallel = parallel;
  }

  get taken(): number {
    return this.#taken;
  }

  /** How many steps may be under way: those that call, and enough to follow the ones that end while an intent is written. */
  get steps(): number {
    const share = this.#writeTime && this.#callTime ? (BURST * this.#writeTime) / this.#callTime : 0;
    return this.#parallel + Math.floor(this.#parallel * Math.min(share, 1 / 2));
  }

  noteWrite(milliseconds: number): void {
    this.#writeTime = smooth(this.#writeTime, milliseconds);
  }

  noteCall(milliseconds: number): void {
    this.#callTime = smooth(this.#callTime, milliseconds);
  }

  /** No turn is given any more. */
  stop(): void {
    this.#stopped = true;
    for (const settle of this.#waiters) settle(false);
  }

  turn(): Turn {
    let held = false;
    return {
      take: async (patience) => (held ||= await this.#take(patience)) && !this.#stopped,
      end: () => {
        if (!held) return;
        const [next] = this.#waiters;
        if (next) next(true);
        else this.#taken--;
      },
    };
  }

  #take(patience: number | undefined): Promise<boolean> | boolean {
    if (this.#stopped) return false;
    if (this.#taken < this.#parallel) {
      this.#taken++;
      return true;
    }
    return new Promise((resolve) => {
      const settle = (granted: boolean): void => {
        this.#waiters.delete(settle);
        clearTimeout(timer);
        resolve(granted);
      };
      const timer = patience === undefined ? undefined : setTimeout(settle, patience, false);
      this.#waiters.add(settle);
    });
  }
}

export async function awaitTurn(turn: Turn): Promise<void> {
  if (!(await turn.take())) throw new NotStarted();
}
