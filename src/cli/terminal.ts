import type { Views } from '../ui/ink/load-views.js';
import type { View } from '../ui/live/view.js';

export interface Channel {
  readonly isTerminal: boolean;
  /** How wide it is now, if it is a terminal that says so. */
  readonly columns?: number | undefined;
  /** It never throws: a reader that has gone away must not stop an apply. */
  write(text: string): void;
}

export interface Input {
  readonly isTerminal: boolean;
  /** Shows the prompt on standard error and reads the answer. Undefined if input ended or the user interrupted. */
  ask(prompt: string, options?: { readonly hidden?: boolean }): Promise<string | undefined>;
  /** Drops the keys that have been typed and not yet read, so that they cannot answer what has not been shown. */
  discardTyped(): Promise<void>;
  /** Everything up to the end of input. Undefined if the user interrupted. */
  readAll(): Promise<Uint8Array | undefined>;
}

export interface Shown {
  readonly redraw: () => void;
  readonly close: () => void;
}

export interface Screen {
  /** Loads Ink and the views. It must have finished before `show` is called. */
  loadViews(): Promise<Views>;
  /** Draws the view until it is closed. A key or a resize redraws it by itself. */
  show(view: View): Shown;
}

/** All that a command knows of the process it runs in. */
export interface Terminal {
  readonly stdin: Input;
  readonly stdout: Channel;
  readonly stderr: Channel;
  /** Only where all three streams are a terminal that can be drawn on, with someone at it. */
  readonly screen?: Screen | undefined;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Aborted when the command is to stop safely. */
  readonly signal: AbortSignal;
  /** What was thrown outside any call that the command waits for, such as in a plugin's timer. */
  readonly strays: readonly unknown[];
  /** Calls `listener` if the process has to end before the command does. Only what it writes at once gets out. */
  onCutShort(listener: (cause: 'interrupted' | 'abandoned') => void): void;
}
