// In a file of its own, because it needs a process that has loaded no SDK yet.
import { createRequire } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openProvider } from '../../../src/testing/index.js';
import aws from '../../../stdlib/providers/aws/index.js';

const loadedClients = () =>
  Object.keys(createRequire(import.meta.url).cache)
    .flatMap((file) => /@aws-sdk.client-([\w-]+).dist-cjs.index/.exec(file)?.[1] ?? [])
    .sort();

test('loads only the SDKs in use, and gives no warning', async () => {
  vi.stubEnv('AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED', undefined);
  const warnings = [vi.spyOn(process, 'emitWarning'), vi.spyOn(console, 'warn')];
  expect(loadedClients()).toEqual([]);

  const harness = await openProvider(aws);
  onTestFinished(() => harness.close());
  await harness.read(await harness.create('s3:Bucket', {}));
  expect(loadedClients()).toEqual(['s3', 'sts']);
  expect(warnings.flatMap(({ mock }): unknown[] => mock.calls)).toEqual([]);
  expect(process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED).toBeUndefined();
});
