import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { containsSecret, display } from '../../src/core/value.js';
import { defineProvider, defineResource, secret } from '../../src/plugin/index.js';
import { generateName } from '../../src/providers/generate-name.js';
import { openProvider, UNKNOWN, type HarnessOptions } from '../../src/testing/index.js';

const Box = defineResource({
  inputs: {
    name: { type: 'string', optional: true, replaces: true },
    zone: {
      type: 'string',
      default: 'West Europe',
      replaces: true,
      canonical: (zone: string) => zone.toLowerCase().replaceAll(' ', ''),
    },
    keys: { items: 'string', optional: true, replaces: true },
    rules: {
      unordered: true,
      optional: true,
      items: { fields: { id: { type: 'string', replaces: true }, days: 'integer' } },
    },
    size: { type: 'integer', default: 1 },
    body: { type: 'string', optional: true },
    tags: { values: 'string', optional: true },
  },
  outputs: {
    born: { type: 'integer', stable: true },
    length: { type: 'integer', from: ['body'] },
    url: 'string',
    etag: 'string',
    token: { type: 'string', secret: true },
  },
  naming: { maxLength: 40 },
  derive: { tags: ({ inputs, config }) => ({ ...config.tags, ...inputs.tags }) },
  predict: { url: ({ inputs, place }) => `${place.region}/${inputs.name}` },
  claim: ({ inputs }) => ({ name: `box/${inputs.name}`, within: ['account'] }),
  holdsData: ({ inputs }) => inputs.size > 1,
  replaces: ({ inputs, before }) => (inputs.size < before.size ? [{ path: ['size'], reason: 'cannot shrink' }] : []),
  check({ inputs, report }) {
    if (inputs.body?.startsWith('!')) report({ path: ['body'], message: `bad start: ${inputs.body.slice(0, 6)}` });
    if (inputs.body && inputs.size === 9) report({ path: ['size'], message: 'a body needs another size' });
    if (inputs.body?.startsWith('{')) JSON.parse(inputs.body);
  },
  create: ({ inputs, place }) => ({
    id: 'b1',
    outputs: {
      born: 1,
      length: inputs.body?.length ?? 0,
      url: `${place.region}/${inputs.name}`,
      etag: 'e',
      token: 't',
    },
  }),
  update: () => undefined,
});
const provider = defineProvider({
  config: { region: { default: 'eu' }, account: { default: 'one' }, tags: { values: 'string', optional: true } },
  resources: { Box },
  connect: ({ config: { region, account } }) => ({ place: { region, account } }),
});
const open = (options?: HarnessOptions) => openProvider(provider, { name: 'acme', ...options });

async function planChange(before: Record<string, unknown>, after: Record<string, unknown>) {
  const acme = await open();
  return acme.plan('Box', after, await acme.create('Box', before));
}

describe('actions', () => {
  const [a, b] = [
    { id: 'a', days: 1 },
    { id: 'b', days: 2 },
  ];
  test.each([
    ['nothing', {}, {}, 'none', []],
    ['another spelling', {}, { zone: 'westeurope' }, 'none', []],
    ['another order', { rules: [a, b] }, { rules: [b, a] }, 'none', []],
    ['an empty list for none', {}, { keys: [] }, 'none', []],
    ['a name that is now left out', { name: 'mine' }, {}, 'none', []],
    ['a value that became secret', { body: 'x' }, { body: secret('x') }, 'none', []],
    ['a removed input', { body: 'x' }, {}, 'update', []],
    ['an unknown', {}, { body: UNKNOWN }, 'update', []],
    ['another order and a change', { rules: [a, b] }, { rules: [b, { ...a, days: 3 }] }, 'update', []],
    ['a replacing input', {}, { zone: 'x' }, 'replace', [['zone']]],
    ['an unknown replacing input', {}, { zone: UNKNOWN }, 'replace', [['zone']]],
    ['a replacing field', { rules: [a] }, { rules: [b] }, 'replace', [['rules', 0, 'id']]],
    ['an unknown around a replacing field', { rules: [a] }, { rules: UNKNOWN }, 'replace', [['rules']]],
    ['what the hook names', { size: 2 }, {}, 'replace', [['size']]],
    ['an unknown that the hook reads', {}, { size: UNKNOWN }, 'replace', [['size']]],
  ])('%s', async (_, before, after, action, paths) => {
    const planned = await planChange(before, after);
    expect([planned.action, planned.replaceCauses.map(({ path }) => path)]).toEqual([action, paths]);
  });

  test('the prior spelling is kept beside a real change', async () => {
    expect((await planChange({}, { zone: 'westeurope', size: 2 })).inputs).toMatchObject({
      zone: 'West Europe',
      size: 2,
    });
  });

  test('an unordered list promises no order while a part of it is unknown', async () => {
    const planned = await planChange({ rules: [a, b] }, { rules: [{ ...a, days: UNKNOWN }, b] });
    expect(planned.inputs.rules).toBe(UNKNOWN);
  });
});

describe('outputs', () => {
  test('an update keeps known what it cannot change', async () => {
    const { id, outputs } = await planChange({ name: 'n', body: 'abc' }, { body: 'abc', size: 2 });
    expect([id, outputs.born, outputs.length, outputs.url]).toEqual(['b1', 1, 3, 'eu/n']);
    expect(outputs.etag).toBe(UNKNOWN);
    expect(containsSecret(outputs.token)).toBe(true);
    expect((await planChange({ body: 'abc' }, { body: 'x' })).outputs.length).toBe(UNKNOWN);
  });

  test('an output turns secret with the input that it comes from', async () => {
    const { outputs } = await planChange({ body: 'x' }, { body: secret('x') });
    expect(display(outputs)).toMatchObject({ length: '[secret]', etag: 'e' });
  });
});

describe('hooks', () => {
  test('an unknown ends only the hooks that read it', async () => {
    const planned = await (await open()).plan('Box', { name: UNKNOWN, size: UNKNOWN, tags: { a: 'b' } });
    expect(planned.claim).toBe(UNKNOWN);
    expect(planned.outputs.url).toBe(UNKNOWN);
    expect(planned).toMatchObject({ holdsData: true, inputs: { tags: { a: 'b' } } });
  });

  test('what is computed from a secret is secret, and its neighbours stay readable', async () => {
    const planned = await (await open()).plan('Box', { name: secret('n'), tags: { a: 'open', b: secret('hush') } });
    expect(display([planned.claim ?? null, planned.outputs.url ?? null, planned.inputs.tags ?? null])).toEqual([
      '[secret]',
      '[secret]',
      { a: 'open', b: '[secret]' },
    ]);
  });

  test('the keys of a secret map do not show through a merge', async () => {
    const acme = await open({ config: { tags: secret({ hidden: 'x' }) } });
    expect(display((await acme.plan('Box', { tags: { a: 'b' } })).inputs)).toMatchObject({ tags: '[secret]' });
  });

  test('a message is shown only if it does not depend on a secret', async () => {
    const acme = await open();
    expect(await acme.validate('Box', { body: '!hunter2' })).toMatchObject([{ message: 'bad start: !hunte' }]);
    expect(await acme.validate('Box', { body: secret('x'), size: 9 })).toMatchObject([
      { message: 'a body needs another size' },
    ]);
    for (const body of ['!hunter2', '{"a": hunter2']) {
      const problems = await acme.validate('Box', { body: secret(body) });
      expect(problems).toHaveLength(1);
      expect(JSON.stringify(problems.map(({ message, hint, stack }) => [message, hint, stack]))).not.toContain('hunte');
    }
  });

  test('a claim counts only the parts of the place that it names', async () => {
    const claim = async (config: HarnessOptions['config']) =>
      (await (await open({ config })).plan('Box', { name: 'n' })).claim;
    expect(await claim({ region: 'us' })).toBe(await claim({}));
    expect(await claim({ account: 'two' })).not.toBe(await claim({}));
  });
});

describe('generated names', () => {
  const parts = { project: 'shop', stack: 'dev', address: 'tables[Käse]', mark: '0123456789abcdef' };

  test('read well, and are cut evenly', () => {
    expect(generateName(parts, { maxLength: 63 })).toBe('shop-dev-tables-Kase-89abcdef');
    expect(generateName(parts, { maxLength: 18, separator: '', lowerCase: true })).toBe('shopdevtableabcdef');
  });

  test('keep the rules whatever goes in', () => {
    const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 30 }), fc.constantFrom('go', 'og', 'gogoogog', '9'));
    const separator = fc.constantFrom('-' as const, '_' as const, '' as const);
    fc.assert(
      fc.property(
        text,
        text,
        text,
        fc.integer({ min: 10, max: 64 }),
        separator,
        (project, stack, address, maxLength, separator) => {
          const name = generateName(
            { ...parts, project, stack, address },
            { maxLength, separator, lowerCase: true, forbidden: /goog/ },
          );
          expect(name).toMatch(
            new RegExp(`^[a-z][a-z\\d]*(${separator || 'a'}[a-z\\d]+)?(${separator || 'a'}[a-z\\d]+){0,40}$`),
          );
          expect(name).not.toContain('goog');
          expect(name.endsWith('abcdef') && name.length <= maxLength).toBe(true);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});
