import { expect, onTestFinished, test } from 'vitest';
import { azureAt } from '../../stdlib/providers/azure/client/azure.js';
import { isGone } from '../../stdlib/providers/azure/client/failure.js';
import { firstNames } from '../../stdlib/providers/azure/refusals.js';
import { startAzurite } from '../support/azurite.js';

test("the Azure provider lists a container's blobs, and takes only a missing container for gone", async () => {
  const { url, account, key, stop } = await startAzurite();
  onTestFinished(stop);
  const azure = azureAt({ subscription: 'unused', endpoint: url });
  const open = (signedWith: string) => azure.blobs({ account, serviceUrl: '', name: 'box', key: signedWith });
  const list = async (signedWith = key) =>
    firstNames((await open(signedWith)).listBlobsFlat({ includeVersions: true }), ({ name }) => name);

  await expect(list()).rejects.toSatisfy(isGone);
  const container = await open(key);
  await container.create();
  expect(await list()).toEqual([]);
  await container.getBlockBlobClient('half.pdf').stageBlock(btoa('1'), 'x', 1);
  const unfinished = container.listBlobsFlat({ includeVersions: true, includeUncommitedBlobs: true });
  expect(await firstNames(unfinished, ({ name }) => name)).toEqual(['half.pdf']);
  await container.uploadBlockBlob('tax.pdf', 'x', 1);
  expect(await list()).toEqual(['tax.pdf']);
  const refusal = await list(btoa('another key')).catch((thrown) => thrown);
  expect([refusal.statusCode, isGone(refusal)]).toEqual([403, false]);
});
