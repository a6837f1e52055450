// One provider and one seeded sequence of edits, under Pulumi's engine and under Drystone's.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { acmeFolder, acmeProvider } from '../support/pulumi-acme.js';
import { linkPulumiSdks, realPulumi } from '../support/pulumi.js';

const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const SIZE = 24;

interface Resource {
  readonly type: 'Note' | 'Slot';
  /** `${name.id}` stands for another resource's id. */
  readonly properties: Record<string, unknown>;
  readonly options: {
    deleteBeforeReplace?: boolean;
    ignoreChanges?: string[];
    replaceOnChanges?: string[];
    retainOnDelete?: boolean;
  };
}

const PULUMI_PROGRAM = `
const pulumi = require('@pulumi/pulumi/resource');
const made = {};
for (const [name, { type, properties, options }] of Object.entries(require('./resources.json'))) {
  const resolve = (value) => made[/^\\$\\{(\\w+)\\.id\\}$/.exec(value)?.[1]]?.id ?? value;
  const inputs = Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, resolve(value)]));
  made[name] = new pulumi.CustomResource('acme:index:' + type, name, inputs, options);
}`;

const often = <T>(usual: T, other: T) => fc.constantFrom(usual, usual, usual, other);
const choices = fc.record({
  present: often(true, false),
  topic: often('x', 'y'),
  text: often('one', 'two'),
  tags: often(undefined, { team: 'a' }),
  size: often(undefined, 10),
  uses: fc.nat(2),
});
const OPTIONS = [
  {},
  { deleteBeforeReplace: true },
  { ignoreChanges: ['text'] },
  { replaceOnChanges: ['text'] },
  { retainOnDelete: true },
];

/** The provider logs a resource by its topic or name, which starts with the resource's own name. */
function programs(): Record<string, Resource>[] {
  const rounds = fc.sample(fc.array(choices, { minLength: SIZE, maxLength: SIZE }), { seed: SEED, numRuns: ROUNDS });
  return rounds.map((round) => {
    const resources: Record<string, Resource> = {};
    for (const [index, { present, topic, text, tags, size, uses }] of round.entries()) {
      const name = `r${index}`;
      const used = index > 2 && resources[`r${index % 3}`] && uses > 0 ? `\${r${index % 3}.id}` : text;
      if (!present) continue;
      resources[name] =
        index % 4 === 3
          ? { type: 'Slot', properties: { name: `${name}-${topic}`, holds: used }, options: {} }
          : {
              type: 'Note',
              properties: { topic: `${name}-${topic}`, text: used, tags, size },
              options: (index > 2 && OPTIONS[index % 5]) || {},
            };
    }
    return resources;
  });
}

/** The calls for each resource, in their order. */
function byResource(calls: string[]) {
  const groups: Record<string, string[]> = {};
  for (const call of calls) (groups[/r\d+/.exec(call)?.[0] ?? ''] ??= []).push(call);
  return groups;
}

test('the same edits give the same creates, updates, replacements and deletes', async () => {
  const binary = await acmeProvider();
  const [theirs, ours] = [acmeFolder(), acmeFolder()];
  const dir = tempFolder({
    'Pulumi.yaml': `name: shop\nruntime: { name: nodejs, options: { typescript: false } }\nconfig: { "acme:folder": { value: ${theirs.folder} } }`,
    'package.json': '{}',
    'index.js': PULUMI_PROGRAM,
    'drystone.yaml': 'name: shop',
    'stacks/dev.yaml': '',
  });
  await linkPulumiSdks(dir);
  const pulumi = await realPulumi(dir, tempFolder());
  symlinkSync(binary, join(pulumi.bin, 'pulumi-resource-acme'));
  await pulumi.run('stack', 'init', 'dev');
  const stack = await openStack({ dir });
  onTestFinished(() => stack.close());

  const seen = new Set<string>();
  const compare = () => {
    const expected = byResource(theirs.takeCalls());
    expect(byResource(ours.takeCalls())).toEqual(expected);
    for (const calls of Object.values(expected)) seen.add(calls.map((call) => call.split(' ')[0]).join(' '));
  };
  for (const resources of programs()) {
    const typed = Object.entries(resources).map(([name, one]) => [name, { ...one, type: `acme:index:${one.type}` }]);
    const providers = { acme: { source: `pulumi:${binary}`, config: { folder: ours.folder } } };
    writeFiles(dir, {
      'resources.json': JSON.stringify(resources),
      'drystone.yaml': JSON.stringify({ name: 'shop', providers, resources: Object.fromEntries(typed) }),
    });
    await Promise.all([pulumi.run('up', '--yes', '--skip-preview'), stack.up()]);
    compare();
  }
  await Promise.all([pulumi.run('destroy', '--yes', '--skip-preview'), stack.destroy()]);
  compare();
  expect([...seen].sort()).toEqual(['create', 'create delete', 'delete', 'delete create', 'update']);
  expect(ours.ids()).toHaveLength(theirs.ids().length);
});
