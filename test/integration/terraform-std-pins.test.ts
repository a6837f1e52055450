// A deployed std: component must preview as unchanged after an upgrade. So each program in fixtures/std-pins is deployed
// to a sandbox, and the address, type and properties of every resource are compared with the file beside it.
//
// A difference means that users' resources would change. Put new behaviour behind a new input or a new component.
// Write the files again (vitest -u) only after adding to a program, and check that no existing line has changed.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { openStack, type StateDetails } from '../../src/index.js';
import { builtIn } from '../../stdlib/index.js';
import { tempFolder } from '../support/folder.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const FOLDER = fileURLToPath(new URL('fixtures/std-pins/', import.meta.url));
const PROGRAMS = readdirSync(FOLDER).filter((name) => name.endsWith('.yaml'));
const FILES = {
  'stacks/dev.yaml': 'sandbox: true\n',
  'code/index.mjs': 'export const handler = () => {};\n',
  'site/index.html': 'Hello',
  'manifests/a.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n---\napiVersion: a.example/v1\nkind: B\nmetadata: { name: b }\n',
  'sections/index.html': 'Hello',
  'sections/404.html': 'Lost',
  'sections/docs/index.html': 'Docs',
};

/** What chance or the sandbox chose, each with the reference that stands for it, such as `<network/vpc.id>`. */
function chosenValues(resources: readonly StateDetails[]): Map<string, string> {
  const chosen = new Map<string, string>();
  // The names that are generated for Terraform types end in random digits.
  for (const { address, inputs } of resources.filter(({ type }) => /^(azurerm|google)_/.test(type))) {
    for (const key of ['name', 'account_id', 'secret_id']) {
      const value = inputs[key];
      const isGenerated = typeof value === 'string' && /^shop-?dev\S*[\da-f]{6}$/.test(value);
      if (isGenerated && !chosen.has(value)) chosen.set(value, `<${address}.${key}>`);
    }
  }
  for (const key of ['name', 'result', 'id', 'arn', undefined]) {
    for (const { address, type, inputs, outputs } of resources) {
      // The built-in providers record a generated name among the inputs.
      const named = /^(aws|azure|gcp):/.test(type) && key === 'name' ? { name: inputs.name } : {};
      for (const [name, value] of Object.entries({ ...outputs, ...named })) {
        if (typeof value !== 'string' || name !== (key ?? name) || chosen.has(value)) continue;
        const isChosen =
          name in named
            ? /[\da-f]{6}$/.test(value)
            : /^(?=.*\d)[^\s"]{8,}$/.test(value) && !JSON.stringify(inputs).includes(value);
        if (isChosen || (type === 'random:String' && name === 'result')) chosen.set(value, `<${address}.${name}>`);
      }
    }
  }
  for (const { inputs } of resources.filter(({ type }) => type === 'core:Value')) chosen.delete(inputs.input as string);
  for (const value of chosen.keys()) if (/^(123456789012|[a-z]+-[a-z]+-\d[a-z]?)$/.test(value)) chosen.delete(value);
  return chosen;
}

function pinsOf(resources: readonly StateDetails[]): string {
  const pins = resources.map(({ address, type, inputs }) => [address, { type, properties: inputs }]);
  const text = stringify(Object.fromEntries(pins), { lineWidth: 0, sortMapEntries: true });
  const longestFirst = [...chosenValues(resources)].sort(([a], [b]) => b.length - a.length);
  return longestFirst.reduce((all, [value, reference]) => all.replaceAll(value, reference), text);
}

test.each(PROGRAMS)('the components of %s make what they have always made', async (name) => {
  const program = readFileSync(FOLDER + name, 'utf8');
  const dir = tempFolder({ ...FILES, 'drystone.yaml': program });
  const stack = await openStack({ dir, env: fence.env });
  await stack.up();
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  const components = Object.keys(parse(program).resources).sort();
  const resources: StateDetails[] = [];
  for (const component of components) resources.push(...(await stack.state.show(component)));
  resources.sort((a, b) => (a.address < b.address ? -1 : 1));
  await expect(pinsOf(resources)).toMatchFileSnapshot(FOLDER + name.replace(/yaml$/, 'pins'));
});

test('every component is in one of the programs', () => {
  const used = PROGRAMS.flatMap((name) => readFileSync(FOLDER + name, 'utf8').match(/(?<=type: std:)\w+/g) ?? []);
  const components = Object.entries(builtIn.modules).filter(([, { file }]) => /components[\\/][^\\/]+$/.test(file));
  expect([...new Set(used)].sort()).toEqual(components.map(([name]) => name).sort());
});
