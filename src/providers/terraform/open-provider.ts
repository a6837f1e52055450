import type { Mapping } from '../../core/value.js';
import type { VersionWish } from '../../plugin/plugin-loader.js';
import type { Answer, Provider, ProviderContext } from '../../plugin/provider-contract.js';
import { adoptInstance, type Adopted, type StateInstance } from './adopt-instance.js';
import { connect, type TerraformConnection } from './connect.js';
import { cacheFolder, locateProvider, type LocatedProvider, type LocateRequest } from './install/locate-provider.js';
import { isStateOnly } from './known-types.js';
import { planObject } from './plan-object.js';
import { declareSettings, declareType } from './schema/declare.js';
import { loadSchema } from './schema/load-schema.js';
import { answer, Session } from './session.js';

export interface TerraformProvider extends Provider {
  readonly version: string;
  connect(config: Mapping, context: ProviderContext): Promise<Answer<TerraformConnection>>;
  /** Turns an instance from a Terraform state file into an object and its properties, with no settings or network. */
  adopt(instance: StateInstance, fallbackId: string): Promise<Answer<Adopted>>;
}

function providerOf(offline: Session): TerraformProvider {
  const { schema, version, launch } = offline;
  const kind = { stateOnly: isStateOnly(launch.source), escapesSandbox: false };
  return {
    version,
    description: `The Terraform provider ${launch.source}`,
    settings: declareSettings(schema.settings),
    resourceTypes: schema.resources.names(),
    lookupTypes: schema.dataSources.names(),
    resourceSchema(type) {
      const found = schema.resources.get(type);
      return found && Object.assign(declareType(found), kind);
    },
    lookupSchema(type) {
      const found = schema.dataSources.get(type);
      return found && declareType(found);
    },
    sandbox: undefined,
    offline: (_config, { name }) => ({ plan: (request) => planObject(offline, request, name) }),
    connect: (config, context) => connect(offline, config, context),
    adopt: (instance, fallbackId) => adoptInstance(offline, instance, fallbackId),
  };
}

/** It starts the binary only if the schema is not in the cache. */
function openLocated(
  { source, dir, env }: LocateRequest,
  { binary, version, cacheKey }: LocatedProvider,
): Promise<Answer<TerraformProvider>> {
  const launch = { source, binary, dir, env };
  return answer([], async () =>
    providerOf(new Session(launch, await loadSchema(launch, cacheFolder(env), cacheKey), version)),
  );
}

/** Finds or installs the provider. It is never older than `recorded`, the version that wrote the state. */
export async function openTerraformProvider(request: LocateRequest & VersionWish): Promise<Answer<TerraformProvider>> {
  const { recorded, constraint = recorded && `>= ${recorded}` } = request;
  const located = await locateProvider({ ...request, constraint });
  return located.ok ? openLocated(request, located.value) : located;
}
