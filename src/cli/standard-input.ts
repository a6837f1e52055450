// Most commands read no input, so these modules are loaded on demand.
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
  // If raw mode is already on, a view is reading each key as it arrives, so none are waiting.
  if (!inputIsTerminal() || stdin.isRaw) return;
  let received = true;
  const drop = (chunk: Buffer): void => {
    received = true;
    if (chunk.includes(CTRL_C)) interrupt();
  };
  // A line without its Enter can only be read in raw mode.
  stdin.setRawMode(true).on('data', drop).resume();
  while (received) {
    received = false;
    await sleep(QUIET_MS);
    // On a busy computer, the timer may fire before Node has checked for input.
    await new Promise(setImmediate);
  }
  stdin.off('data', drop).pause().setRawMode(false);
}

/** `interrupt` is called for Ctrl-C while the terminal is in raw mode, where that key sends no signal. */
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
      // With `terminal` set and no output stream, readline hides what is typed. It must start before the prompt is
      // shown.
      const reader = createInterface({ input: process.stdin, terminal: hidden, historySize: 0, signal });
      prompts.write(prompt);
      const lines: string[] = [];
      reader.on('SIGINT', interrupt);
      reader.on('error', () => reader.close());
      reader.on('line', (line) => {
        // The other lines of a pasted key arrive in the same turn of the event loop. They are part of the answer, and
        // must not reach the shell.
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
