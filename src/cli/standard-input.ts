// Most commands read nothing, so the modules for it load on first need.
import { createRequire } from 'node:module';
import { addAbortSignal } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel, Input } from './terminal.js';

const load = <T>(name: string): T => createRequire(import.meta.url)(name) as T;

export const inputIsTerminal = (): boolean => load<typeof import('node:tty')>('node:tty').isatty(0);

const CTRL_C = 3;
const QUIET_MS = 20;

async function discardTyped(interrupt: () => void): Promise<void> {
  const { stdin } = process;
  // In raw mode a view is reading every key as it comes, so none is waiting.
  if (!inputIsTerminal() || stdin.isRaw) return;
  let heard = true;
  const drop = (chunk: Buffer): void => {
    heard = true;
    if (chunk.includes(CTRL_C)) interrupt();
  };
  // Only raw mode gives up a line that has not been ended.
  stdin.setRawMode(true).on('data', drop).resume();
  while (heard) {
    heard = false;
    await sleep(QUIET_MS);
    // On a busy computer the timer may fire before the keys have been looked for.
    await new Promise(setImmediate);
  }
  stdin.off('data', drop).pause().setRawMode(false);
}

/** `interrupt` stands in for the signal that Ctrl-C does not send while a hidden prompt has the terminal in raw mode. */
export function standardInput(prompts: Channel, signal: AbortSignal, interrupt: () => void): Input {
  return {
    get isTerminal() {
      return inputIsTerminal();
    },

    discardTyped: () => discardTyped(interrupt),

    async ask(prompt, { hidden = false } = {}) {
      await discardTyped(interrupt);
      if (signal.aborted) return undefined;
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
