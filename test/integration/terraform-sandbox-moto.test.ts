// One program is deployed to a sandbox and to moto with the real aws provider. The same edits must then plan alike.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { writeFiles } from '../support/folder.js';
import { startMoto } from '../support/moto.js';
import { actionsIn, terraformProject } from '../support/terraform-project.js';
import { AWS_SETTINGS, fenceProviders } from '../support/terraform.js';

type Edit = 'update' | 'replace';
type Entry = { type: string; properties: object; options?: object } & Partial<Record<Edit, object>>;
type Project = ReturnType<typeof terraformProject>;

const TEXT = readFileSync(new URL('fixtures/sandbox-moto.yaml', import.meta.url), 'utf8');
const ENTRIES: Record<string, Entry> = parse(TEXT);
const NAMES = Object.keys(ENTRIES);

function programWith(edit?: Edit, edited: string[] = []) {
  const resources = Object.entries(ENTRIES).map(([name, { type, properties, options, ...edits }]) => [
    name,
    { type, options, properties: { ...properties, ...(edit && edited.includes(name) && edits[edit]) } },
  ]);
  return {
    name: 'shop',
    providers: { aws: { source: 'terraform:hashicorp/aws', config: AWS_SETTINGS } },
    resources: Object.fromEntries(resources),
  };
}

/** The length of the longest chain of references that starts at a resource. */
function depthOf(name: string): number {
  const references = JSON.stringify(ENTRIES[name]!.properties).matchAll(/\$\{(\w+)\./g);
  return Math.max(0, ...Array.from(references, ([, other]) => depthOf(other!) + 1));
}

/** No resource of a round refers to another, so that an edit's action is never hidden by that of a dependency. */
const ROUNDS = (['update', 'replace'] as const).flatMap((edit) =>
  [...new Set(NAMES.map(depthOf))]
    .map((depth) => ({ edit, edited: NAMES.filter((name) => ENTRIES[name]![edit] && depthOf(name) === depth) }))
    .filter(({ edited }) => edited.length > 0),
);

/** Every id and ARN among the outputs, by resource and attribute. */
async function identifiersIn(project: Project) {
  const { state } = await project.open();
  const found: Record<string, string> = {};
  for (const name of NAMES) {
    const [details] = await state.show(name);
    for (const [key, value] of Object.entries(details!.outputs))
      if (/(^|_)(id|arn)$/.test(key) && typeof value === 'string' && value) found[`${name}.${key}`] = value;
  }
  return found;
}

const RANDOM_PART =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![a-z\d])(?!123456789012)(?=[a-z]*\d)[a-z\d]{6,}|AbCdEf|(?<=-az)\d/gi;
const WORDS = new Set(TEXT.split(/[^\w-]+/));

/** True if the two differ only where the sandbox's value is random, and moto has nothing from the program there. */
function haveSameForm(invented: string, real: string) {
  const fixedParts = invented.split(RANDOM_PART).map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const pattern = fixedParts.join('([A-Za-z\\d]+|[\\da-f-]{36})');
  // On moto the provider does not ask for the account, and leaves it out of the ARNs that it builds itself.
  const match = new RegExp(`^${pattern.replace(/(?<=us-east-1:)123456789012/g, '(?:$&)?')}$`).exec(real);
  return match !== null && !match.slice(1).some((part) => WORDS.has(part));
}

test('a sandbox and moto agree on each action, and on the form of ids and ARNs', { timeout: 600_000 }, async () => {
  const [fence, moto] = await Promise.all([fenceProviders(), startMoto()]);
  onTestFinished(() => moto.stop().finally(() => fence.close()));
  await fence.admit(moto.url);
  const real = terraformProject({ ...fence.env, AWS_ENDPOINT_URL: moto.url }, programWith());
  const sandbox = terraformProject(fence.env, programWith());
  writeFiles(sandbox.dir, { 'stacks/dev.yaml': 'sandbox: true\n' });
  const inBoth = <T>(work: (project: Project) => Promise<T>) => Promise.all([work(real), work(sandbox)]);

  const editedTypes = ROUNDS.flatMap(({ edited }) => edited.map((name) => ENTRIES[name]!.type));
  expect(new Set(editedTypes).size).toBe(NAMES.length);
  expect(NAMES.length).toBeGreaterThanOrEqual(40);
  await inBoth((project) => project.deploy());

  const [theirs, ours] = await inBoth(identifiersIn);
  // AWS gives every VPC a set of DHCP options, but moto has the word `default` there.
  delete theirs['vpc.dhcp_options_id'];
  const unlike = Object.entries(theirs)
    .filter(([key, value]) => value !== ours[key] && !haveSameForm(ours[key] ?? '', value))
    .map(([key, value]) => `${key}: ${ours[key]} against ${value}`);
  expect(Object.keys(theirs).length).toBeGreaterThan(2 * NAMES.length);
  expect.soft(unlike).toEqual([]);

  for (const { edit, edited } of ROUNDS) {
    const [expected, actual] = await inBoth(async (project) => {
      project.write(programWith(edit, edited));
      return actionsIn(await (await project.open()).preview({ refresh: false }));
    });
    const round = `${edit} ${edited.join(', ')}`;
    expect.soft(expected, round).toMatchObject(Object.fromEntries(edited.map((name) => [name, edit])));
    expect.soft(actual, round).toEqual(expected);
  }

  // Each deploy checks that the next plan is empty.
  for (const edit of ['update', 'replace'] as const) {
    sandbox.write(programWith(edit, NAMES));
    expect(Object.values(actionsIn(await sandbox.deploy()))).toContain(edit);
  }
});
