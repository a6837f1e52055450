import { openStack } from '../../../src/index.js';
import { tempFolder, writeFiles } from '../../support/folder.js';
import { openGcp } from './open-gcp.js';

/** A stack whose provider points at an emulator, which the test can also call directly and share with another stack. */
export async function gcpProject(shared?: Awaited<ReturnType<typeof openGcp>>) {
  const { harness, outside } = shared ?? (await openGcp());
  const dir = tempFolder({ 'drystone.yaml': 'name: shop', 'stacks/dev.yaml': '' });
  const stack = await openStack({ dir });
  const providers = { gcp: { config: { project: 'sandbox-project', endpoint: harness.url } } };
  const write = (resources: object) =>
    writeFiles(dir, { 'drystone.yaml': JSON.stringify({ name: 'shop', providers, resources }) });

  return {
    harness,
    outside,
    stack,
    write,
    deploy: (resources: object) => {
      write(resources);
      return stack.up();
    },
    preview: (resources: object) => {
      write(resources);
      return stack.preview();
    },
    /** Makes the records like those of the first release, which have no `ownership`. */
    forgetOwnership: async () => {
      const state: unknown = JSON.parse(await stack.state.export(), (key, value) =>
        key === 'ownership' ? undefined : value,
      );
      writeFiles(dir, { 'old.json': JSON.stringify(state) });
      await stack.state.import('old.json');
    },
  };
}

/** A resource for a program. `type` is without the provider's prefix. */
export function resourceOf(type: string, properties: object, options: object = {}) {
  return { type: `gcp:${type}`, properties, options };
}
