import { error } from '../core/diagnostic.js';
import type { Evaluated, NodeValues, ResourceOptions } from '../core/graph.js';
import { listWords } from '../core/spelling.js';
import type { Mapping } from '../core/value.js';
import type { NeedProvider } from './add-provider.js';
import type { ProvidedType } from './block.js';
import type { Library } from './check-body.js';
import { conformComputed, type Fields } from './check-properties.js';
import { reportIn } from './frame.js';
import { schemaIn, type ProviderInstance } from './provider-catalog.js';
import { readOptions, type Item, type Options } from './read-options.js';
import { FAILED, settle, type Source, type Work } from './source.js';
import { emitValue, NOT_KNOWN } from './value-now.js';
import { evaluate, wire } from './wire.js';

function chooseProvider(
  { providers }: Library,
  type: ProvidedType,
  { block, scope }: Item,
  options: Options,
): ProviderInstance | undefined {
  const { text, typeName, candidates } = type;
  const [picked] = options.picked ?? [];
  if (picked && !providers.offers(picked, typeName)) {
    const hint = `Remove this option, or use ${listWords(
      candidates.map(({ name }) => name),
      'or',
    )}.`;
    const span = block.locate(['options', 'provider']);
    reportIn(
      scope.frame,
      error('unknown-provider', `the provider ${picked.name} does not offer ${text}`, { hint, span }),
    );
    return undefined;
  }
  const chosen = options.providers.find((instance) => providers.offers(instance, typeName));
  if (chosen || candidates.length === 1) return chosen ?? candidates[0];
  const names = candidates.map(({ name }) => name);
  const hint = `Pick one under options, as in "provider: ${names[0]}".`;
  reportIn(
    scope.frame,
    error('ambiguous-provider', `${listWords(names)} each offer ${text}`, { hint, span: block.locate(['type']) }),
  );
  return undefined;
}

function resourceOptions({ own, protect, retainOnDelete, aliases }: Options): ResourceOptions {
  const { sandboxOutputs: _ofNode, ...rest } = own;
  return {
    ...rest,
    ...(protect !== undefined && { protect }),
    ...(retainOnDelete !== undefined && { retainOnDelete }),
    ...(aliases.length > 0 && { aliases }),
  };
}

/** Adds the node of one resource or lookup, after all that it depends on. */
export function* addResource(
  library: Library,
  needProvider: NeedProvider,
  type: ProvidedType,
  item: Item,
): Work<Source> {
  const { block, address: id, scope, order } = item;
  const { compiler, usedAt } = scope.frame;
  const { locate, broken } = block;
  if (!compiler.count('resources', 1, () => locate([]))) return FAILED;
  const options = yield* readOptions(library, item);
  const wired = yield* wire(block.properties, scope);
  const instance = options.picked && chooseProvider(library, type, item, options);
  const provider =
    instance && (yield* settle(needProvider(instance, locate), { weak: false, span: () => locate(['type']) }));
  const declarations = (instance && schemaIn(instance, type.typeName)?.inputs) ?? type.inputs;
  const fields: Fields = { subject: type.text, declarations, noun: 'property', locate, usedAt };

  if (provider?.kind !== 'node') {
    emitValue(compiler.freshId('check'), wired, (evaluated) => conformComputed(evaluated, fields, broken));
    return compiler.request.validating && !options.picked ? NOT_KNOWN : FAILED;
  }
  const common = {
    id,
    type: type.text,
    providerType: type.typeName.name,
    provider: provider.id,
    dependsOn: [...new Set([provider.id, ...wired.dependsOn, ...options.dependsOn])],
    locate,
    usedAt,
    outputs: type.outputs,
    sandboxOutputs: options.own.sandboxOutputs,
    inputs: async (values: NodeValues): Promise<Evaluated<Mapping>> =>
      conformComputed(await evaluate(wired, values), fields, broken),
  };
  if (block.kind === 'lookup') compiler.lookups.set(id, scope.frame);
  compiler.emit(
    block.kind === 'lookup'
      ? { kind: 'lookup', ...common }
      : { kind: 'resource', ...common, options: resourceOptions(options) },
    order,
  );
  return broken || wired.broken ? FAILED : { kind: 'node', id, isResource: true };
}
