import { error } from '../core/diagnostic.js';
import type { Located, NodeId, ProviderNode } from '../core/graph.js';
import { listWords } from '../core/spelling.js';
import { UNKNOWN } from '../core/value.js';
import { locatorOf, NO_FIELDS, type Library } from './check-body.js';
import { findSlips } from '../language/index.js';
import { checkOutline, conformComputed, type Fields } from './check-properties.js';
import { compileNode, type Checker } from './compile-node.js';
import type { Frame } from './frame.js';
import type { ProviderInstance } from './provider-instance.js';
import { cloudOf, peersOf, placeSettingOf, withSharedPlace } from './provider-peers.js';
import { translateSettings } from './shared-settings.js';
import { FAILED, settle, type Lazy, type Source, type Work } from './source.js';
import { evaluate, wire } from './wire.js';

/**
 * Returns the node of a provider instance, and adds it on first use. `usedBy` is the location for a provider that the
 * program does not declare.
 */
export type NeedProvider = (instance: ProviderInstance, usedBy: Located['locate']) => Lazy;

/** Adds every declared provider. `root` is the program's frame, where settings are evaluated. */
export function addProviders(library: Library, root: Frame, checker: Checker): NeedProvider {
  const tasks = new Map<ProviderInstance, Lazy>();
  const need: NeedProvider = (instance, usedBy) => {
    const known = tasks.get(instance);
    if (known) return known;
    const { name, follows } = instance;
    const work = follows
      ? addFollower(instance, follows, need(follows, usedBy), usedBy, root)
      : addProvider(library, instance, usedBy, root, checker);
    const task = root.compiler.tasks.spawn(`the provider ${name}`, work);
    tasks.set(instance, task);
    return task;
  };
  for (const instance of library.providers.declared) need(instance, () => undefined);
  return need;
}

/** Adds a provider that takes its settings from another one of the same cloud. */
function* addFollower(
  { name, source, provider }: ProviderInstance,
  leader: ProviderInstance,
  leaderTask: Lazy,
  usedBy: Located['locate'],
  { compiler }: Frame,
): Work<Source> {
  const locate: Located['locate'] = () => leader.block?.nameSpan ?? usedBy(['type']);
  const led = yield* settle(leaderTask, { weak: false, span: () => locate([]) });
  if (!provider || led?.kind !== 'node') return FAILED;
  const cloud = cloudOf(source) ?? '';
  const fields: Fields = { subject: `the provider ${name}`, declarations: provider.settings, noun: 'setting', locate };
  const declare = `Declare it under "providers:" with settings of its own, as ${name}: { source: ${source}, config: { ... } }.`;
  const config: ProviderNode['config'] = async (values) => {
    const { settings, lost } = translateSettings(cloud, source, values.get(led.id) ?? UNKNOWN, provider.settings);
    const message = `a component needs the provider ${source}, which cannot take over ${listWords(lost)} from the provider ${leader.name}`;
    // A sandbox signs in nowhere.
    const isRefused = lost.length > 0 && !compiler.request.sandbox;
    const diagnostics = isRefused ? [error('ambiguous-provider', message, { hint: declare, span: locate([]) })] : [];
    return conformComputed({ value: settings, diagnostics }, fields, false);
  };
  const setting = placeSettingOf(cloud);
  const hint = `They read the environment differently. State the ${setting}, and any profile, in the config of ${leader.name} under "providers:".`;
  const id: NodeId = `provider:${name}`;
  const follows = { id: led.id, setting, hint };
  compiler.emit({
    kind: 'provider',
    id,
    name,
    source,
    allowInSandbox: false,
    follows,
    dependsOn: [led.id],
    locate,
    config,
  });
  return { kind: 'node', id };
}

/** Declaring a provider that a component has brought so far must not move its resources by leaving the settings out. */
function agreementOf({ providers }: Pick<Library, 'providers'>, instance: ProviderInstance): ProviderNode['follows'] {
  const leader = providers.leaderOfBare(instance);
  if (!leader) return undefined;
  const hint = `A declared provider takes no settings from another. Give ${instance.name} a config, or remove it from "providers:".`;
  return { id: `provider:${leader.name}`, setting: placeSettingOf(leader.source), hint };
}

function* addProvider(
  { providers }: Library,
  instance: ProviderInstance,
  usedBy: Located['locate'],
  root: Frame,
  checker: Checker,
): Work<Source> {
  const { name, source, block, provider } = instance;
  const locate: Located['locate'] = block ? locatorOf(block) : () => usedBy(['type']);
  const declarations = provider?.settings ?? {};
  const settings = root.compiler.request.sandbox ? withSharedPlace(instance, providers.declared) : block?.config;
  const part = settings ? compileNode(settings, { fields: declarations }, checker) : NO_FIELDS;
  if (!provider) return FAILED;

  const fields: Fields = { subject: `the provider ${name}`, declarations, noun: 'setting', locate };
  const mistakes = checkOutline(part, fields).filter(({ code }) => !block?.broken || code !== 'missing-property');
  const undeclared = `Declare it under "providers:", as ${name}: { ${instance.brought ? `source: ${source}, ` : ''}config: { ... } }.`;
  root.compiler.reportAll(
    block ? mistakes : mistakes.map((mistake) => ({ ...mistake, hint: `${undeclared} ${mistake.hint}` })),
  );
  const place = { body: root.compiler.request.program, scope: checker.names, declaration: { fields: declarations } };
  root.compiler.reportAll(findSlips(block?.config, { ...place, section: 'properties', key: 'config' }));
  const quiet = mistakes.length > 0 || block?.broken === true;
  const wired = yield* wire(part, { frame: root });
  const id: NodeId = `provider:${name}`;
  root.compiler.emit({
    kind: 'provider',
    id,
    name,
    source,
    allowInSandbox: block?.allowInSandbox ?? false,
    markObjects: block?.markObjects,
    peers: block ? undefined : peersOf(source, providers.declared),
    follows: agreementOf({ providers }, instance),
    dependsOn: wired.dependsOn,
    locate,
    config: async (values) => conformComputed(await evaluate(wired, values), fields, quiet),
  });
  return { kind: 'node', id };
}
