import { expect, onTestFinished, test } from 'vitest';
import { comparePlans } from '../../src/features/watch/compare-plans.js';
import { openProject, openStack } from '../../src/index.js';
import { renderPlan } from '../../src/ui/render-plan.js';
import { renderStackDiff } from '../../src/ui/render-stack-diff.js';
import { deltaLines } from '../../src/ui/render-watch.js';
import { PLAIN } from '../../src/ui/style.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';

const program = (field = 'email', more = 'deletionProtection: false'): string => `name: shop
config:
  region: { default: eu-west-1 }
  suffix: { default: one }
providers:
  aws: { config: { region: "\${config.region}" } }
resources:
  tables:
    type: aws:dynamodb:Table
    forEach: [a, b]
    properties:
      name: shop-\${each.key}-\${config.suffix}
      partitionKey: { name: ${field}, type: string }
      globalIndexes: [{ name: byOwner, partitionKey: { name: ${field}2, type: string } }]
      ${more}
  files: { type: aws:s3:Bucket }
  note:
    type: core:Value
    properties: { input: "s3://\${files.name}/\${config.suffix}" }
`;
const STACKS = { 'stacks/dev.yaml': 'sandbox: true\n', 'stacks/qa.yaml': 'sandbox: true\n' };

async function open(dir: string, name: string) {
  const stack = await openStack({ dir, stack: name });
  onTestFinished(() => stack.close());
  return stack;
}

test('defaults are folded only where the program leaves them out of a new resource, and an edit shows its values', async () => {
  const dir = tempFolder({ 'drystone.yaml': program(), ...STACKS });
  const dev = await open(dir, 'dev');
  const first = await dev.preview();
  const folded = first.changes[0]?.diff.filter((one) => one.default).map(({ path }) => path);
  expect(folded).toEqual(['billingMode', 'localIndexes', 'pointInTimeRecovery', 'tags']);
  expect(renderPlan(first, PLAIN, { details: true })).not.toContain('billingMode');
  expect(renderPlan(first, PLAIN, { showDefaults: true })).toContain('billingMode');

  writeFiles(dir, { 'drystone.yaml': program('mail', 'tags: { team: sales }') });
  expect(deltaLines(comparePlans(first, await dev.preview()), PLAIN).slice(0, 4)).toEqual([
    '  different  + create tables[a] and tables[b]',
    '    partitionKey.name                    "email" -> "mail"',
    '    globalIndexes[0].partitionKey.name   "email2" -> "mail2"',
    '    tags.team                            (not set) -> "sales"',
  ]);

  writeFiles(dir, { 'drystone.yaml': program('mail', 'pointInTimeRecovery: true') });
  await dev.up();
  writeFiles(dir, { 'drystone.yaml': program('id', '') });
  const { diff = [] } = (await dev.preview()).changes[0] ?? {};
  expect(diff).toContainEqual(expect.objectContaining({ path: 'pointInTimeRecovery', after: false }));
  expect(diff.filter((one) => one.default)).toEqual([]);
});

test('config set checks a value where it is used, and stack diff passes over generated names', async () => {
  const dir = tempFolder({ 'drystone.yaml': program(), ...STACKS });
  const [dev, qa] = [await open(dir, 'dev'), await open(dir, 'qa')];
  await expect(dev.config.set('region', 'eu west')).rejects.toMatchObject({ diagnostics: [{ code: 'invalid-value' }] });
  expect(readFiles(dir)['stacks/dev.yaml']).not.toContain('eu west');
  await dev.config.set('region', 'eu west', { force: true });
  expect(await dev.config.set('suffix', 'two')).not.toHaveProperty('diagnostics');
  await dev.config.remove('region');
  expect((await dev.config.set('suffix', 'a b')).diagnostics?.[0]).toMatchObject({ severity: 'warning' });
  await dev.config.remove('suffix');

  await dev.up();
  await qa.up();
  const project = await openProject({ dir });
  const alike = await project.diffStacks('dev', 'qa');
  expect(alike.resources).toMatchObject([{ diff: [{ generated: true }] }, { diff: [{ generated: true }] }]);
  expect(renderStackDiff(alike, PLAIN)).toMatch(/No differences\..*\n.*generated names and ids: 2 resources/);
  await qa.config.set('suffix', 'two');
  await qa.up({ allowDataLoss: true });
  expect(renderStackDiff(await project.diffStacks('dev', 'qa'), PLAIN)).toMatch(/input: .*\/one" -> .*\/two"/);
});
