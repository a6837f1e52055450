import type { Mapping } from '../../core/value.js';
import type { VersionWish } from '../../plugin/plugin-loader.js';
import type { Answer, Provider, ProviderContext, ResourceSchema } from '../../plugin/provider-contract.js';
import { adoptInstance, type Adopted, type StateInstance } from './adopt-instance.js';
import { connect, type TerraformConnection } from './connect.js';
import { labelRules } from './facts/generated-names.js';
import { isStateOnly, usesNetwork } from './facts/known-providers.js';
import { originIn, settingsIn } from './facts/output-kinds.js';
import { placeFor } from './facts/place-of.js';
import { cacheFolder, locateProvider, type LocatedProvider, type LocateRequest } from './install/locate-provider.js';
import { satisfies } from '../version-constraint.js';
import { planObject } from './plan-object.js';
import { UNCONFIGURED } from './protocol/confinement.js';
import { recipeFor } from './sandbox/recipes.js';
import { rehearse } from './sandbox/rehearse.js';
import { sameObject } from './same-object.js';
import { declareSettings, declareType } from './schema/declare.js';
import { loadSchema } from './schema/load-schema.js';
import { catchFailure } from '../catch-failure.js';
import { ProviderClient } from './provider-client.js';
import { resourceType, type ResourceType } from './stored-object.js';
import { tidyInputs } from './values/tidy-inputs.js';

export interface TerraformProvider extends Provider {
  readonly version: string;
  connect(config: Mapping, context: ProviderContext): Promise<Answer<TerraformConnection>>;
  /** Like a connection's `sameObject`, but it needs no settings or network. */
  readonly sameObject: TerraformConnection['sameObject'];
  /** Turns an instance from a Terraform state file into an object and its properties, with no settings or network. */
  adopt(instance: StateInstance, fallbackId: string): Promise<Answer<Adopted>>;
}

function resourceSchemaOf(type: ResourceType): ResourceSchema {
  const { name, shape, client } = type;
  const nameInput = labelRules(name, shape)?.input;
  return Object.assign(declareType(type, nameInput), {
    nameInput,
    stateOnly: isStateOnly(client.launch.source),
    escapesSandbox: false,
    normalize: (inputs: Mapping) => tidyInputs(shape, inputs) as Mapping,
    settingsIn: (outputs: Mapping) => settingsIn(shape, outputs) as Mapping,
    originIn: (outputs: Mapping) => originIn(shape, outputs),
    placeFor: (place: Mapping, inputs: Mapping) => placeFor(type, place, inputs),
  });
}

function providerOf(offline: ProviderClient): TerraformProvider {
  const { schema, version, launch } = offline;
  const isReal = !isStateOnly(launch.source);
  const recipe = recipeFor(launch.source);
  const schemas = new Map<string, ResourceSchema>();
  return {
    version,
    satisfies: (constraint) => satisfies(version, constraint),
    description: `The Terraform provider ${launch.source}`,
    traits: {
      planMakesCalls: true,
      keepsPrivateNotes: true,
      looseInputs: true,
      unknownRelations: isReal,
      unknownFiles: isReal,
    },
    settings: declareSettings(schema.settings),
    resourceTypes: schema.resources.names(),
    lookupTypes: schema.dataSources.names(),
    resourceSchema(type) {
      if (!schemas.has(type) && schema.resources.get(type))
        schemas.set(type, resourceSchemaOf(resourceType(offline, type)));
      return schemas.get(type);
    },
    lookupSchema(type) {
      const found = schema.dataSources.get(type);
      const escapesSandbox = (inputs: Mapping): boolean => !isReal && usesNetwork(type, inputs);
      return found && Object.assign(declareType(found), { escapesSandbox });
    },
    sandbox: isReal ? undefined : 'not-needed',
    simulator: {
      exact: recipe !== undefined,
      settings: recipe?.copied ?? [],
      open: (config, context) => rehearse(offline, config, context),
    },
    offline: (_config, context) => ({ plan: (request) => planObject(offline, request, context) }),
    connect: (config, context) => connect(offline, config, context),
    sameObject: (type, a, b) => sameObject(resourceType(offline, type), a, b),
    adopt: (instance, fallbackId) => adoptInstance(offline, instance, fallbackId),
  };
}

/** Opens an installed provider. The binary is started only if its schema is not in the cache. */
function openLocated(
  { source, dir, env, access }: LocateRequest,
  { binary, version, cacheKey }: LocatedProvider,
): Promise<Answer<TerraformProvider>> {
  const launch = { source, binary, dir, env, confinement: UNCONFIGURED };
  return catchFailure([], async () =>
    providerOf(new ProviderClient(launch, await loadSchema(launch, cacheFolder(env), cacheKey, access), version)),
  );
}

/** Finds or installs the provider. It is never older than `recorded`, the version that wrote the state. */
export async function openTerraformProvider(request: LocateRequest & VersionWish): Promise<Answer<TerraformProvider>> {
  const { recorded, constraint = recorded && `>= ${recorded}` } = request;
  const located = await locateProvider({ ...request, constraint });
  return located.ok ? openLocated(request, located.value) : located;
}
