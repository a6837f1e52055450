import { onTestFinished } from 'vitest';
import type { Untyped } from '../../../src/plugin/define-resource.js';
import { openProvider, type HarnessOptions } from '../../../src/testing/index.js';
import gcp from '../../../stdlib/providers/gcp/index.js';

export const DATASET = 'bigquery:Dataset';
export const TABLE = 'bigquery:Table';
export const VIEW = 'bigquery:View';
export const BUCKET = 'storage:Bucket';
export const DATASETS = 'bigquery/v2/projects/sandbox-project/datasets';

export async function openGcp(options: HarnessOptions = {}) {
  const harness = await openProvider(gcp, { name: 'gcp', ...options });
  onTestFinished(() => harness.close());
  /** Calls the emulator behind the provider's back. */
  const outside = async (method: string, path: string, body?: unknown): Promise<Untyped> => {
    const headers = { 'content-type': 'application/json' };
    const reply = await fetch(`${harness.url}/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
    return text && JSON.parse(text);
  };
  return { harness, outside };
}
