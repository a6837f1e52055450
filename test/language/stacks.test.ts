import { describe, expect, test } from 'vitest';
import { error, Failure } from '../../src/core/diagnostic.js';
import { display, identical, mappingOf, secret, UNKNOWN } from '../../src/core/value.js';
import {
  convertConfigValue,
  readStack,
  readStackSettings,
  resolveConfig,
  stackFromData,
  toValue,
  type ConfigRequest,
  type MappingNode,
  type StackFile,
} from '../../src/language/index.js';
import { configVariable } from '../../src/language/stack/config-variable.js';
import { filesOf, lines, parse, places, program, words, type Contents } from './support.js';

const stack = (text: string, others: Contents = {}) =>
  readStack(filesOf({ 'stacks/dev.yaml': text, ...others }), 'stacks/dev.yaml');
const configOf = ({ config }: StackFile) => mappingOf([...config].map(([key, { value }]) => [key, toValue(value)]));

describe('stack files', () => {
  test('mappings merge, null removes, lists are replaced, and deployed is not inherited', () => {
    const { value, diagnostics } = stack(
      lines(
        'extends: base/_a.yaml',
        'secrets: null',
        'sandbox:',
        'config:',
        '  tags: { b: 2, c: null }',
        '  list: [3]',
        '  gone: ~',
        '  key: { user: u }',
      ),
      {
        'stacks/base/_a.yaml': 'extends: ../_b.yaml\nconfig:\nstate: s3://a',
        'stacks/_b.yaml': lines(
          'sandbox: yes',
          'state: s3://b',
          'secrets: passphrase',
          'deployed: { id: x, state: y }',
          'config: { tags: { a: 1, c: 1 }, list: [1, 2], gone: 1, key: { encrypted: abc } }',
        ),
      },
    );
    expect(diagnostics).toEqual([]);
    expect(value).toMatchObject({
      sandbox: true,
      state: { text: 's3://a' },
      secrets: undefined,
      deployed: undefined,
      sure: true,
    });
    expect(configOf(value)).toEqual({ tags: { a: 1, b: 2 }, list: [3], key: { user: 'u' } });
    expect(value.file.sensitive).toBe(true);
  });

  test('of several extended files the later wins, and a shared base counts once', () => {
    const { value } = stack('extends: [_a.yaml, _b.yaml]', {
      'stacks/_a.yaml': 'extends: _base.yaml\nconfig: { x: a, y: a }',
      'stacks/_b.yaml': 'extends: _base.yaml\nconfig: { y: b }',
      'stacks/_base.yaml': 'config: { x: base, y: base, z: base }',
    });
    expect(configOf(value)).toEqual({ x: 'a', y: 'b', z: 'base' });
  });

  test('a circle is shown whole', () => {
    const read = stack('extends: _a.yaml', { 'stacks/_a.yaml': '\nextends: ./dev.yaml' });
    expect(places(read)).toEqual(['2:10 extends-cycle']);
    expect(words(read)).toContain('stacks/dev.yaml -> stacks/_a.yaml -> stacks/dev.yaml');
  });

  test.each([
    ['config:\n  a: [x, "hunter2${b}"]', '2:10 expression-not-allowed', true],
    ['config:\n  a: ${hunter2 ? 1 : 2}', '2:6 expression-not-allowed', true],
    ['apiKey: hunter2', '1:1 unknown-key', true],
    ['config:\n  apiKey:hunter2', '2:9 missing-space', true],
    ['config:\n  apiKey: "hunter2', '2:11 yaml-syntax', false],
    ['config:\n  apiKey: *hunter2', '2:11 yaml-syntax', false],
    ['config:\n  apiKey: &hunter2', '2:11 needs-quotes', false],
    ['Sandbx: true', '1:1 unknown-key', false],
    ['deployed: { id: hunter2 }', '1:1 missing-key', false],
  ])('reports %j without showing its line', (text, place, sure) => {
    const read = stack(text);
    expect(places(read)).toEqual([place]);
    expect(read.diagnostics[0]?.concealed).toBe(true);
    expect(words(read)).not.toContain('hunter2');
    expect(read.value.sure).toBe(sure);
  });

  test('settings can be read although the config is broken', () => {
    const settings = (text: string) =>
      readStackSettings(filesOf({ 'dev.yaml': text, '_a.yaml': 'sandbox: true\nconfig: [' }), 'dev.yaml');
    expect(settings('extends: _a.yaml\nconfig:\n  a: "open\ndeployed:\n  id: 012\n  state: s')).toMatchObject({
      value: { sandbox: true, deployed: { id: '012', state: 's' }, sure: true },
      diagnostics: [],
    });
    for (const text of [
      'sandbox: maybe',
      'sandbx: true\nconfig: [',
      'extends: gone.yaml',
      'state:s3://a',
      '{"config": [, "sandbox": true',
    ]) {
      expect(settings(text)).toMatchObject({ value: { sure: false }, diagnostics: [{ severity: 'error' }] });
    }
  });

  test('settings can be given as data', () => {
    const { value } = stackFromData(filesOf({}), { sandbox: true, config: { a: '1.10' } });
    expect([value.sandbox, configOf(value)]).toEqual([true, { a: '1.10' }]);
  });
});

describe('config', () => {
  function resolve(declared: string, written: string, request: Partial<ConfigRequest> = {}) {
    const read = program(`name: a\nconfig: { ${declared} }`);
    expect(read.diagnostics).toEqual([]);
    const file = stack(`extends: _a.yaml\nconfig:\n  ${written}`, {
      'stacks/_a.yaml': request.stackName ? 'config: { b: base, c: base }' : '',
    });
    return resolveConfig({ program: read.value, stack: file.value, ...request });
  }

  test('each value comes from the strongest place that has it', () => {
    const declared = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `${name}: { default: own }`).join(', ');
    const { values, origins, diagnostics } = resolve(
      `${declared}, g: { optional: true }`,
      '{ c: dev, d: dev, e: dev }',
      {
        stackName: 'dev',
        env: { DRYSTONE_CONFIG_C: '', DRYSTONE_CONFIG_D: 'env', DRYSTONE_CONFIG_E: 'env', DRYSTONE_CONFIG_F: 'env' },
        written: parse('{ f: 1.10 }').root as MappingNode,
        overrides: { e: 'flag' },
      },
    );
    expect(diagnostics).toEqual([]);
    expect(values).toEqual({ a: 'own', b: 'base', c: 'dev', d: 'env', e: 'flag', f: '1.10' });
    expect([...origins.values()]).toEqual([
      'default',
      'stacks/_a.yaml',
      'stacks/dev.yaml',
      'DRYSTONE_CONFIG_D',
      '--config',
      'a.yaml',
    ]);
  });

  test('values in a file are read by their declarations, and a default is replaced whole', () => {
    const declared = 'a: string, b: boolean, c: number, d: { default: { x: 1 } }, e: string';
    const { values } = resolve(declared, '{ a: True, b: NO, c: "5", d: { y: 2 }, e: "$${x}" }');
    expect(values).toEqual({ a: 'True', b: false, c: 5, d: { y: 2 }, e: '${x}' });
  });

  test.each([
    ['string', ' [007] #${x}', ' [007] #${x}'],
    ['integer', '08', 8],
    ['boolean', 'Off', false],
    ['{ items: string }', '[1.10, NO, True]', ['1.10', 'NO', 'True']],
    ['{ values: number }', '{"a":1,"b":"2"}', { a: 1, b: 2 }],
    ['any', '5', 5],
    ['any', 'a: b', 'a: b'],
    ['any', '[1]', [1]],
  ])('text for %s is converted: %s', (declared, text, value) => {
    expect(resolve(`a: ${declared}`, '', { overrides: { a: text } }).values).toEqual({ a: value });
  });

  test('a wrong value is located or names its source, and becomes unknown', () => {
    const resolved = resolve('a: { items: integer }, b: list, c: integer', 'a: [1, x]', {
      env: { DRYSTONE_CONFIG_B: 'x,y' },
      overrides: { c: 1.5 },
    });
    expect(places(resolved)).toEqual(['3:10 wrong-type', 'wrong-type', 'wrong-type']);
    expect(words(resolved)).toMatch(/DRYSTONE_CONFIG_B.*\[a, b\].*\n.*--config/);
    expect(identical(resolved.values, { a: [1, UNKNOWN], b: UNKNOWN, c: UNKNOWN })).toBe(true);
  });

  test('a missing value is an error, or on request a warning', () => {
    const resolved = resolve('apiKey: { secret: true }', '');
    expect(places(resolved)).toEqual(['2:11 missing-config']);
    expect(words(resolved)).toContain('DRYSTONE_CONFIG_API_KEY');
    expect(identical(resolved.values, { apiKey: secret(UNKNOWN) })).toBe(true);
    expect(resolve('a: string', '', { missing: 'warning' }).diagnostics).toMatchObject([{ severity: 'warning' }]);
  });

  test('a misspelt name is one mistake, and its line is not shown', () => {
    expect(resolve('apiKey: string', 'apikey: hunter2').diagnostics).toMatchObject([
      { code: 'unknown-config', severity: 'error', concealed: true, hint: expect.stringContaining('"apiKey"') },
    ]);
    expect(resolve('', '', { overrides: { x: '1' } }).diagnostics).toMatchObject([
      { code: 'unknown-config', severity: 'error' },
    ]);
    expect(resolve('apiKey: { default: x }', '', { env: { DRYSTONE_CONFIG_APIKEY: 'y' } }).diagnostics).toMatchObject([
      { severity: 'warning', hint: 'Did you mean "DRYSTONE_CONFIG_API_KEY"?' },
    ]);
  });

  test('encrypted values are secret at any depth, and unknown without a key', () => {
    const args = [
      'a: integer, b: map',
      '{ a: { encrypted: x5 }, b: { open: { encrypted: yes }, shut: [{ encrypted: xy }] } }',
    ] as const;
    const { values, diagnostics } = resolve(...args, { decrypt: (envelope) => envelope.slice(1) });
    expect(diagnostics).toEqual([]);
    expect(identical(values, { a: secret(5), b: { open: { encrypted: 'yes' }, shut: [secret('y')] } })).toBe(true);
    expect(identical(resolve(...args).values.a, secret(UNKNOWN))).toBe(true);
    expect(identical(resolve(...args, { overrides: { a: '6' } }).values.a, secret(6))).toBe(true);
  });

  test('a failure to decrypt is located at the value', () => {
    const decrypt = () => {
      throw new Failure(error('invalid-value', 'wrong key'));
    };
    expect(places(resolve('a: string', 'a: { encrypted: x }', { decrypt }))).toEqual(['3:6 invalid-value']);
  });

  test('a secret in plain text gets a warning, and nothing on its line is shown', () => {
    const resolved = resolve(
      'a: { fields: { pw: { secret: true, min: 9 } } }, b: integer',
      '{ a: { pw: hunter2 }, b: x }',
    );
    expect(places(resolved)).toEqual(['3:14 unencrypted-secret', '3:14 invalid-value', '3:28 wrong-type']);
    expect(resolved.diagnostics.every(({ concealed }) => concealed)).toBe(true);
    expect(words(resolved) + JSON.stringify(display(resolved.values))).not.toContain('hunter2');
  });

  test('one value is converted and checked for config set', () => {
    const { value: declared } = program(
      'name: a\nconfig: { a: { type: integer, max: 9 }, b: { type: string, secret: true } }',
    );
    expect(convertConfigValue(declared, 'a', '5')).toEqual({ value: 5, diagnostics: [] });
    expect(identical(convertConfigValue(declared, 'b', '007').value, secret('007'))).toBe(true);
    expect(places(convertConfigValue(declared, 'c', '5'))).toEqual(['unknown-config']);
    const refused = convertConfigValue(declared, 'a', '4242', { secret: true });
    expect(places(refused)).toEqual(['invalid-value']);
    expect(words(refused)).not.toContain('4242');
  });

  test('variables are named in capitals, word by word', () => {
    const names = ['apiKey', 'api-key', 's3Bucket', 'baseURL', 'DBHost', 'allowedIPs'];
    expect(names.map((name) => configVariable(name).slice(16))).toEqual([
      'API_KEY',
      'API_KEY',
      'S3_BUCKET',
      'BASE_URL',
      'DB_HOST',
      'ALLOWED_IPS',
    ]);
  });
});
