import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { messages, startEditor } from '../support/lsp-client.js';
import { fenceProviders } from '../support/terraform.js';

const program = (properties: string) => `name: shop
providers: { tf: { source: terraform:hashicorp/random } }
resources:
  word:
    type: random_string
    properties: { ${properties} }
`;

test("a provider's program runs only in a trusted folder, and its cached schema helps in any", async () => {
  const fence = await fenceProviders();
  onTestFinished(() => fence.close());
  const cache = tempFolder();
  const env = { ...fence.env, XDG_CACHE_HOME: cache };
  const dir = tempFolder({ 'drystone.yaml': program('length: 4') });
  const before = readFiles(dir);
  const editors = await Promise.all([startEditor([dir], env), startEditor([], env)]);
  const [trusted, untrusted] = [editors[0].project(dir), editors[1].project(dir)];
  const check = async (project: typeof trusted, properties: string) => {
    project.type('drystone.yaml', program(properties));
    return messages(
      await project.diagnostics('drystone.yaml', (all) => !messages(all).join().includes('answered yet')),
    );
  };

  expect(await check(untrusted, 'length: 0')).toEqual([expect.stringContaining('has not said that it trusts')]);
  // Only the provider's program knows that a length must be at least 1.
  expect(await check(trusted, 'length: 0')).not.toEqual([]);
  expect(await check(trusted, 'length: 4')).toEqual([]);
  expect([readFiles(dir), readFiles(cache)]).toEqual([before, {}]);

  expect(await runCli(dir, ['validate'], { env })).toMatchObject({ status: 0 });
  expect(await check(untrusted, 'length: 0')).toEqual([]);
  expect(await check(untrusted, 'lenght: 4')).toEqual(['random_string has no property "lenght"']);
  for (const project of [trusted, untrusted]) {
    const items = await project.ask('completion', 'drystone.yaml', program('length: 4, ‸'));
    expect(items.map(({ label }: { label: string }) => label)).toContain('min_upper');
  }
  expect(await Promise.all(editors.map(({ close }) => close()))).toEqual([0, 0]);
});
