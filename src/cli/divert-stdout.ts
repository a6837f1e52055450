import { stripVTControlCharacters } from 'node:util';
import { Redactor } from '../core/redaction.js';
import { escapeBlock } from '../ui/escape.js';
import type { Channel } from './terminal.js';

/**
 * Sends what libraries print, and the output of a runner, to standard error, where it cannot corrupt JSON. Secrets
 * are hidden and control characters are escaped.
 */
export function divertStdout(stderr: Channel): void {
  const redactor = Redactor.ofProcess();
  const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString();
    stderr.write(escapeBlock(redactor.redact(stripVTControlCharacters(text)).replaceAll('\r\n', '\n')));
    const done = rest.find((argument) => typeof argument === 'function');
    if (done) process.nextTick(done);
    return true;
  };
  process.stdout.write = write;
  process.stderr.write = write;
}
