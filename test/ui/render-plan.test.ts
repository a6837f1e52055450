import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { renderDrift } from '../../src/ui/render-drift.js';
import { renderPlan } from '../../src/ui/render-plan.js';
import { renderResult } from '../../src/ui/render-result.js';
import { COLOURED, PLAIN } from '../../src/ui/style.js';
import { change, report } from './reports.js';

const cannot = { replaces: 'cannot be changed in place', file: 'drystone.yaml', line: 24, column: 7 };
const sample = report(
  [
    change('create', 'tables[invoices]', { diff: [{ path: 'name', after: 'invoices' }] }),
    change('update', 'sales-data', {
      type: 'gcp:bigquery:Dataset',
      diff: [{ path: 'labels.team', before: 'sales', after: 'finance' }],
    }),
    change('replace', 'tables[carts]', {
      dataLoss: true,
      reasons: ['partitionKey.name cannot be changed in place'],
      diff: [{ path: 'partitionKey.name', before: 'id', after: 'cartId', ...cannot }],
    }),
  ],
  {},
  4,
);

test('a plan has aligned columns, reasons and a summary', () => {
  expect(renderPlan(sample, PLAIN)).toBe(`shop / prod   (REAL stack: changes affect real resources)

  +  create   tables[invoices]   aws:dynamodb:Table
  ~  update   sales-data         gcp:bigquery:Dataset
       labels.team   "sales" -> "finance"
  ±  replace  tables[carts]      aws:dynamodb:Table      DELETES ITS DATA
       partitionKey.name   "id" -> "cartId"   cannot be changed in place (drystone.yaml:24)

  1 to create, 1 to update, 1 to replace, 4 unchanged
`);
});

test('colour adds nothing but colour', () => {
  expect(renderPlan(sample, COLOURED)).toContain('\u001b[31mDELETES ITS DATA');
  expect(stripVTControlCharacters(renderPlan(sample, COLOURED))).toBe(renderPlan(sample, PLAIN));
});

test('details list what a new resource is made with', () => {
  expect(renderPlan(sample, PLAIN, { details: true })).toContain('Table\n       name   "invoices"\n');
});

test('children of components are gathered in a tree, with whole addresses', () => {
  const addresses = ['sites[eu]/bucket', 'pages["a/b"]', 'sites[eu]/logs/file', 'sites[eu]/index'];
  expect(renderPlan(report(addresses.map((address) => change('create', address, { type: 't' }))), PLAIN)).toContain(`
              sites[eu]/
  +  create     sites[eu]/bucket        t
                sites[eu]/logs/
  +  create       sites[eu]/logs/file   t
  +  create     sites[eu]/index         t
  +  create   pages["a/b"]              t
`);
});

test('moves, protection, order and retention are said in words', () => {
  const text = renderPlan(
    report([
      change('replace', 'a', { movedFrom: 'old', deleteFirst: true, protected: true, dataLoss: true }),
      change('delete', 'b', { retained: true, reasons: ['switched off'], file: 'x.yaml', line: 3 }),
    ]),
    PLAIN,
  );
  expect(text).toContain('DELETES ITS DATA, PROTECTED\n       moved from old\n       the old one is deleted before');
  expect(text).toContain('switched off (x.yaml:3)\n       the existing one is not deleted');
});

test('drift, edits and outputs each have a section', () => {
  const plan = report([change('update', 'a', { diff: [{ path: 'size', before: 2, after: 1, drift: true }] })], {
    drift: [{ address: 'a', type: 't', kind: 'changed', diff: [{ path: 'size', before: 1, after: 2 }] }],
    outputChanges: [
      { path: 'url', before: '5', after: '[known after apply]', unknown: true },
      { path: 'token', after: '[secret]', secret: true },
    ],
  });
  expect(renderPlan(plan, PLAIN)).toContain(`
  Changed outside Drystone:
  !  changed  a   t
       size   1 -> 2

  Drystone will:
  ~  update   a   aws:dynamodb:Table
       size   2 -> 1   undoes a change made outside Drystone

  Changes to outputs:
    url     "5" -> [known after apply]
    token   (not set) -> [secret]
`);
  expect(renderDrift({ ...plan, operation: 'drift' }, PLAIN)).toContain('drystone refresh --stack prod');
});

test('long text is compared line by line', () => {
  const before = Array.from({ length: 12 }, (_, index) => `line ${index}\n`).join('');
  const diff = [{ path: 'content', before, after: before.replace('line 5', 'five') }];
  expect(renderPlan(report([change('update', 'a', { diff })]), PLAIN)).toContain(`
       content
           ... 3 unchanged lines
           line 3
           line 4
         - line 5
         + five
           line 6
           line 7
           ... 4 unchanged lines
`);
});

test('only a plan that is known to be empty says "No changes."', () => {
  expect(renderPlan(report([], {}, 4), PLAIN)).toMatch(/\)\n\n {2}No changes\. 4 unchanged\.\n$/);
  expect(renderPlan(report([], { status: 'refused' }), PLAIN)).not.toContain('No changes');
  expect(renderPlan(report([], { outputChanges: [{ path: 'a', after: 1 }] }), PLAIN)).not.toContain('No changes');
  expect(renderDrift(report([], { operation: 'drift', status: 'failed' }), PLAIN)).not.toContain('Nothing');
});

test('plan and result both say that it is a sandbox', () => {
  const result = report([change('create', 'a')], { operation: 'up', status: 'done', sandbox: true, outputs: { n: 1 } });
  expect(renderPlan(result, PLAIN)).toMatch(/^shop \/ prod .*sandbox/);
  expect(renderResult(result, PLAIN)).toMatch(/^Done in the sandbox: 1 created\.\n\nOutputs:\n {2}n {3}1\n\nNext: /);
});

test('a failed result counts what was not done, and shows no outputs', () => {
  const changes = (['done', 'failed', 'skipped'] as const).map((status) => change('create', status, { status }));
  const text = renderResult(report(changes, { operation: 'up', status: 'failed', outputs: { n: 1 } }), PLAIN);
  expect(text).toMatch(/^Failed: 1 created, 1 failed, 1 not done\. +\(REAL stack: prod\)\n\nWhat was done is kept/);
});

test('one long address does not widen 10,000 other rows', () => {
  const changes = Array.from({ length: 10_000 }, (_, index) => change('create', `site/files[${index}]`));
  const text = renderPlan(report([change('create', 'x'.repeat(5000)), ...changes]), PLAIN);
  expect(text.split('\n')).toHaveLength(10_007);
  expect(text.length).toBeLessThan(10_000 * 60);
});

test('a reason is not repeated for the mapping that its property is in', () => {
  const diff = [{ path: 'key.name', before: 'a', after: 'b', replaces: 'is fixed' }];
  const plan = report([change('replace', 'carts', { diff, reasons: ['key is fixed', 'ke is fixed'] })]);
  expect(renderPlan(plan, PLAIN).match(/\S+ +is fixed/g)).toEqual(['"b"   is fixed', 'ke is fixed']);
});

test('long values read as YAML, whole and escaped, and a real up leads to the sandbox', () => {
  const rules = [{ 'a key': 'x\u001b[2J', ports: [80, 443], owner: '[secret]' }, '[known after apply]'];
  const policy = JSON.stringify({ Statement: [{ Effect: 'Allow', Action: 's3:GetObject' }] });
  const diff = [
    { path: 'rules', before: rules, replaces: 'cannot be changed in place' },
    { path: 'policy', after: policy },
  ];
  const plan = report([change('replace', 'a', { diff })]);
  expect(renderPlan(plan, PLAIN).replace(/^ {7}/gm, '')).toContain(`
rules    cannot be changed in place
  before:
    - "a key": "x\\u001b[2J"
      ports: [80, 443]
      owner: [secret]
    - [known after apply]
  after: (not set)
policy
  before: (not set)
  after: JSON text that holds:
    Statement:
      - Effect: "Allow"
        Action: "s3:GetObject"
`);
  const result = { ...plan, operation: 'up', status: 'done', sandboxStack: 'dev' } as const;
  expect(renderResult(result, PLAIN)).toContain('in the sandbox first: drystone watch --stack dev');
});
