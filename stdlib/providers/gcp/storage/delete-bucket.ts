import { setMaxListeners } from 'node:events';
import { ProviderError } from '../../../../src/plugin/index.js';
import { hasStatus } from '../api/api-failure.js';
import { pagesOf, persist, type Call } from '../api/call-api.js';
import { deleteObject } from '../owned-object.js';

const AT_ONCE = 16;

interface FileVersion {
  readonly name: string;
  readonly generation: string;
}

/** Google itself refuses to delete a bucket that is not empty, so nothing can slip in after a check. */
export async function deleteBucket(call: Call, name: string, forceDestroy: boolean): Promise<void> {
  const bucket = {
    service: 'storage',
    resource: () => call.client.bucket(name),
    what: `the bucket "${name}"`,
  } as const;
  const attempt = async (): Promise<void> => {
    if (forceDestroy) await emptyBucket(call, name);
    await deleteObject(call, bucket);
  };
  try {
    await persist(call, attempt, (thrown, tries) => hasStatus(thrown, 409) && tries < 4);
  } catch (thrown) {
    if (!hasStatus(thrown, 409) || !/not empty/i.test(thrown.message)) throw thrown;
    throw new ProviderError(
      `${bucket.what} was not deleted, because it still holds files or earlier versions of files`,
      {
        code: 'not-empty',
        hint: forceDestroy
          ? 'Something keeps adding files to it. Stop that, and run the command again.'
          : 'Move or delete the files. To delete them with the bucket, set "forceDestroy: true" and run "up" first.',
      },
    );
  }
}

async function emptyBucket(outer: Call, bucket: string): Promise<void> {
  // Each running delete listens to the signal, and Node would print a warning at the eleventh.
  const call = { ...outer, signal: AbortSignal.any([outer.signal]) };
  setMaxListeners(2 * AT_ONCE, call.signal);
  const path = ['b', bucket, 'o'];
  const listing = { service: 'storage', path, query: { versions: 'true' }, what: `the files in "${bucket}"` } as const;
  const deleteVersion = ({ name, generation }: FileVersion): Promise<void> =>
    deleteObject(call, {
      service: 'storage',
      resource: async () => (await call.client.bucket(bucket)).file(name, { generation }),
      what: `the file "${name}"`,
    });
  let deleted = 0;
  for await (const { items = [] } of pagesOf<{ items?: FileVersion[] }>(call, listing)) {
    for (let start = 0; start < items.length; start += AT_ONCE) {
      const deletes = items.slice(start, start + AT_ONCE).map(deleteVersion);
      // No delete may still be running when a failure is reported.
      await Promise.allSettled(deletes);
      await Promise.all(deletes);
    }
    deleted += items.length;
    if (deleted > 0) call.progress(`deleted ${deleted} of its files`);
  }
}
