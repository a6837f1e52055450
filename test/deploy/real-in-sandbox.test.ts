import { expect, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { approvalQuestion } from '../../src/ui/approval-question.js';
import { renderMarkdown } from '../../src/ui/render-markdown.js';
import { renderPlan } from '../../src/ui/render-plan.js';
import { renderResult } from '../../src/ui/render-result.js';
import { PLAIN } from '../../src/ui/style.js';
import { tempFolder, writeFiles } from '../support/folder.js';

const HEAD =
  'name: shop\nproviders: { local: { allowInSandbox: true } }\nresources:\n  token: { type: "random:String" }\n';
const COMMAND = `  run: { type: "local:Command", properties: { create: [${JSON.stringify(process.execPath)}, -e, "0"] } }\n`;

async function project(program: string, settings = 'sandbox: true') {
  const dir = tempFolder({ 'drystone.yaml': program, 'stacks/dev.yaml': settings });
  return { dir, stack: await openStack({ dir }) };
}

test('the header, the rows, the question and the result say what is real in a sandbox', async () => {
  const { dir, stack } = await project(HEAD + COMMAND);
  const plan = await stack.preview();
  expect(
    renderPlan(plan, PLAIN)
      .split('\n')
      .filter((line) => line.includes('REAL')),
  ).toEqual([
    'shop / dev   (sandbox with REAL resources: allowInSandbox)',
    expect.stringMatching(/create +run +local:Command +REAL$/),
  ]);
  expect(renderMarkdown({ report: plan, diagnostics: [] })).toContain('some of its resources are real');
  expect(approvalQuestion(plan, PLAIN).prompt).toBe('Apply these changes to dev (sandbox, with 1 REAL change)? [y/N] ');
  expect(renderResult(await stack.up(), PLAIN)).toContain('Done, with 1 REAL change outside the sandbox: 2 created.');

  writeFiles(dir, { 'drystone.yaml': 'name: shop' });
  const destroyed = await stack.destroy();
  expect(destroyed.changes.filter(({ real }) => real)).toMatchObject([{ address: 'run', action: 'delete' }]);
  expect(approvalQuestion(destroyed, PLAIN).prompt).toContain('1 REAL change');
});

test.each([
  ['a sandbox that makes nothing real', HEAD, 'sandbox: true'],
  ['a real stack', HEAD + COMMAND, ''],
])('nothing is marked in %s', async (_name, program, settings) => {
  const { stack } = await project(program, settings);
  expect(JSON.stringify(await stack.preview())).not.toContain('"real"');
});
