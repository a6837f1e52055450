// Most commands read nothing, so the modules for it load on first need.
import { createRequire } from 'node:module';
import { addAbortSignal } from 'node:stream';
import type { Channel, Input } from './terminal.js';

const load = <T>(name: string): T => createRequire(import.meta.url)(name) as T;

export const inputIsTerminal = (): boolean => load<typeof import('node:tty')>('node:tty').isatty(0);

/** `interrupt` stands in for the signal that Ctrl-C does not send while a hidden prompt has the terminal in raw mode. */
export function standardInput(prompts: Channel, signal: AbortSignal, interrupt: () => void): Input {
  return {
    get isTerminal() {
      return inputIsTerminal();
    },

    ask(prompt, { hidden = false } = {}) {
      if (signal.aborted) return Promise.resolve(undefined);
      const { createInterface } = load<typeof import('node:readline')>('node:readline');
      // With `terminal` and no output, readline turns the echo off and shows nothing. That comes before the prompt.
      const reader = createInterface({ input: process.stdin, terminal: hidden, historySize: 0, signal });
      prompts.write(prompt);
      const lines: string[] = [];
      reader.on('SIGINT', interrupt);
      reader.on('error', () => reader.close());
      reader.on('line', (line) => {
        // The further lines of a pasted key arrive in the same turn. They belong to the answer, not to the shell.
        if (lines.push(line) === 1) setImmediate(() => reader.close());
      });
      return new Promise((resolve) => {
        reader.once('close', () => {
          const answered = lines.length > 0 && !signal.aborted;
          if (!signal.aborted && (hidden || !answered)) prompts.write('\n');
          resolve(answered ? [...lines, ...(reader.line ? [reader.line] : [])].join('\n') : undefined);
        });
      });
    },

    async readAll() {
      const { buffer } = load<typeof import('node:stream/consumers')>('node:stream/consumers');
      try {
        return await buffer(addAbortSignal(signal, process.stdin));
      } catch (thrown) {
        if (signal.aborted) return undefined;
        throw thrown;
      }
    },
  };
}
