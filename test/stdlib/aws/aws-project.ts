import { openStack, type JsonObject, type UpOptions } from '../../../src/index.js';
import { tempFolder, writeFiles } from '../../support/folder.js';

export const resource = (type: string, properties: object, options: object = {}) => ({
  type: `aws:${type}`,
  properties,
  options,
});

/** A project with the stacks dev and prod, against an endpoint or else in the sandbox. */
export async function awsProject(endpoint?: string) {
  const stackFile = endpoint ? '' : 'sandbox: true';
  const dir = tempFolder({ 'stacks/dev.yaml': stackFile, 'stacks/prod.yaml': stackFile });
  const config: JsonObject = { region: 'us-east-1', ...(endpoint && { endpoint }) };
  const write = (resources: object) =>
    writeFiles(dir, { 'drystone.yaml': JSON.stringify({ name: 'shop', providers: { aws: { config } }, resources }) });
  write({});
  const [dev, prod] = [await openStack({ dir, stack: 'dev' }), await openStack({ dir, stack: 'prod' })];
  return {
    dev,
    prod,
    write,
    /** Deploys to prod. */
    up: (resources: object, options?: UpOptions) => {
      write(resources);
      return prod.up(options);
    },
  };
}
