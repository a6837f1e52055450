/** Finds or makes a provider for each one of an export. Unlike Terraform's state, an export has their settings. */
import { conformFields } from '../../../core/conform.js';
import { Failure, warning } from '../../../core/diagnostic.js';
import { keysOf, mapChildren, sameValue, Secret, withFields, type Mapping } from '../../../core/value.js';
import { bind, type EngineContext, type Instances } from '../../../engine/index.js';
import { nameOfSource, PULUMI_PREFIX } from '../../../plugin/plugin-loader.js';
import { providerName, valueOrFail } from '../../../project/declared-providers.js';
import { compatibleWith } from '../../../providers/version-constraint.js';
import { mapPackage, mapType } from '../../../pulumi/names/index.js';
import { markPasswords } from '../mark-passwords.js';
import { nameOf } from '../new-names.js';
import type { Importing } from '../state-file/finish-import.js';
import { connectDeclared, recordOf } from '../state-file/provider-records.js';
import type { MatchedProvider } from '../state-file/types.js';
import type { Reached } from './describe-resource.js';
import type { Exported } from './read-export.js';

export interface PulumiMatch extends MatchedProvider {
  readonly reached: Reached;
}

export interface Matching {
  readonly importing: Importing;
  /** The program's providers, after a walk of its graph. */
  readonly instances: Instances;
  readonly context: EngineContext;
}

const CREDENTIALS = /^(?:access_?key|credentials|kubeconfig)$/i;

/** Connects with the settings that Pulumi had for the resource's provider. `taken` gets the name of a new one. */
async function matchProvider(
  resource: Exported,
  { importing, instances, context }: Matching,
  taken: Set<string>,
): Promise<PulumiMatch> {
  const {
    prepared: { workspace },
    program,
    before,
    warnings,
  } = importing;
  const { pack, name: alias, settings } = resource.provider;
  const own = instances
    .all()
    .find(({ node }) => node.source.startsWith(PULUMI_PREFIX) && nameOfSource(node.source) === pack);
  const mapped = own ? undefined : mapPackage(pack);
  const source = own?.node.source ?? mapped?.source ?? PULUMI_PREFIX + pack;
  const siblings = instances.all().filter(({ node }) => node.source === source);
  const pinned = siblings[0] && program.providers.get(siblings[0].node.name)?.version?.text;
  const loaded = await workspace.plugins.provider(source, { constraint: pinned ?? mapped?.version });
  const refusal = mapped || loaded.ok ? undefined : mapType(resource.type, 'resource');
  if (refusal && !refusal.ok && !loaded.ok) throw new Failure([...refusal.problems, ...loaded.problems]);
  const provider = valueOrFail(loaded);

  const plain = withFields(
    settings,
    keysOf(settings)
      .filter((key) => !Object.hasOwn(provider.settings, key))
      .map((key) => [key, undefined]),
  );
  const translated = mapped?.settings(settings, provider.settings) ?? { value: plain, problems: [] };
  const lifted = markPasswords(
    mapChildren(translated.value, (value, key) =>
      CREDENTIALS.test(String(key)) ? markPasswords(value, 'password') : value,
    ),
  ) as Mapping;
  const config = conformFields(lifted, provider.settings, pack, { lenient: true }).value;
  workspace.redactor.learn(config);

  const wanted = nameOf([mapped?.name ?? pack, alias ?? []].flat());
  const named =
    siblings.find(({ node }) => node.name === wanted || node.name === alias) ??
    (alias === undefined && siblings.length === 1 ? siblings[0] : undefined);
  const declared =
    siblings.find((one) => sameValue(one.config, config)) ?? (resource.status === 'replaced' ? undefined : named);
  if (declared) {
    const connected = await connectDeclared(declared.node, instances);
    const record = recordOf(connected.binding, before.providers, context);
    return {
      record,
      adapter: connected.connection,
      connected: true,
      block: undefined,
      hasSiblings: siblings.length > 1,
      reached: { ...connected, provider },
    };
  }

  for (const { message } of translated.problems)
    warnings.push(warning('import-incomplete', message, { hint: 'The setting was left out.' }));
  const isBuiltIn = source === wanted && !taken.has(wanted);
  const name = isBuiltIn ? wanted : providerName(workspace, wanted, taken);
  taken.add(name);
  const unplaced = { name, source, version: provider.version, config };
  const connected = bind(unplaced, valueOrFail(await context.connections.connect(unplaced)));
  const version = pinned ?? (mapped?.version && provider.version && compatibleWith(provider.version));
  const written = mapChildren(lifted, (value, key) => (config[key] instanceof Secret ? config[key] : value)) as Mapping;
  const block = {
    ...(!isBuiltIn && { source }),
    ...(version && { version }),
    ...(keysOf(written).length > 0 && { config: written }),
  };
  return {
    record: recordOf(connected.binding, [], context),
    adapter: connected.connection,
    connected: true,
    block: keysOf(block).length > 0 ? block : undefined,
    hasSiblings: siblings.length > 0,
    reached: { ...connected, provider },
  };
}

/** By the reference of each provider. Default providers that differ only in their version become one. */
export async function matchProviders(
  resources: readonly Exported[],
  matching: Matching,
): Promise<Map<string, PulumiMatch>> {
  const taken = new Set(matching.importing.program.providers.keys());
  const matched: [Exported['provider'], PulumiMatch][] = [];
  const settingsOf = ({ settings }: Exported['provider']): Mapping =>
    withFields(settings, [
      ['version', undefined],
      ['__internal', undefined],
    ]);
  // The default provider gets the plain name.
  for (const resource of resources.toSorted(
    (a, b) => Number(a.status === 'replaced') - Number(b.status === 'replaced'),
  )) {
    const { provider } = resource;
    if (matched.some(([other]) => other === provider)) continue;
    const same = matched.find(
      ([other]) =>
        other.pack === provider.pack &&
        other.name === provider.name &&
        sameValue(settingsOf(other), settingsOf(provider)),
    );
    matched.push([provider, same?.[1] ?? (await matchProvider(resource, matching, taken))]);
  }
  const all = [...new Set(matched.map(([, match]) => match))];
  const final = new Map(
    all.map((match) => [
      match,
      {
        ...match,
        hasSiblings:
          match.hasSiblings ||
          all.some(({ record }) => record.name !== match.record.name && record.source === match.record.source),
      },
    ]),
  );
  return new Map(matched.map(([{ reference }, match]) => [reference, final.get(match) as PulumiMatch]));
}

/** For an object that only waits for its delete. Its provider is recorded in state, and is not part of the program. */
export async function reachFormerProvider(resource: Exported, matching: Matching): Promise<Reached> {
  return (await matchProvider(resource, matching, new Set(matching.importing.program.providers.keys()))).reached;
}
