import type { Report } from '../report/report.js';
import type { Runner } from '../runner/runner.js';

/** Each one is a process, so a stack that previews again and again must not keep them all. */
const MAX_RUNNERS = 4;

const whenCollected = new FinalizationRegistry<Runner>((runner) => void runner.close());

/** The runners that hold one stack's previews. A plan refers to the loaded plugins, so only its runner can apply it. */
export class PreviewRunners {
  /** Those that are not applying their plan, the oldest first. */
  readonly #idle = new Set<Runner>();

  /** Keeps the runner until the preview is taken, garbage collected, or pushed out by newer ones. */
  async add(preview: Report, runner: Runner): Promise<void> {
    if (!runner.isUsable) return runner.close();
    whenCollected.register(preview, runner);
    this.#idle.add(runner);
    const [oldest] = this.#idle;
    if (oldest && this.#idle.size > MAX_RUNNERS && this.take(oldest)) await oldest.close();
  }

  /** False if the runner has ended or is in use. Otherwise the caller has to close it, or add it again. */
  take(runner: Runner): boolean {
    return this.#idle.delete(runner) && runner.isUsable;
  }

  async close(): Promise<void> {
    const runners = [...this.#idle];
    this.#idle.clear();
    await Promise.all(runners.map((runner) => runner.close()));
  }
}
