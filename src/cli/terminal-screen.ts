import type { Key, Size, View } from '../ui/live/view.js';
import { readKeys, type Keyboard } from './read-keys.js';
import type { Channel, Screen, Shown } from './terminal.js';

const CSI = '\u001b[';
const ENTER_WINDOW = `${CSI}?1049h${CSI}?25l`;
const LEAVE_WINDOW = `${CSI}?25h${CSI}?1049l`;
const ERASE_BELOW = `\r${CSI}J`;
/** Output is held while a view fills the window. Past this many characters it is let through to the scrollback. */
const MOST_HELD = 65_536;
/** Milliseconds between frames, so that thousands of quick steps are not slowed down by drawing. */
const REST = 20;

/** These stand in for the signals, which do not come, or come too late, while keys are read. */
interface Stops {
  readonly interrupt: () => void;
  readonly hangUp: () => void;
}

interface Window {
  readonly columns?: number;
  readonly rows?: number;
  on(event: 'resize', listener: () => void): unknown;
}

/** Paints views, and keeps ordinary output from colliding with them. The view that was shown last is the one seen. */
export class TerminalScreen implements Screen {
  readonly #out: Channel;
  readonly #window: Window;
  readonly #keyboard: () => Keyboard;
  readonly #stops: Stops;
  #views: readonly View[] = [];
  #held = '';
  #stopKeys: (() => void) | undefined;
  #paintedBelow = false;
  #due = false;
  #paintedAt = -Infinity;

  constructor(out: Channel, window: Window, keyboard: () => Keyboard, stops: Stops) {
    this.#out = out;
    this.#window = window;
    this.#keyboard = keyboard;
    this.#stops = stops;
    window.on('resize', () => this.#redraw());
  }

  /** A channel to the same terminal that takes turns with the views. */
  share(channel: Channel): Channel {
    return {
      isTerminal: true,
      get columns() {
        return channel.columns;
      },
      write: (text) => {
        if (this.#views.length === 0) return channel.write(text);
        this.#held += text;
        this.#redraw();
      },
    };
  }

  show(view: View): Shown {
    this.#change([...this.#views, view]);
    return {
      redraw: () => this.#redraw(),
      close: () => this.#change(this.#views.filter((other) => other !== view)),
    };
  }

  /** Leaves the terminal as it was found, at once. */
  restore(): void {
    this.#change([]);
  }

  #change(views: readonly View[]): void {
    this.#views = views;
    const fillsWindow = views.at(-1)?.press !== undefined;
    if (!fillsWindow && this.#stopKeys) {
      this.#stopKeys();
      this.#stopKeys = undefined;
      this.#out.write(LEAVE_WINDOW);
    }
    if (!this.#stopKeys) this.#out.write(this.#release(this.#held.length));
    if (fillsWindow && !this.#stopKeys) {
      this.#stopKeys = readKeys(this.#keyboard(), (key) => this.#press(key), this.#stops.hangUp);
      this.#out.write(ENTER_WINDOW);
    }
    this.#redraw();
  }

  #press(key: Key): void {
    if (key.name === 'ctrl-c') this.#stops.interrupt();
    else this.#views.at(-1)?.press?.(key);
    this.#redraw();
  }

  #redraw(): void {
    if (this.#due || this.#views.length === 0) return;
    this.#due = true;
    const wait = this.#paintedAt + REST - performance.now();
    if (wait > 0) setTimeout(() => this.#paint(), wait);
    else setImmediate(() => this.#paint());
  }

  /** What erases a view below the output, and puts the first `length` held characters in its place. */
  #release(length: number): string {
    const text = (this.#paintedBelow ? ERASE_BELOW : '') + this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    this.#paintedBelow = false;
    return text;
  }

  #paint(): void {
    this.#due = false;
    const view = this.#views.at(-1);
    if (!view) return;
    const size: Size = { columns: this.#window.columns || 80, rows: this.#window.rows || 24 };
    const rows = view.press ? size.rows : Math.max(1, size.rows - 2);
    // In a window that is too small, the last rows matter most: they hold the question.
    const lines = view
      .draw({ ...size, rows })
      .split('\n')
      .slice(-rows);
    this.#paintedAt = performance.now();
    // With wrapping off, a character that is wider than we think cannot push the rows apart.
    const body = `${CSI}?7l${lines.map((line) => `${CSI}2K${line}`).join('\r\n')}${CSI}?7h`;
    if (view.press) {
      if (this.#held.length > MOST_HELD)
        this.#out.write(LEAVE_WINDOW + this.#release(this.#held.length) + ENTER_WINDOW);
      this.#out.write(`${CSI}H${body}${lines.length < rows ? `\n${ERASE_BELOW}` : ''}`);
      return;
    }
    // The cursor rests on an empty row above the view, so that neither a resize nor an echoed key loses the place.
    const output = this.#release(this.#held.lastIndexOf('\n') + 1);
    this.#out.write(`${output}\r\n${body}${CSI}${lines.length}A\r`);
    this.#paintedBelow = true;
  }
}
