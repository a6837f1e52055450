import { codeOf } from '../core/diagnostic.js';
import type { Channel } from './terminal.js';

/** These errors mean that the reader closed the pipe or the terminal hung up. They are not reported. */
const READER_GONE = new Set(['EPIPE', 'EIO', 'ECONNRESET', 'ENOTCONN', 'EOF']);

/**
 * Wraps standard output or standard error. It keeps using the stream's original `write`, even if that is replaced
 * later.
 */
export class StreamChannel implements Channel {
  readonly isTerminal: boolean;
  readonly #stream: NodeJS.WriteStream;
  readonly #write: (text: string, done: (failure?: Error | null) => void) => void;
  #written: Promise<void> = Promise.resolve();
  #failure: Error | undefined;

  constructor(stream: NodeJS.WriteStream) {
    this.isTerminal = stream.isTTY ?? false;
    this.#stream = stream;
    this.#write = stream.write.bind(stream);
    stream.on('error', (failure: Error) => (this.#failure ??= failure));
  }

  get columns(): number | undefined {
    return (this.isTerminal && this.#stream.columns) || undefined;
  }

  write(text: string): void {
    if (this.#failure || text === '') return;
    this.#written = new Promise((resolve) => {
      const done = (failure?: Error | null): void => {
        this.#failure ??= failure ?? undefined;
        resolve();
      };
      try {
        this.#write(text, done);
      } catch (thrown) {
        done(thrown as Error);
      }
    });
  }

  /** Waits until all output has been written. Returns the error if a write failed, unless the reader had gone away. */
  async flush(): Promise<Error | undefined> {
    await this.#written;
    return READER_GONE.has(codeOf(this.#failure) ?? '') ? undefined : this.#failure;
  }
}
