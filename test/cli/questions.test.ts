import { describe, expect, test, vi } from 'vitest';
import { DrystoneError, type Host, type ReportedDiagnostic } from '../../src/report/report.js';
import { change, report } from '../ui/reports.js';
import { runLine } from './harness.js';

const failure = (code: ReportedDiagnostic['code'], message: string) =>
  new DrystoneError([{ severity: 'error', code, message }]);

describe('a missing config value', () => {
  function needy() {
    let saved = false;
    const set = vi.fn(async (_name: string, value: string) => {
      if (value === 'many') throw failure('wrong-type', 'size must be a number');
      if (value === 'locked') throw failure('cannot-write', 'the file cannot be written');
      saved = true;
      return { origin: 'stacks/prod.yaml' };
    });
    const list = async () => [{ name: 'optional' }, { name: 'size', description: 'How many' }];
    const preview = async () =>
      saved ? report() : Promise.reject(failure('missing-config', 'config "size" has no value'));
    return { set, stack: () => ({ config: { list, set }, preview }) };
  }

  test('is asked for until it is right, and the plan follows', async () => {
    const { set, stack } = needy();
    const { status, stderr, stdout } = await runLine('preview', { stack, tty: true, input: ['many', '3'] });
    expect(stderr).toMatch(/How many\nsize: +size must be a number[^]*Saved in stacks\/prod.yaml/);
    expect(set.mock.calls.map(([name]) => name)).toEqual(['size', 'size']);
    expect([status, stdout.includes('No changes')]).toEqual([0, true]);
  });

  test.each([
    ['', 'missing-config'],
    ['locked', 'cannot-write'],
  ])('the answer %j ends with %s', async (input, code) => {
    const { status, stderr } = await runLine('preview', { stack: needy().stack, tty: true, input });
    expect([status, stderr.includes(code)]).toEqual([1, true]);
  });

  test.each([
    ['preview', { tty: false }],
    ['preview --yes', {}],
    ['preview --json', {}],
    ['preview', { env: { CI: 'true' } }],
  ])('is not asked for by %s with %j', async (line, setup) => {
    const { set, stack } = needy();
    expect((await runLine(line, { stack, tty: true, input: '3', ...setup })).status).toBe(1);
    expect(set).not.toHaveBeenCalled();
  });
});

describe.each(['warning', 'error'] as const)('a likely rename that is a %s', (severity) => {
  async function up(input: string[], keys = ['']) {
    const addAlias = vi.fn(async () => {});
    const diagnostics = keys.map(
      (key) =>
        ({ severity, code: 'likely-rename', message: 'renamed?', rename: { from: `a${key}`, to: `b${key}` } }) as const,
    );
    const stack = (host: Host) => ({
      addAlias,
      async up() {
        const renamed = addAlias.mock.calls.length > 0;
        const plan = renamed
          ? report([change('move', 'b')], { operation: 'up' })
          : report([change('delete', 'a'), change('create', 'b')], { operation: 'up', diagnostics });
        host.tell?.({ type: 'plan', plan, time: '' });
        if (!renamed && severity === 'error') throw new DrystoneError(diagnostics, { ...plan, status: 'refused' });
        return { ...plan, status: (await host.ask?.({ type: 'approve', plan })) ? 'done' : 'declined' };
      },
    });
    return { addAlias, ...(await runLine('up', { stack, tty: true, input })) };
  }

  test('is noted on a yes, and the new plan is shown and asked about', async () => {
    const { addAlias, status, stdout } = await up(['y', 'n']);
    expect(addAlias.mock.calls).toEqual([['b', 'a']]);
    expect(stdout).toMatch(/1 to delete[^]*1 to move[^]*Nothing was changed/);
    expect(status).toBe(1);
  });

  test('is asked about once for a whole loop', async () => {
    const { addAlias, status } = await up(['y', 'y'], ['[x]', '[y]', '[z]']);
    expect([addAlias.mock.calls, status]).toEqual([[['b[x]', 'a[x]']], 0]);
  });

  test('is left alone on a no', async () => {
    const { addAlias, status } = await up(['n', 'y']);
    expect(addAlias).not.toHaveBeenCalled();
    expect(status).toBe(severity === 'error' ? 1 : 0);
  });
});

test.each([
  ['new', ['gcp', 'my shop', 'shop'], { template: 'gcp', name: 'shop' }],
  ['new', ['', ''], { template: 'aws', name: undefined }],
  ['new gcp --name given', ['no', 'no'], { template: 'gcp', name: 'given' }],
  ['new --yes', ['no', 'no'], { template: undefined, name: undefined }],
])('%s with the answers %j', async (line, input, expected) => {
  const createProject = vi.fn(async (_options: object) => ({ dir: '.', name: 'x', template: 'x', files: [] }));
  const listTemplates = () => ['aws', 'gcp'].map((name) => ({ name, description: '' }));
  await runLine(line, { api: { createProject, listTemplates }, tty: true, input: [...input] });
  expect(createProject.mock.calls[0]?.[0]).toMatchObject(expected);
});
