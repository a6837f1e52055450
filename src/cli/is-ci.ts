import type { Terminal } from './terminal.js';

/** Whether this is a CI job. Such a job may have a terminal, but nobody is there to answer questions. */
export function isCi({ CI }: Terminal['env']): boolean {
  return !['', '0', 'false'].includes(CI ?? '');
}
