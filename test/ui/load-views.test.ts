import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

const PROBE = `
import { createRequire } from 'node:module';
const { cache } = createRequire(import.meta.url);
const loaded = () => Object.keys(cache).filter((path) => cache[path].loaded && /node_modules.(react|string-width)/.test(path));
await import('./dist/src/cli/main.js');
await import('./dist/src/cli/commands/up.js');
(await import('./dist/src/ui/columns.js')).alignRows([['plain', 'text']]);
const before = loaded();
const loading = (await import('./dist/src/ui/ink/load-views.js')).loadViews();
const during = process.env.NODE_ENV;
await loading;
console.log(JSON.stringify({ before, during, after: loaded().join() }));
`;

test('plain text loads neither React nor string-width, the views load React for production, and NODE_ENV stays', () => {
  const env = { ...process.env, NODE_ENV: 'mine' };
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', PROBE], { env, encoding: 'utf8' });
  const { before, during, after } = JSON.parse(printed);
  expect({ before, during }).toEqual({ before: [], during: 'mine' });
  expect(after).toContain('react-reconciler.production');
  expect(after).not.toContain('development');
});
