// A project in a temporary folder, driven through the API, whose provider `fake` is a FakeCloud in this process.
import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { DrystoneError, openStack, type Report, type StackEvent, type StackOptions } from '../../src/index.js';
import { FakeCloud, fakeProvider } from './fake-cloud.js';
import { readFiles, tempFolder, writeFiles } from './folder.js';

export async function failure(promise: Promise<unknown>): Promise<DrystoneError> {
  const thrown = await promise.then(
    (result) => new Error(`It should have failed, and gave ${JSON.stringify(result)}`),
    (error: unknown) => error,
  );
  if (thrown instanceof DrystoneError) return thrown;
  throw thrown;
}

export const codesOf = ({ diagnostics }: { diagnostics: readonly { code: string }[] }) =>
  diagnostics.map(({ code }) => code);
export const actionsOf = (report: Report | undefined) =>
  report?.changes.map(({ action, address }) => `${action} ${address}`);

const PROVIDERS = 'fake: { source: ./fake.js }';

export async function fakeProject({
  placeless = false,
  stackFile = '',
  ...options
}: StackOptions & { placeless?: boolean; stackFile?: string } = {}) {
  const cloud = new FakeCloud();
  const handle = `fake-${randomUUID()}`;
  Reflect.set(globalThis, handle, fakeProvider(cloud, { placeless }));
  onTestFinished(() => void Reflect.deleteProperty(globalThis, handle));
  const dir = tempFolder({
    'fake.js': `export default globalThis['${handle}'];`,
    'stacks/dev.yaml': stackFile,
    'drystone.yaml': 'name: shop',
  });
  const events: StackEvent[] = [];
  const open = (more: StackOptions = {}) =>
    openStack({ dir, host: { tell: (event) => void events.push(event) }, ...options, ...more });
  const stack = await open();

  /** Each resource is one line of YAML, and the first is on line 3. */
  const write = (resources: string[], { providers = PROVIDERS, rest = '' } = {}) =>
    writeFiles(dir, {
      'drystone.yaml': `name: shop\nresources:\n${resources.map((line) => `  ${line}\n`).join('')}providers: { ${providers} }\n${rest}`,
    });

  return {
    cloud,
    dir,
    events,
    stack,
    open,
    write,
    stateFiles: () => readFiles(`${dir}/.drystone`),
    addresses: async () =>
      (await stack.state.list()).map(({ address, status }) => (status ? `${address} ${status}` : address)),
    /** Deploys, and forgets the calls that it took. */
    deploy: async (...args: Parameters<typeof write>) => {
      write(...args);
      const report = await stack.up({ allowDataLoss: true });
      cloud.takeLog();
      return report;
    },
  };
}

/** One resource of the fake provider as a line of YAML. Its object is known in the cloud's log by the same name. */
export function thing(name: string, properties = '', options = '', type = 'Thing') {
  return `${name}: { type: "fake:${type}", properties: { label: ${name}, ${properties} }, options: { ${options} } }`;
}
