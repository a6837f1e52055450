import { Box, useCursor } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import type { Key, Size, View } from '../live/view.js';
import { openInput, useKeys, type Keyboard } from './keyboard.js';
import { mount, type Output } from './mount.js';

const CSI = '\u001b[';
const ERASE_BELOW = `\r${CSI}J`;
const ERASE_WINDOW = `${CSI}H${CSI}J`;
const SHOW_CURSOR = `${CSI}?25h`;
/** Frames are painted with line wrapping off, so that a row that is wider than expected cannot add another. */
const WRAP_OFF = `${CSI}?7l`;
const WRAP_ON = `${CSI}?7h`;
const ENTER_ALTERNATE_SCREEN = `${CSI}?1049h${WRAP_OFF}${CSI}H`;
const LEAVE_ALTERNATE_SCREEN = `${WRAP_ON}${CSI}?1049l`;
// oxlint-disable-next-line no-control-regex
const CURSOR_DOWN = /\u001b\[(\d+)B/g;

/** Shows views in one part of the terminal. */
export interface Renderer {
  draw(view: View): void;
  /** Adds text to the ordinary output, so that it ends up in the scrollback. */
  print(text: string): void;
  /** Draws the view from scratch, because a resize may have moved or wrapped the previous frame. */
  resize(view: View): void;
  /** Removes the frame and restores the terminal. */
  close(): void;
}

export interface KeyboardEvents {
  readonly onKey: (key: Key) => void;
  readonly onHangUp: () => void;
}

function sizeWithout(reservedRows: number, { columns, rows }: Size): Size {
  return { columns, rows: Math.max(1, rows - reservedRows) };
}

interface FullScreenProps {
  readonly rows: number;
  readonly onKey: (key: Key) => void;
  readonly children: ReactNode;
}

/** If the content is too tall, its top is cut off, because the last rows hold the question. */
function FullScreen({ rows, onKey, children }: FullScreenProps): ReactElement {
  useKeys(onKey);
  return (
    <Box flexDirection="column" justifyContent="flex-end" height={rows} overflowY="hidden">
      <Box flexDirection="column" flexGrow={1} flexShrink={0}>
        {children}
      </Box>
    </Box>
  );
}

/** Fills the alternate screen, and reads keys from now until it is closed. */
export function fullScreenRenderer(output: Output, keyboard: Keyboard, { onKey, onHangUp }: KeyboardEvents): Renderer {
  const input = openInput(keyboard, onHangUp);
  output.write(ENTER_ALTERNATE_SCREEN);
  const ink = mount(output, input.stdin);

  function draw(view?: View): void {
    // Ink leaves the cursor on the row below the frame.
    const size = sizeWithout(1, output.size());
    ink.paint(
      <FullScreen rows={size.rows} onKey={onKey}>
        {view?.draw(size)}
      </FullScreen>,
    );
  }

  draw();
  return {
    draw,
    print: (text) => ink.print(LEAVE_ALTERNATE_SCREEN + text + ENTER_ALTERNATE_SCREEN),
    resize(view) {
      draw(view);
      ink.print(ERASE_WINDOW);
    },
    close() {
      ink.unmount();
      input.close();
      output.write(SHOW_CURSOR + LEAVE_ALTERNATE_SCREEN);
    },
  };
}

/** The cursor waits on an empty row above the content. There, neither a resize nor an echoed key displaces it. */
function Inline({ children }: { readonly children: ReactNode }): ReactElement {
  useCursor().setCursorPosition({ x: 0, y: 0 });
  return (
    <Box flexDirection="column" paddingTop={1}>
      {children}
    </Box>
  );
}

/**
 * Ink erases a frame by moving down to its end and then erasing upwards. In a window that has just shrunk, the move
 * stops short at the bottom, and Ink would erase the output above the frame. Line feeds scroll instead of stopping.
 */
function withLineFeeds(text: string): string {
  return text.replace(CURSOR_DOWN, (_sequence, rows: string) => '\n'.repeat(Number(rows)));
}

/** Draws below the ordinary output. It leaves the keyboard alone, so Ctrl-C still sends its signal. */
export function inlineRenderer({ size, write }: Output): Renderer {
  const output: Output = { size, write: (text) => write(withLineFeeds(text)) };
  let ink = mount(output);

  function draw(view: View): void {
    // There is one empty row above the view, and one below it.
    const frame = <Inline>{view.draw(sizeWithout(2, size()))}</Inline>;
    write(WRAP_OFF);
    ink.paint(frame);
    write(WRAP_ON);
  }

  function close(): void {
    ink.unmount();
    write(SHOW_CURSOR + ERASE_BELOW);
  }

  return {
    draw,
    print(text) {
      ink.print(text + WRAP_OFF);
      write(WRAP_ON);
    },
    resize(view) {
      close();
      ink = mount(output);
      draw(view);
    },
    close,
  };
}
