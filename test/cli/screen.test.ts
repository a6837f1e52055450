import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import { createElement } from 'react';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SharedScreen } from '../../src/cli/screen.js';
import { Lines } from '../../src/ui/ink/layout.js';
import type { Key, View } from '../../src/ui/live/view.js';

// This file imports Ink before `loadViews` can hide these variables from it.
vi.hoisted(() => Object.assign(process.env, { CI: 'false', CONTINUOUS_INTEGRATION: 'false' }));

const CLEAR_SCROLLBACK = '\u001b[3J';

async function setUp() {
  const seen = { text: '' };
  const out = { isTerminal: true, write: (text: string) => void (seen.text += text) };
  const window = Object.assign(new EventEmitter(), { columns: 80, rows: 24 });
  const keyboard = Object.assign(new PassThrough(), { setRawMode: vi.fn() });
  const [interrupt, hangUp] = [vi.fn(), vi.fn()];
  const screen = new SharedScreen(out, window, () => keyboard, { interrupt, hangUp });
  onTestFinished(() => screen.restore());
  await screen.loadViews();
  const keys: string[] = [];
  const inline = (...lines: string[]): View => ({ draw: () => createElement(Lines, { lines }) });
  const fullScreen = (...lines: string[]): View => ({
    ...inline(...lines),
    press: ({ name, text }: Key) => keys.push(text || name),
  });
  const waitFor = (text: string) => vi.waitFor(() => expect(seen.text).toContain(text), 10_000);
  const shared = screen.share(out);
  return { seen, window, keyboard, keys, interrupt, hangUp, screen, shared, inline, fullScreen, waitFor };
}

test.each([
  ['a paste arrives key by key', 'né\u001b[A\r\n', ['n', 'é', 'up', 'enter', 'enter']],
  ['editing keys work inside a paste', 'a\u007f\u0015\t\u001b[6~', ['a', 'backspace', 'ctrl-u', 'tab', 'pagedown']],
  ['function keys and Alt type nothing', '\u001b[1;5P\u001b[1;2Q\u001bOP\u001bq\u001b[200~y', ['y']],
])('%s, and Ctrl-C interrupts', async (_name, typed, expected) => {
  const { screen, keyboard, keys, interrupt, fullScreen, waitFor } = await setUp();
  screen.show(fullScreen('question'));
  await waitFor('question');
  keyboard.write(`${typed}\u0003`);
  await vi.waitFor(() => expect(interrupt).toHaveBeenCalledOnce());
  expect(keys).toEqual(expected);
  screen.restore();
  expect(keyboard.setRawMode.mock.calls.flat()).toEqual([true, false]);
});

test('keys that are typed before a view is drawn do not reach it, even if it opens above another', async () => {
  const { screen, keyboard, keys, fullScreen, waitFor } = await setUp();
  for (const question of ['first', 'second']) {
    keyboard.write('y\r');
    screen.show(fullScreen(question));
    await waitFor(question);
  }
  keyboard.write('n');
  await vi.waitFor(() => expect(keys).toEqual(['n']));
});

test('output waits while a view fills the window, unless it piles up', async () => {
  const { screen, seen, shared, fullScreen, waitFor } = await setUp();
  const shown = screen.show(fullScreen('view'));
  shared.write('x'.repeat(70_000));
  await waitFor('\u001b[?1049lxxx');
  shared.write('later\n');
  const above = screen.show(fullScreen('next frame'));
  await waitFor('next frame');
  expect(seen.text).not.toContain('later');
  above.close();
  shown.close();
  expect(seen.text.endsWith('\u001b[?1049llater\n')).toBe(true);
});

test('whole lines go above a view that takes no keys, and half a line is not lost', async () => {
  const { screen, seen, shared, keyboard, inline, waitFor } = await setUp();
  screen.show(inline('bar'));
  shared.write('whole\nhalf');
  await waitFor('bar');
  expect(seen.text).toMatch(/whole\n[^]*bar/);
  expect(seen.text).not.toContain('half');
  screen.restore();
  expect(seen.text.endsWith('\r\u001b[Jhalf')).toBe(true);
  expect(keyboard.setRawMode).not.toHaveBeenCalled();
});

test('a window that shrinks shows the last rows of the view, and keeps its scrollback', async () => {
  const { screen, seen, window, fullScreen, waitFor } = await setUp();
  screen.show(fullScreen(...Array.from({ length: 20 }, (_, index) => `row ${index}`)));
  await waitFor('row 19');
  seen.text = '';
  Object.assign(window, { columns: 40, rows: 4 }).emit('resize');
  expect(new Set(seen.text.match(/row \d+/g))).toEqual(new Set(['row 17', 'row 18', 'row 19']));
  expect(seen.text).not.toContain(CLEAR_SCROLLBACK);
});

test('a terminal that closes under a view stops the run', async () => {
  const { screen, keyboard, hangUp, fullScreen } = await setUp();
  screen.show(fullScreen());
  keyboard.end();
  await vi.waitFor(() => expect(hangUp).toHaveBeenCalledOnce());
});
