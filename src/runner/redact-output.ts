import { stripVTControlCharacters } from 'node:util';
import { Redactor } from '../core/redaction.js';

/**
 * Passes all that is written to this process's two output streams, as by `console`, to `print` instead, with secrets
 * hidden. It only knows the secrets that are read after it is called.
 */
export function redactOutput(print: (text: string) => void): void {
  const redactor = Redactor.ofProcess();
  const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString();
    print(redactor.redact(stripVTControlCharacters(text)));
    const done = rest.find((argument) => typeof argument === 'function');
    if (done) process.nextTick(done);
    return true;
  };
  process.stdout.write = write;
  process.stderr.write = write;
}
