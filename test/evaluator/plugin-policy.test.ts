import { expect, test } from 'vitest';
import { run } from './harness.js';

/** The messages of a policy whose `checkPlan` has this body. */
async function reported(body: string, config = '{}') {
  const policy = `export default {
    config: { most: { default: 9 }, names: { items: 'string', default: [] } },
    checkPlan({ config, report }) { ${body} },
  };`;
  const { compiled, found } = await run(`\npolicies:\n  mine:\n    source: ./policy.js\n    config: ${config}`, {
    files: { 'policy.js': policy },
  });
  const verdict = await compiled.policies[0]?.checkPlan?.([], new Map());
  return [...found, ...(verdict?.violations ?? []).map(({ message }) => message)];
}

test.each([
  [`{ <<: "\${$secret({'most': 1})}" }`, { most: 1, names: [] }],
  [`{ <<: "\${[{'most': 1}, {'most': 2, 'names': ['a']}]}" }`, { most: 1, names: ['a'] }],
  [`{ names: "\${[{'n': 'a'}, {'n': 'b'}][n = 'a'].n}" }`, { most: 9, names: ['a'] }],
  [`{ names: "\${[{'n': 'a'}][n = 'z'].n}" }`, { most: 9, names: [] }],
])('the settings %s mean what they would in properties', async (config, expected) => {
  expect(await reported('report(JSON.stringify(config))', config)).toEqual([JSON.stringify(expected)]);
});

test('a mistake in secret settings does not show them', async () => {
  const policy = 'export default { config: { most: { default: 9 } }, checkPlan() {} };';
  const config = `{ <<: "\${$secret({'most': 'hun' & 'ter2', 'hun' & 'ter3': 1})}" }`;
  const { diagnostics } = await run(`\npolicies: { mine: { source: ./policy.js, config: ${config} } }`, {
    files: { 'policy.js': policy },
  });
  expect(diagnostics).toHaveLength(2);
  expect(diagnostics.map(({ message, hint }) => `${message} ${hint}`).join()).not.toContain('hunter');
});

test('a report always has words', async () => {
  expect(await reported("report(); report({}); report({ ...new Error('lost') }); report(new Error('kept'));")).toEqual([
    ...Array(3).fill('it gives no reason'),
    'kept',
  ]);
});
