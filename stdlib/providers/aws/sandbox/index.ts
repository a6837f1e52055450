import type { Emulator, SandboxRequest, SandboxResponse } from '../../../../src/plugin/index.js';
import { Refusal, type Call } from './call.js';
import { cloudControlOperations } from './cloud-control/requests.js';
import { itemOperations } from './dynamodb/items.js';
import { settingOperations } from './dynamodb/table-settings.js';
import { tableOperations } from './dynamodb/tables.js';
import { jsonRefusal, serveJson } from './json-protocol.js';
import { s3Refusal, serveS3 } from './s3/serve-s3.js';
import { secretOperations } from './secrets-manager.js';
import { serveSts, stsRefusal } from './sts.js';

interface EmulatedService {
  readonly serve: (call: Call) => SandboxResponse;
  readonly refuse: (refusal: Refusal) => SandboxResponse;
  readonly slowDown: readonly [code: string, message: string, status?: number];
}

const cloudControl = cloudControlOperations();
const dynamoDbOperations = { ...tableOperations, ...settingOperations, ...itemOperations };

const SERVICES = new Map<string, EmulatedService>([
  ['sts', { serve: serveSts, refuse: stsRefusal, slowDown: ['Throttling', 'Rate exceeded'] }],
  [
    'cloudcontrolapi',
    {
      serve: (call) => serveJson(cloudControl, call),
      refuse: jsonRefusal,
      slowDown: ['ThrottlingException', 'Rate exceeded'],
    },
  ],
  [
    'dynamodb',
    {
      serve: (call) => serveJson(dynamoDbOperations, call),
      refuse: jsonRefusal,
      slowDown: ['ThrottlingException', 'The rate of control plane requests made by this account is too high'],
    },
  ],
  ['s3', { serve: serveS3, refuse: s3Refusal, slowDown: ['SlowDown', 'Please reduce your request rate', 503] }],
  [
    'secretsmanager',
    {
      serve: (call) => serveJson(secretOperations, call),
      refuse: jsonRefusal,
      slowDown: ['ThrottlingException', 'Rate exceeded'],
    },
  ],
]);

/** One address serves every service and region: a request's signature says which it is meant for. */
function routeOf({ headers }: SandboxRequest): { service: EmulatedService | undefined; region: string } {
  const [, region = '', name = ''] =
    /\/\d{8}\/([\w-]+)\/([\w-]+)\/aws4_request/.exec(headers.authorization ?? '') ?? [];
  return { service: SERVICES.get(name), region };
}

function unknownService(): SandboxResponse {
  const message = `The sandbox takes requests that are signed for ${[...SERVICES.keys()].join(', ')}`;
  return jsonRefusal(new Refusal('MissingAuthenticationTokenException', message, 403));
}

export const emulator: Emulator = {
  handle(request, storage) {
    const { service, region } = routeOf(request);
    if (!service) return unknownService();
    try {
      return service.serve({ request, storage, region });
    } catch (thrown) {
      if (thrown instanceof Refusal) return service.refuse(thrown);
      throw thrown;
    }
  },
  throttle(request) {
    const { service } = routeOf(request);
    return service ? service.refuse(new Refusal(...service.slowDown)) : unknownService();
  },
};
