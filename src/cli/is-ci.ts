import type { Terminal } from './terminal.js';

/** A build server may give its jobs a terminal, but nobody sits at it. */
export function isCi({ CI }: Terminal['env']): boolean {
  return !['', '0', 'false'].includes(CI ?? '');
}
