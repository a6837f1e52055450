import { beforeAll, describe, expect, test } from 'vitest';
import type { Emulator, SandboxRequest, SandboxResponse } from '../../src/plugin/index.js';
import { conformanceCases } from '../../src/testing/index.js';
import gcp from '../../stdlib/providers/gcp/index.js';
import { emulator } from '../../stdlib/providers/gcp/sandbox/emulator.js';
import { BUCKET, DATASET, DATASETS, openGcp, TABLE } from '../stdlib/gcp/open-gcp.js';
import { samples } from '../stdlib/gcp/samples.js';
import { checkDiscovery, loadDiscovery, type Exchange } from './check-discovery.js';

let documents: Awaited<ReturnType<typeof loadDiscovery>>;
beforeAll(async () => {
  documents = await loadDiscovery();
});

function recording(exchanges: Exchange[]): Emulator {
  const json = (body: string | Uint8Array = ''): unknown =>
    body.length > 0 ? JSON.parse(Buffer.from(body).toString()) : undefined;
  const record = ({ method, rawPath, url, body }: SandboxRequest, response: SandboxResponse) => {
    exchanges.push({
      method,
      path: rawPath + url.search,
      request: json(body),
      status: response.status,
      reply: json(response.body),
    });
    return response;
  };
  return {
    handle: (request, storage) => record(request, emulator.handle(request, storage)),
    throttle: (request) => record(request, emulator.throttle(request)),
  };
}

/** Gives the methods that were called. */
function expectConforming(exchanges: Exchange[]) {
  const results = exchanges.map((exchange) => checkDiscovery(documents, exchange));
  expect(results.filter(({ faults }) => faults.length > 0)).toEqual([]);
  return new Set(results.map(({ method }) => method));
}

describe.each([undefined, 'throttling', 'lost-replies'] as const)('with faults: %s', (faults) => {
  test.each(samples)('every request and reply for $type is as Google describes it', async (sample) => {
    const exchanges: Exchange[] = [];
    for (const { run } of conformanceCases(gcp, sample, { faults, sandbox: recording(exchanges) })) await run();
    const resource = { [DATASET]: 'bigquery.datasets', [BUCKET]: 'storage.buckets' }[sample.type] ?? 'bigquery.tables';
    const methods = expectConforming(exchanges);
    for (const verb of ['insert', 'get', 'patch', 'delete']) expect(methods).toContain(`${resource}.${verb}`);
  });
});

test('so are the lists, and the deletes of what is not empty', async () => {
  const exchanges: Exchange[] = [];
  const { harness, outside } = await openGcp({ sandbox: recording(exchanges) });
  const dataset = await harness.create(DATASET, { name: 'sales' });
  await harness.create(TABLE, { dataset: 'sales' });
  const bucket = await harness.create(BUCKET, { name: 'files', forceDestroy: true });
  await outside('POST', 'upload/storage/v1/b/files/o?uploadType=media&name=a/b', 'x');
  exchanges.length = 0;

  await outside('GET', DATASETS);
  await outside('GET', 'storage/v1/b?project=sandbox-project');
  await expect(harness.delete(dataset)).rejects.toMatchObject({ code: 'not-empty' });
  await harness.delete(bucket);
  expect([...expectConforming(exchanges)]).toEqual(
    expect.arrayContaining([
      'bigquery.datasets.list',
      'bigquery.tables.list',
      'storage.buckets.list',
      'storage.objects.list',
      'storage.objects.delete',
    ]),
  );
});

describe('the check can fail', () => {
  const table = { method: 'POST', path: `/${DATASETS}/d/tables`, request: {}, status: 200, reply: {} };
  const bucket = { ...table, path: '/storage/v1/b?project=p', request: { name: 'files' } };

  test.each<[Exchange, string]>([
    [{ ...table, path: `/${DATASETS}/d/views` }, `no method POST /${DATASETS}/d/views`],
    [{ ...table, path: `${table.path}?force=true` }, 'query.force is unknown'],
    [{ ...table, request: { schema: { fields: [{ kind: 'x' }] } } }, 'request.schema.fields[0].kind is unknown'],
    [{ ...table, request: { numRows: '1' } }, 'request.numRows is read-only'],
    [{ ...table, request: { description: null } }, 'request.description is null, not string'],
    [{ ...table, request: { defaultRoundingMode: 'UP' } }, 'request.defaultRoundingMode is none of its choices'],
    [{ ...table, reply: { creationTime: 5 } }, 'reply.creationTime is integer, not string'],
    [{ ...table, status: 404, reply: { message: 'no' } }, 'reply is not an error in Google’s shape'],
    [{ ...bucket, path: '/storage/v1/b' }, 'query.project is missing'],
    [{ ...bucket, request: {} }, 'request.name is missing'],
    [{ ...bucket, reply: { timeCreated: 'today' } }, 'reply.timeCreated is no date-time'],
  ])('on fault %#', (exchange, fault) => {
    expect(checkDiscovery(documents, exchange).faults).toEqual([fault]);
  });
});
