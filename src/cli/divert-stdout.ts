import { redactOutput } from '../runner/redact-output.js';
import { escapeBlock } from '../ui/escape.js';
import type { Channel } from './terminal.js';

/**
 * Sends what libraries print, and the output of a runner, to standard error, where it cannot corrupt JSON. Secrets
 * are hidden and control characters are escaped.
 */
export function divertStdout(stderr: Channel): void {
  redactOutput((text) => stderr.write(escapeBlock(text.replaceAll('\r\n', '\n'))));
}
