import type { SandboxResponse } from '../../../../../src/plugin/index.js';
import { Refusal, type Call } from '../call.js';
import { xmlReply } from '../xml.js';
import { accountRoutes, bucketRoutes, type Routes } from './buckets.js';
import { listVersions } from './list-versions.js';
import { deleteObjects, objectRoutes } from './objects.js';

/** The query parameters that are arguments. Any other parameter names a subresource, such as `cors`. */
const ARGUMENTS = /^(x-id|versionId|prefix|max-keys|max-buckets|key-marker|version-id-marker|encoding-type)$/;

const wholeBucketRoutes: Routes = { ...bucketRoutes, 'GET versions': listVersions, 'POST delete': deleteObjects };

export function serveS3(call: Call): SandboxResponse {
  const { method, rawPath, url } = call.request;
  const [, bucket = '', ...rest] = rawPath.split('/');
  const key = decodeKey(rest.join('/'));
  const routes = key ? objectRoutes : bucket ? wholeBucketRoutes : accountRoutes;
  const route = [method, ...[...url.searchParams.keys()].filter((word) => !ARGUMENTS.test(word))].join(' ');
  const handle = Object.hasOwn(routes, route) ? routes[route] : undefined;
  if (!handle) throw new Refusal('NotImplemented', `The sandbox does not emulate "${route}" here`);
  return handle({ ...call, bucket, key, query: url.searchParams });
}

function decodeKey(raw: string): string {
  try {
    return decodeURIComponent(raw);
  } catch {
    throw new Refusal('InvalidURI', "Couldn't parse the specified URI");
  }
}

export function s3Refusal({ code, message, status }: Refusal): SandboxResponse {
  return xmlReply('Error', { Code: code, Message: message }, status);
}
