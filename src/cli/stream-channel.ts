import { codeOf } from '../core/diagnostic.js';
import type { Channel } from './terminal.js';

/** The reader closed the pipe, or the terminal hung up. Nobody is left who misses the output. */
const READER_GONE = new Set(['EPIPE', 'EIO', 'ECONNRESET', 'ENOTCONN', 'EOF']);

/** Standard output or standard error. It keeps the stream's own `write`, whatever is put in its place later. */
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

  /** Waits until all is handed to the system. Gives the error if output was lost that someone wanted. */
  async flush(): Promise<Error | undefined> {
    await this.#written;
    return READER_GONE.has(codeOf(this.#failure) ?? '') ? undefined : this.#failure;
  }
}
