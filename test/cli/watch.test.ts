import { expect, test, vi } from 'vitest';
import type { WatchOptions } from '../../src/index.js';
import { DrystoneError } from '../../src/report/report.js';
import { change, report } from '../ui/reports.js';
import { runLine } from './harness.js';

const base = { stack: 'prod', cause: 'save', files: ['drystone.yaml'], milliseconds: 5, diagnostics: [] } as const;
const diagnostics = [{ severity: 'error', code: 'unknown-name', message: 'no such name' }] as const;

function scripted() {
  const plan = report([change('create', 'orders')]);
  const watchStack = vi.fn(async ({ onUpdate }: WatchOptions) => {
    onUpdate({
      ...base,
      type: 'plan',
      report: plan,
      delta: { appeared: plan.changes, went: [], differ: [], outputs: [] },
    });
    onUpdate({ ...base, type: 'mistake', sandbox: false, diagnostics, lastGood: plan });
    return { closed: Promise.resolve() };
  });
  return { watchStack };
}

test('without a terminal it prints each plan and each mistake', async () => {
  const { stdout, stderr, status } = await runLine('watch', { api: scripted() });
  expect(stdout).toMatch(/--- Saved drystone.yaml\n +new +\+ create orders[^]*1 to create[^]*REAL stack/);
  expect([status, stderr.includes('no such name')]).toEqual([0, true]);
});

test('--json prints one line for each preview, and nothing else', async () => {
  const { stdout } = await runLine('watch --json', { api: scripted() });
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { stack: 'prod', status: 'planned', summary: { create: 1 }, watch: { cause: 'save' } },
    { stack: 'prod', status: 'refused', diagnostics },
  ]);
});

test('--json keeps to one line when it cannot start', async () => {
  const watchStack = () => Promise.reject(new DrystoneError(diagnostics));
  const { stdout, status } = await runLine('watch --json', { api: { watchStack } });
  expect([status, stdout]).toEqual([1, `${JSON.stringify({ diagnostics })}\n`]);
});

test('--yes approves no delete: someone is asked, or nobody', async () => {
  const hostOf = async (tty: boolean) => {
    const api = scripted();
    await runLine('watch --apply --yes', { api, tty, input: 'n' });
    return api.watchStack.mock.calls[0]?.[0].host;
  };
  expect(await hostOf(false)).not.toHaveProperty('ask');
  expect(await (await hostOf(true))?.ask?.({ type: 'approve', plan: report([change('delete', 'orders')]) })).toBe(
    false,
  );
});

test('the plan of an apply is printed only if it is not the one just printed', async () => {
  const watchStack = async ({ onUpdate, host }: WatchOptions) => {
    onUpdate({ ...base, type: 'plan', report: report([change('create', 'orders')]) });
    for (const address of ['orders', 'carts']) {
      host?.tell?.({ type: 'plan', plan: report([change('create', address)], { operation: 'up' }), time: '' });
    }
    return { closed: Promise.resolve() };
  };
  const { stdout } = await runLine('watch --apply', { api: { watchStack } });
  expect(stdout.match(/orders|carts/g)).toEqual(['orders', 'carts']);
});
