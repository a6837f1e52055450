import { resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { DrystoneError } from '../../src/report/report.js';
import { change, report } from '../ui/reports.js';
import { runLine } from './harness.js';

const plan = report([change('create', 'orders')]);
const diagnostics = [{ severity: 'error', code: 'usage', message: 'tables need backups' } as const];

test('--markdown prints only the comment, and never asks for secrets', async () => {
  const preview = vi.fn(async (_options: object) => plan);
  const { status, stdout } = await runLine('preview --markdown --show-secrets', { stack: () => ({ preview }) });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^### Drystone plan.*<\/details>\n$/s);
  expect(preview.mock.calls[0]?.[0]).toMatchObject({ showSecrets: false });
});

test('--markdown keeps the exit status of --expect-no-changes', async () => {
  const { status, stdout } = await runLine('preview --markdown --expect-no-changes', {
    stack: () => ({ preview: async () => plan }),
  });
  expect([status, stdout.split('###').length]).toEqual([2, 2]);
});

test.each([
  ['a refused plan', { ...plan, status: 'refused', diagnostics } as const, 'This plan cannot be applied.'],
  ['a broken program', undefined, 'No plan could be made.'],
])('%s still gives a comment, and fails', async (_name, refused, verdict) => {
  const preview = () => Promise.reject(new DrystoneError(diagnostics, refused));
  const { status, stdout, stderr } = await runLine('preview --markdown --out a.plan', { stack: () => ({ preview }) });
  expect(status).toBe(1);
  expect(stdout).toContain(verdict);
  for (const stream of [stdout, stderr]) expect(stream).toContain('tables need backups');
  expect(stderr).not.toContain('Saved');
});

test('--markdown does not go with --json', async () => {
  const { status, stdout } = await runLine('preview --markdown --json');
  expect([status, JSON.parse(stdout).diagnostics[0].code]).toEqual([1, 'usage']);
});

test('--out names the file in full, and says so on standard error', async () => {
  const preview = vi.fn(async (_options: object) => plan);
  const { stdout, stderr } = await runLine('preview --out a.plan --json', { stack: () => ({ preview }) });
  expect(preview.mock.calls[0]?.[0]).toMatchObject({ saveTo: resolve('a.plan') });
  expect(stderr).toContain('Saved the plan to a.plan');
  expect(JSON.parse(stdout)).toEqual(plan);
});
