import type { Located, NodeId } from '../core/graph.js';
import { locatorOf, NO_FIELDS, type Library } from './check-body.js';
import { checkOutline, conformComputed, type Fields } from './check-properties.js';
import { compileNode, type Checker } from './compile-node.js';
import type { Frame } from './frame.js';
import type { ProviderInstance } from './provider-catalog.js';
import { peersOf, withSharedPlace } from './provider-peers.js';
import { FAILED, type Lazy, type Source, type Work } from './source.js';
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
    const task =
      tasks.get(instance) ??
      root.compiler.tasks.spawn(`the provider ${instance.name}`, addProvider(library, instance, usedBy, root, checker));
    tasks.set(instance, task);
    return task;
  };
  for (const instance of library.providers.declared) need(instance, () => undefined);
  return need;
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
  const undeclared = `Declare it under "providers:", as ${name}: { config: { ... } }.`;
  root.compiler.reportAll(
    block ? mistakes : mistakes.map((mistake) => ({ ...mistake, hint: `${undeclared} ${mistake.hint}` })),
  );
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
    dependsOn: wired.dependsOn,
    locate,
    config: async (values) => conformComputed(await evaluate(wired, values), fields, quiet),
  });
  return { kind: 'node', id };
}
