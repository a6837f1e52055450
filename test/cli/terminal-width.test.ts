import { expect, test } from 'vitest';
import { explain } from '../../src/index.js';
import { tempFolder } from '../support/folder.js';
import { report } from '../ui/reports.js';
import { runLine } from './harness.js';

const LONG = 'This sentence is longer than the window of a terminal that nobody has made wider, and then some.';
const terminal = { tty: true, columns: 80, env: { NO_COLOR: '1' } };
const widest = (text: string) => Math.max(...text.split('\n').map(({ length }) => length));

test.each(['a short one', 'x'.repeat(60), LONG])('a diagnostic fits, with its code whole: %s', async (message) => {
  const hint = `${LONG} Run: drystone explain aws:dynamodb:Table`;
  const diagnostics = [{ severity: 'warning', code: 'unknown-property', message, hint }] as const;
  const stack = () => ({ preview: async () => report([], { diagnostics }) });
  const { stderr } = await runLine('preview', { ...terminal, stack });
  expect(widest(stderr)).toBe(80);
  expect(stderr).toMatch(/ \[unknown-property\]\n[^]*drystone explain aws:dynamodb:Table\n/);
  expect((await runLine('preview', { stack })).stderr).toContain(`  ${hint}\n`);
});

test.each(['', 'aws:s3:Bucket', 'yaml-syntax'])('explain %s fits, and loses no word', async (topic) => {
  const explanation = await explain(topic, { dir: tempFolder() });
  const api = { explain: async () => explanation };
  const [fitted, piped] = await Promise.all([runLine('explain', { ...terminal, api }), runLine('explain', { api })]);
  const examples = /^(?:resources|lookups):\n(?: .*\n)+/gm;
  const about = fitted.stdout.replace(examples, '');
  expect([widest(about) <= 80, widest(piped.stdout) > 80]).toEqual([true, true]);
  expect(fitted.stdout.split(/\s+/)).toEqual(piped.stdout.split(/\s+/));
  expect(fitted.stdout.match(examples)).toEqual(piped.stdout.match(examples));
});

test('a value is not fitted', async () => {
  const { stdout } = await runLine('eval a', { ...terminal, stack: () => ({ evaluate: async () => LONG }) });
  expect(stdout).toBe(`${LONG}\n`);
});
