import type { Host } from '../index.js';
import { escapeLine } from '../ui/escape.js';
import type { Terminal } from './terminal.js';

const WIDTH = 20;

/** Shows a download's progress as a bar on a terminal. Elsewhere, it passes on one notice for each quarter. */
export function withDownloadBar(host: Host, { stderr, screen }: Terminal): Host {
  let drawn = false;
  let lastQuarter: number | undefined;
  return {
    ...host,
    tell(event) {
      if (event.type !== 'notice' || event.fraction === undefined) {
        if (drawn) stderr.write('\u001b[K');
        [drawn, lastQuarter] = [false, undefined];
        return host.tell?.(event);
      }
      if (screen) {
        // The cursor returns to the start of the line, so that the next output replaces an unfinished bar.
        drawn = true;
        const bar = '#'.repeat(Math.round(event.fraction * WIDTH)).padEnd(WIDTH, '.');
        const line = `[${bar}] ${escapeLine(event.message)}`.slice(0, 79);
        return stderr.write(`\r\u001b[K${line}${event.fraction === 1 ? '\n' : '\r'}`);
      }
      const quarter = Math.floor(event.fraction * 4);
      if (quarter !== lastQuarter) host.tell?.(event);
      lastQuarter = quarter;
    },
  };
}
