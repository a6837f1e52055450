import { EventEmitter } from 'node:events';
import { render, useStdout } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import type { Size } from '../live/view.js';

export interface Output {
  readonly size: () => Size;
  readonly write: (text: string) => void;
}

export interface Mount {
  /** Replaces the frame at once. */
  paint(frame: ReactNode): void;
  /** Erases the frame, writes the text, and paints the frame again after it. */
  print(text: string): void;
  /** Stops Ink without writing anything. The caller erases the frame. */
  unmount(): void;
}

/** Starts Ink on a terminal. The caller must keep each frame at least one row shorter than the window. */
export function mount(output: Output, stdin?: NodeJS.ReadStream): Mount {
  let mounted = true;
  let print = output.write;

  // Ink clears the scrollback if its previous frame is as tall as the window, which happens whenever the window
  // shrinks enough. This stream has no `rows` and no resize events, so Ink never does that.
  const stdout = Object.assign(new EventEmitter(), {
    isTTY: true,
    columns: output.size().columns,
    write(text: string) {
      if (mounted) output.write(text);
    },
  });

  function Root({ children }: { readonly children: ReactNode }): ReactElement {
    print = useStdout().write;
    return <>{children}</>;
  }

  const ink = render(<Root>{null}</Root>, {
    stdout: stdout as unknown as NodeJS.WriteStream,
    ...(stdin && { stdin }),
    exitOnCtrlC: false,
    patchConsole: false,
    isScreenReaderEnabled: false,
    // The caller limits the frame rate. A frame that Ink delayed could be painted after a resize.
    maxFps: 0,
  });

  return {
    paint(frame) {
      stdout.columns = output.size().columns;
      ink.rerender(<Root>{frame}</Root>);
    },
    print: (text) => print(text),
    unmount() {
      mounted = false;
      ink.unmount();
    },
  };
}
