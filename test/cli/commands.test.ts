import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Progress } from '../../src/cli/progress.js';
import { PLAIN } from '../../src/ui/style.js';
import { DrystoneError, type Change, type Host, type Report } from '../../src/report/report.js';
import { change, report } from '../ui/reports.js';
import { runLine } from './harness.js';

const problem = { severity: 'error', code: 'provider-error', message: 'the cloud said no' } as const;
const caution = { ...problem, severity: 'warning', message: 'mind this' } as const;
const rejecting = (thrown: unknown) => () => ({ up: () => Promise.reject(thrown) });

function applying(changes: Change[]) {
  return (host: Host) => {
    const apply = (operation: Report['operation']) => async () => {
      const plan = report(changes, { operation, diagnostics: [caution] });
      host.tell?.({ type: 'plan', plan, time: '' });
      const approved = (await host.ask?.({ type: 'approve', plan })) ?? true;
      const result = { ...plan, status: approved ? 'done' : 'declined' } as const;
      host.tell?.({ type: 'result', result, time: '' });
      return result;
    };
    return { up: apply('up'), destroy: apply('destroy') };
  };
}
const creating = applying([change('create', 'a')]);
const losing = applying([change('replace', 'a', { dataLoss: true })]);

describe('approval', () => {
  test.each([
    ['up', creating, 'y', 0],
    ['up', creating, ' YES ', 0],
    ['up', creating, '', 1],
    ['up', creating, 'yep', 1],
    ['up', creating, undefined, 1],
    ['up --allow-data-loss', losing, 'yes', 1],
    ['up', losing, 'prod', 0],
    ['destroy', creating, 'y', 1],
    ['destroy', creating, 'prod', 0],
  ])('%s, case %#', async (line, stack, input, expected) => {
    const { status, stdout, stderr } = await runLine(line, { stack, input, tty: true });
    expect(status).toBe(expected);
    expect(stdout.includes('Nothing was changed')).toBe(expected === 1);
    expect(stderr).toMatch(/mind this[^]*(\[y\/N\]|name of the stack)/);
    expect(stderr.match(/mind this/g)).toHaveLength(1);
  });

  test('--yes passes no way to ask, even on a terminal', async () => {
    const { openStack } = await runLine('up -y', { stack: losing, tty: true });
    expect(openStack.mock.calls[0]?.[0].host).not.toHaveProperty('ask');
  });

  test.each(['up', 'destroy', 'state forget a'])('%s fails at once with no terminal', async (line) => {
    const { status, stderr, openStack } = await runLine(line, { input: 'y' });
    expect(status).toBe(1);
    expect(stderr).toMatch(/needs-terminal[^]*--yes/);
    expect(openStack).not.toHaveBeenCalled();
  });

  test('with --json the plan is shown beside the question', async () => {
    const { stdout, stderr } = await runLine('up --json --no-color', { stack: creating, input: 'n', tty: true });
    expect(stderr).toMatch(/\+ {2}create {3}a[^]*\[y\/N\]/);
    expect(JSON.parse(stdout).status).toBe('declined');
  });

  test.each(['state forget a', 'config set key'])('Ctrl-C at the prompt of %s is an interruption', async (line) => {
    const stack = () => ({ state: { show: async () => [] } });
    expect((await runLine(line, { stack, tty: true, input: (stop) => stop.abort() })).status).toBe(130);
  });

  test.each([
    ['y', 0],
    ['', 1],
  ])('state forget, answered %j', async (input, expected) => {
    const entries = [{ address: 'a[x]', type: 't', id: '7' }];
    const state = {
      show: async () => entries,
      forget: vi.fn(async () => ({ resources: entries, backup: 'backups/1.log' })),
    };
    const { status, stderr } = await runLine('state forget a', { stack: () => ({ state }), tty: true, input });
    expect(status).toBe(expected);
    expect(stderr).toContain('a[x]');
    expect(state.forget).toHaveBeenCalledTimes(1 - expected);
  });
});

describe('endings', () => {
  test.each([
    ['preview', report([change('create', 'a')]), 0],
    ['preview --expect-no-changes', report([change('create', 'a')]), 2],
    ['preview --expect-no-changes', report([], { outputChanges: [{ path: 'a', after: 1 }] }), 2],
    ['preview --expect-no-changes', report(), 0],
    ['drift', report([], { drift: [{ address: 'a', type: 't', kind: 'deleted', diff: [] }] }), 2],
    ['drift', report(), 0],
  ])('%s, case %#', async (line, result, expected) => {
    const stack = () => ({ preview: async () => result, drift: async () => result });
    const { status, stdout } = await runLine(`${line} --json`, { stack });
    expect([status, JSON.parse(stdout)]).toEqual([expected, result]);
  });

  test('a refused run prints its whole report, and closes the stack', async () => {
    const refused = report([change('delete', 'a')], { operation: 'up', status: 'refused', diagnostics: [caution] });
    const stack = rejecting(new DrystoneError([caution, problem], refused));
    const json = await runLine('up -y --json', { stack });
    expect([json.status, JSON.parse(json.stdout)]).toEqual([1, { ...refused, diagnostics: [caution, problem] }]);
    expect(json.close).toHaveBeenCalledOnce();
    const plain = await runLine('up -y', { stack });
    expect(plain.stdout).toMatch(/delete {3}a[^]*Nothing was changed/);
    expect(plain.stderr).toContain('1 error, 1 warning');
  });

  test.each([
    new DrystoneError([problem], report([], { operation: 'up', status: 'interrupted' })),
    new DrystoneError([{ ...problem, code: 'interrupted' }]),
  ])('an interrupted run exits with 130, case %#', async (thrown) => {
    expect((await runLine('up -y', { stack: rejecting(thrown) })).status).toBe(130);
  });

  test('a bug is one JSON document with a stack trace', async () => {
    const { status, stdout } = await runLine('up -y --json', { stack: rejecting(new TypeError('oops')) });
    expect(JSON.parse(stdout).diagnostics).toMatchObject([{ code: 'internal-error', stack: expect.any(String) }]);
    expect(status).toBe(1);
  });

  test.each([
    ['up -y', creating, ['plan', 'result']],
    ['up -y', rejecting(new DrystoneError([problem])), ['failure']],
    ['up -y', rejecting(new DrystoneError([problem], report([], { status: 'refused' }))), ['result']],
    ['upp', creating, ['failure']],
    ['output', () => ({ outputs: async () => ({}) }), ['value']],
  ])('%s --events tells how it ended, case %#', async (line, stack, types) => {
    const lines = (await runLine(`${line} --events`, { stack })).stdout.trimEnd().split('\n');
    expect(lines.map((text) => JSON.parse(text).type)).toEqual(types);
  });

  test('validate gives its findings in both formats', async () => {
    const validation = { valid: false, stacks: ['dev'], diagnostics: [problem] };
    const api = { openProject: async () => ({ validate: async () => validation }) };
    expect(JSON.parse((await runLine('validate --json', { api })).stdout)).toEqual(validation);
    expect(await runLine('validate', { api })).toMatchObject({ status: 1, stderr: expect.stringContaining('said no') });
  });

  test.each([
    ['up -y', {}, true],
    ['up -y --no-color', {}, false],
    ['up -y', { NO_COLOR: '1' }, false],
  ])('colour on a terminal: %s with %j', async (line, env, coloured) => {
    const { stdout, stderr } = await runLine(line, { stack: creating, tty: true, env });
    expect((stdout + stderr).includes('\u001b')).toBe(coloured);
  });
});

describe('values', () => {
  const text = 'a\u001b[2J\nb';
  const stack = () => ({
    outputs: async () => ({ note: text }),
    evaluate: async () => text,
    config: { get: async () => ({ name: 'note', value: text, secret: false }) },
  });

  test.each(['output note', 'eval note', 'config get note'])('%s is raw only for scripts', async (line) => {
    expect((await runLine(line, { stack })).stdout).toBe(`${text}\n`);
    expect((await runLine(line, { stack, tty: true })).stdout).toBe('a\\u001b[2J\nb\n');
    expect(JSON.parse((await runLine(`${line} --json`, { stack })).stdout)).toBe(text);
  });

  test.each([
    ['nott', 'Did you mean "note"?'],
    ['constructor', 'It has note.'],
  ])('there is no output %s', async (name, hint) => {
    expect(await runLine(`output ${name}`, { stack })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(hint),
    });
  });

  test.each([
    [{ input: 'hunter2\n' }, 'hunter2'],
    [{ input: 'hunter2\r\n' }, 'hunter2'],
    [{ input: 'a\nhunter2\n\n' }, 'a\nhunter2\n'],
    [{ input: 'hunter2', tty: true }, 'hunter2'],
    [{ input: '' }, undefined],
    [{ input: '\n' }, undefined],
    [{ input: Uint8Array.of(0xff) }, undefined],
  ])('config set reads %j', async (setup, value) => {
    const set = vi.fn(async (name) => ({ name, value: '[secret]', secret: true }));
    const result = await runLine('config set key --secret', { ...setup, stack: () => ({ config: { set } }) });
    expect(set.mock.calls).toEqual(value === undefined ? [] : [['key', value, { secret: true }]]);
    expect(result).toMatchObject({ status: value === undefined ? 1 : 0, hidden: 'tty' in setup });
    expect(result.stdout + result.stderr).not.toContain('hunter2');
  });
});

test('a slow step is mentioned until it ends', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let text = '';
  const progress = new Progress({ isTerminal: false, write: (line) => (text += line) }, PLAIN);
  const step = { step: '1', address: 'a', resourceType: 't', action: 'create', replacing: false, time: '' } as const;
  progress.tell({ ...step, type: 'step-started' });
  progress.tell({ ...step, type: 'step-progress', message: 'waiting' });
  progress.tell({ ...step, type: 'step-progress', message: 'waiting' });
  vi.advanceTimersByTime(25_000);
  progress.tell({ ...step, type: 'step-finished', milliseconds: 25_000 });
  vi.advanceTimersByTime(25_000);
  expect(text).toBe(`  creating   a
  creating   a: waiting
  still creating a after 10s
  still creating a after 20s
  created    a in 25s
`);
});

test.each([
  ['fffe 6100 eb00 0d00 0a00', 'aë'],
  ['feff 0061 00eb', 'aë'],
  ['fffe 61', undefined],
  ['fffe 0000 6100 0000', undefined],
])('config set reads the bytes %s as %j', async (hex, value) => {
  const set = vi.fn(async (name, _value) => ({ name }));
  const input = Buffer.from(hex.replaceAll(' ', ''), 'hex');
  const { status } = await runLine('config set key', { input, stack: () => ({ config: { set } }) });
  expect([status, set.mock.calls[0]?.[1]]).toEqual([value === undefined ? 1 : 0, value]);
});

test.each([
  ['stack init qa', /^Made the real stack qa\..*\n.*"sandbox: true" to stacks\/qa\.yaml/],
  ['stack init qa --sandbox', /^Made the sandbox stack qa\./],
])('%s says what kind it made', async (line, words) => {
  const api = {
    openProject: async () => ({
      initStack: async (_name: string, { sandbox = false }) => ({ sandbox, secretsToSet: [] }),
    }),
  };
  expect((await runLine(line, { api })).stdout).toMatch(words);
});
