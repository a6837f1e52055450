import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { TerminalScreen } from '../../src/cli/terminal-screen.js';
import type { Key } from '../../src/ui/live/view.js';

function setUp() {
  const seen = { text: '' };
  const out = { isTerminal: true, write: (text: string) => void (seen.text += text) };
  const keyboard = Object.assign(new PassThrough(), { setRawMode: vi.fn() });
  const [interrupt, hangUp] = [vi.fn(), vi.fn()];
  const screen = new TerminalScreen(out, new EventEmitter(), () => keyboard, { interrupt, hangUp });
  return { seen, keyboard, interrupt, hangUp, screen, shared: screen.share(out) };
}

test('a paste arrives key by key, and Ctrl-C interrupts', async () => {
  const { screen, keyboard, interrupt } = setUp();
  const keys: Key[] = [];
  screen.show({ draw: () => '', press: (key) => keys.push(key) });
  keyboard.write('né\u001b[A\r\n\u0003');
  await vi.waitFor(() => expect(interrupt).toHaveBeenCalledOnce());
  expect(keys.map(({ name, text }) => text || name)).toEqual(['n', 'é', 'up', 'enter', 'enter']);
  screen.restore();
  expect(keyboard.setRawMode.mock.calls.flat()).toEqual([true, false]);
});

test('output waits while a view fills the window, unless it piles up', async () => {
  const { screen, seen, shared } = setUp();
  const shown = screen.show({ draw: () => 'view', press() {} });
  shared.write('x'.repeat(70_000));
  await turn();
  expect(seen.text).toContain('\u001b[?1049lxxx');
  shared.write('later\n');
  await turn();
  expect(seen.text).not.toContain('later');
  shown.close();
  expect(seen.text.endsWith('\u001b[?1049llater\n')).toBe(true);
});

test('whole lines go above a view that takes no keys, and half a line is not lost', async () => {
  const { screen, seen, shared, keyboard } = setUp();
  screen.show({ draw: () => 'bar' });
  shared.write('whole\nhalf');
  await turn();
  expect(seen.text).toMatch(/^whole\n[^h]*bar/);
  screen.restore();
  expect(seen.text.endsWith('\r\u001b[Jhalf')).toBe(true);
  expect(keyboard.setRawMode).not.toHaveBeenCalled();
});

test('a terminal that closes under a view stops the run', async () => {
  const { screen, keyboard, hangUp } = setUp();
  screen.show({ draw: () => '', press() {} });
  keyboard.end();
  await vi.waitFor(() => expect(hangUp).toHaveBeenCalledOnce());
});
