/** The adapter for Pulumi's providers. Only a connection and the first look at a schema start a provider's program. */
import { open, realpath } from 'node:fs/promises';
import { Failure, messageOf } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import type { Access, VersionWish } from '../../plugin/plugin-loader.js';
import type { Answer, Provider } from '../../plugin/provider-contract.js';
import type { PackageSpec } from '../../pulumi/package-schema.js';
import { cacheFolder } from '../cache-folder.js';
import { catchFailure } from '../catch-failure.js';
import { confinedEnvironment, NO_STUB } from '../process/confined-environment.js';
import { startFailure } from '../process/provider-process.js';
import { cachedSchema } from '../schema-cache.js';
import { rehearseFromSchema } from '../simulated/from-schema.js';
import { isVersion, newestFirst, parseConstraint, satisfies } from '../version-constraint.js';
import { Client, unlessUnimplemented } from './client.js';
import { connect, typeIn } from './connect.js';
import { construct } from './construct.js';
import { locatePlugin, type LocateRequest } from './locate-plugin.js';
import { planFromSchema } from './plan-from-schema.js';
import { PluginProcess, type Launch } from './plugin-process.js';
import { declarePackage } from './schema.js';

export type OpenRequest = LocateRequest & VersionWish & { readonly access?: Access | undefined };

function parseSchema(text: string, subject: string): PackageSpec {
  try {
    const spec = JSON.parse(text) as PackageSpec;
    if (typeof spec.name === 'string') return spec;
    throw new Error('it has no name');
  } catch (thrown) {
    const message = `${subject} has no schema that can be used: ${text ? messageOf(thrown) : 'it gives none'}`;
    const hint = "Drystone learns a provider's types from the call GetSchema. Ask its maintainers to add that.";
    throw new Failure({ code: 'provider-error', message, hint });
  }
}

/** The program is never configured here, and gets no credentials. */
async function askForSchema(launch: Launch): Promise<Buffer> {
  const plugin = await PluginProcess.start({ ...launch, env: confinedEnvironment(launch.env, NO_STUB) });
  try {
    const answer = await plugin.call('GetSchema', {}).catch(unlessUnimplemented);
    const info = await plugin.call('GetPluginInfo', {}).catch(unlessUnimplemented);
    const spec = parseSchema(answer?.schema ?? '', launch.subject);
    return Buffer.from(JSON.stringify({ ...spec, version: (info?.version || spec.version)?.replace(/^v/, '') }));
  } finally {
    await plugin.close();
  }
}

/** A script stays the same when the code that it runs changes. */
async function stampOf({ subject, binary }: Launch): Promise<{ readonly key: string; readonly mayBeStale: boolean }> {
  const file = await open(binary).catch((thrown: unknown) => Promise.reject(startFailure(subject, binary, thrown)));
  try {
    const { size, mtimeMs, ctimeMs } = await file.stat();
    const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0);
    const key = `1 pulumi ${await realpath(binary)} ${size} ${mtimeMs} ${ctimeMs}`;
    return { key, mayBeStale: buffer.equals(Buffer.from('#!')) };
  } finally {
    await file.close();
  }
}

/** Without a constraint, it must be no older than the version that wrote the state. */
function checkVersion(subject: string, version: string | undefined, { constraint, recorded }: VersionWish): void {
  const isOlder = version && recorded && isVersion(version) && newestFirst([recorded, version])[0] !== version;
  if (constraint ? parseConstraint(constraint)(version ?? '') : !isOlder) return;
  const wanted = constraint ? `the program asks for ${constraint}` : `this stack was deployed with ${recorded}`;
  const message = `${subject} has ${version ? `the version ${version}` : 'no version'}, and ${wanted}`;
  const hint = 'Install that version, or write the one that you have under "version".';
  throw new Failure({ code: 'provider-not-installed', message, hint });
}

function providerOf(launch: Launch, spec: PackageSpec, version: string | undefined): Provider {
  const types = declarePackage(spec);
  const provider: Provider = {
    version,
    satisfies: (constraint) => satisfies(version ?? '', constraint),
    description: `The Pulumi provider ${spec.name}`,
    traits: {
      planMakesCalls: true,
      keepsPrivateNotes: true,
      looseInputs: false,
      unknownRelations: true,
      unknownFiles: true,
    },
    settings: types.settings,
    resourceTypes: [...types.resources.names, ...types.components.names],
    lookupTypes: types.functions.names,
    resourceSchema: (type) => (types.resources.get(type) ?? types.components.get(type))?.schema,
    lookupSchema: (type) => types.functions.get(type)?.schema,
    packageName: spec.name,
    construct: (request) => construct(launch, types, request),
    sandbox: undefined,
    simulator: {
      exact: false,
      settings: [],
      open: (_config, context) => Promise.resolve({ ok: true, value: rehearseFromSchema(provider, {}, context) }),
    },
    offline: (_config, { files }) => ({
      plan: (request) =>
        catchFailure([request.inputs], () =>
          Promise.resolve(planFromSchema(typeIn(types.resources, request.type), request, files)),
        ),
    }),
    connect: (config, context) => connect(new Client({ ...launch, env: context.env }, types, config, context)),
  };
  return provider;
}

export function openPulumiProvider(request: OpenRequest): Promise<Answer<Provider>> {
  const { source, dir, env, access } = request;
  const subject = `the Pulumi provider ${source}`;
  return catchFailure([], async () => {
    const { binary, version: installed } = locatePlugin(request);
    const launch = { subject, binary, dir, env };
    const wanted = { subject, cache: cacheFolder(env), access, ...(await stampOf(launch)) };
    const spec = parseSchema(decodeText(await cachedSchema(wanted, () => askForSchema(launch))).text, subject);
    const version = installed ?? spec.version;
    checkVersion(subject, version, request);
    return providerOf(launch, spec, version);
  });
}
