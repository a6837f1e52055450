import { loadViews, type Views } from '../ui/ink/load-views.js';
import type { Keyboard, Renderer } from '../ui/ink/views.js';
import type { Key, View } from '../ui/live/view.js';
import type { Channel, Screen, Shown } from './terminal.js';

/** Output is buffered while a view fills the window. Beyond this many characters it is written to the scrollback. */
const MAX_BUFFERED = 65_536;
/** Redraws are collected for this long, so that drawing does not slow down thousands of quick steps. */
const FRAME_MS = 15;

/** While keys are read, Ctrl-C sends no signal and a hang-up is signalled too late. These are called instead. */
interface SignalHandlers {
  readonly interrupt: () => void;
  readonly hangUp: () => void;
}

interface Window {
  readonly columns?: number;
  readonly rows?: number;
  on(event: 'resize', listener: () => void): unknown;
}

/** Shares the terminal between ordinary output and a stack of views. Only the top view is visible. */
export class SharedScreen implements Screen {
  readonly #out: Channel;
  readonly #window: Window;
  readonly #keyboard: () => Keyboard;
  readonly #handlers: SignalHandlers;
  #ink: Views | undefined;
  #renderer: Renderer | undefined;
  #views: readonly View[] = [];
  /** A view that has not been drawn yet. It gets no keys, because they were typed before the user could see it. */
  #unseen: View | undefined;
  #buffered = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(out: Channel, window: Window, keyboard: () => Keyboard, handlers: SignalHandlers) {
    this.#out = out;
    this.#window = window;
    this.#keyboard = keyboard;
    this.#handlers = handlers;
    window.on('resize', () => {
      const view = this.#views.at(-1);
      if (view) this.#renderer?.resize(view);
    });
  }

  /** Wraps a channel to the same terminal, so that its output never lands inside a view. */
  share(channel: Channel): Channel {
    return {
      isTerminal: true,
      get columns() {
        return channel.columns;
      },
      write: (text) => {
        if (!this.#renderer) return channel.write(text);
        this.#buffered += text;
        this.#redraw();
      },
    };
  }

  async loadViews(): Promise<Views> {
    this.#ink = await loadViews();
    return this.#ink;
  }

  show(view: View): Shown {
    this.#unseen = view;
    this.#setViews([...this.#views, view]);
    return {
      redraw: () => this.#redraw(),
      close: () => this.#setViews(this.#views.filter((other) => other !== view)),
    };
  }

  /** Closes all views and restores the terminal. It is synchronous, so it can run while the process exits. */
  restore(): void {
    this.#setViews([]);
  }

  #setViews(views: readonly View[]): void {
    const staysFullScreen = this.#views.at(-1)?.press && views.at(-1)?.press;
    this.#views = views;
    if (!staysFullScreen) {
      this.#renderer?.close();
      this.#renderer = undefined;
      this.#out.write(this.#takeBuffered(this.#buffered.length));
      const view = views.at(-1);
      if (view) this.#renderer = this.#rendererFor(view);
    }
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#redraw();
  }

  #rendererFor(view: View): Renderer {
    if (!this.#ink) throw new Error('A view was shown before loadViews() had finished.');
    const output = {
      size: () => ({ columns: this.#window.columns || 80, rows: this.#window.rows || 24 }),
      write: (text: string) => this.#out.write(text),
    };
    if (!view.press) return this.#ink.inlineRenderer(output);
    return this.#ink.fullScreenRenderer(output, this.#keyboard(), {
      onKey: (key) => this.#press(key),
      onHangUp: this.#handlers.hangUp,
    });
  }

  #press(key: Key): void {
    const view = this.#views.at(-1);
    if (key.name === 'ctrl-c') this.#handlers.interrupt();
    else if (view !== this.#unseen) view?.press?.(key);
    this.#redraw();
  }

  #redraw(): void {
    if (this.#timer || !this.#renderer) return;
    // Node reads input between a timer and an immediate, so keys that are waiting arrive before the frame is drawn.
    const timer = setTimeout(() => setImmediate(() => this.#timer === timer && this.#draw()), FRAME_MS);
    this.#timer = timer;
  }

  #draw(): void {
    this.#timer = undefined;
    const view = this.#views.at(-1);
    if (!view) return;
    if (!view.press || this.#buffered.length > MAX_BUFFERED) {
      // An unfinished line would be erased together with a frame that is drawn below it, so it waits.
      const text = this.#takeBuffered(view.press ? this.#buffered.length : this.#buffered.lastIndexOf('\n') + 1);
      if (text) this.#renderer?.print(text);
    }
    this.#renderer?.draw(view);
    this.#unseen = undefined;
  }

  #takeBuffered(length: number): string {
    const text = this.#buffered.slice(0, length);
    this.#buffered = this.#buffered.slice(length);
    return text;
  }
}
