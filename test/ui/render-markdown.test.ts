import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MARKDOWN_LIMIT, renderMarkdown } from '../../src/ui/render-markdown.js';
import type { Report, ReportedDiagnostic } from '../../src/report/report.js';
import { change, report } from './reports.js';

const render = (plan: Report) => renderMarkdown({ report: plan, diagnostics: plan.diagnostics });
const problem = (message: string, rest = {}): ReportedDiagnostic => ({
  severity: 'error',
  code: 'usage',
  message,
  ...rest,
});

/** What CommonMark would read as markup: everything but fenced blocks and code spans. */
function outsideCode(markdown: string) {
  let fence = 0;
  const lines = markdown.split(/\r\n?|\n/).filter((line) => {
    const ticks = /^ {0,3}(`{3,})[^`]*$/.exec(line)?.[1]?.length ?? 0;
    const inside = fence > 0 || ticks > 0;
    fence = fence === 0 ? ticks : ticks >= fence ? 0 : fence;
    return !inside;
  });
  expect(fence).toBe(0);
  return lines.map((line) => line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, 'CODE')).join('\n');
}

test('data loss and drift stand above the folded details', () => {
  const diff = [{ path: 'partitionKey.name', before: 'id', after: 'cartId' }];
  const changes = [change('create', 'tables[invoices]'), change('replace', 'tables[carts]', { dataLoss: true, diff })];
  const drift = [{ address: 'orders', type: 'aws:dynamodb:Table', kind: 'deleted', diff: [] } as const];
  const [inView = '', ...folded] = render(report(changes, { drift }, 4)).split('<details>');
  expect(inView).toBe(`### Drystone plan for \`shop / prod\`

**This is a REAL stack:** changes affect real resources.

**1 to create, 1 to replace, 4 unchanged**

> [!CAUTION]
> **This plan deletes the data of 1 resource.**
>
> - \`tables[carts]\` (\`aws:dynamodb:Table\`) would be replaced

> [!WARNING]
> **1 resource changed outside Drystone.**
>
> - \`orders\` was deleted

`);
  expect(folded[1]).toMatch(/```diff\n± +replace +tables\[carts].*\n +partitionKey.name +"id" -> "cartId"\n\+ +create/);
});

test('an empty plan says so, and that it is a sandbox', () => {
  expect(render(report([], { sandbox: true }, 2))).toMatch(/sandbox.*\n\n\*\*No changes\.\*\* 2 unchanged\.\n$/);
});

test('a refused plan shows its errors unfolded, and no stack trace', () => {
  const diagnostics = [problem('tables need backups', { stack: 'at /home/someone/policy.ts' })];
  const markdown = render(
    report([change('delete', 'orders', { protected: true })], { status: 'refused', diagnostics }),
  );
  expect(markdown).toContain('**This plan cannot be applied.**');
  expect(markdown).toContain('Protection stands in the way of 1 change.');
  expect(markdown).toMatch(/<details open>\n<summary>1 error<\/summary>\n\n```text\nerror: tables need backups/);
  expect(markdown).not.toContain('someone');
});

test("no one's text gets out of a code span or block", () => {
  const pieces = ['`', '``', '```', '\n', '\r', '\n```\n', ' ', '</details>', '@team', '[a](b)', '|', '\\', 'x'];
  const withText = (text: string) => {
    const diff = [{ path: text, before: `a\nb\n${'c'.repeat(50)}`, after: text }];
    const changes = [change('delete', text, { type: text, dataLoss: true, reasons: [text], diff })];
    const drift = [{ address: text, type: text, kind: 'changed', diff } as const];
    const diagnostics = [problem(text, { hint: text, file: text })];
    return outsideCode(render(report(changes, { project: text, drift, diagnostics, outputChanges: diff })));
  };
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, (text) => withText(text) === withText('plain')),
    { seed: 1, numRuns: 200 },
  );
});

test('a long line is whole if the plan fits, and otherwise keeps the cause of a replacement', () => {
  const before = 'a'.repeat(500);
  const diff = [{ path: 'name', before, after: `${before}b`, replaces: 'cannot be changed in place' }];
  const plan = (length: number) => report(Array.from({ length }, (_, at) => change('replace', `a${at}`, { diff })));
  expect(render(plan(1))).toContain(`"${before}b"   cannot be changed in place`);
  expect(render(plan(100)).match(/a\.\.\.a+b" +cannot be changed in place/g)).toHaveLength(100);
});

test('a huge plan fits in a comment, and keeps its deletes', () => {
  const long = '語'.repeat(2000);
  const diff = [{ path: 'text', before: long, after: '`'.repeat(5000) }];
  const many = <T>(make: (index: number) => T) => Array.from({ length: 1500 }, (_, index) => make(index));
  const changes = [
    ...many((index) => change('update', `a[${index}]`, { diff })),
    ...many((index) => change('replace', `b[${index}]`, { dataLoss: true, protected: true })),
    change('delete', 'last'),
  ];
  const drift = many((index) => ({ address: `a[${index}]`, type: 't', kind: 'changed', diff }) as const);
  const markdown = render(report(changes, { drift, diagnostics: many(() => problem(long)) }));
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(MARKDOWN_LIMIT);
  expect(markdown).toMatch(/^- +delete +last/m);
  expect(markdown).toContain('deletes the data of 1500 resources');
  expect(markdown).toMatch(/\d+ more lines left out/);
  expect(outsideCode(markdown).match(/<\/details>/g)).toHaveLength(3);
});
