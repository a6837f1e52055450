/** The rehearsal of a provider that brings none of its own. It uses only the provider's schema and its offline plans. */
import { childDeclaration, type Declaration, type Declarations } from '../../core/declaration.js';
import { valueAt } from '../../core/path.js';
import { containsUnknown, keysOf, mappingOf, sameValue, UNKNOWN, type Mapping } from '../../core/value.js';
import type {
  PlannedObject,
  Provider,
  ProviderContext,
  RealObject,
  Rehearsal,
} from '../../plugin/provider-contract.js';
import { hexOf, inventValue } from './invent.js';
import { replaceParts } from './layers.js';

/** An unknown part keeps the value that it had in `before`, and is invented if it had none. */
function complete(value: Mapping, fields: Declarations, seed: string, before?: Mapping): Mapping {
  return replaceParts(value, (part, path) => {
    if (part !== UNKNOWN) return undefined;
    const declaration = path.reduce<Declaration>((outer, step) => childDeclaration(outer, step) ?? {}, { fields });
    return valueAt(before, path) ?? inventValue(declaration, path, { seed });
  });
}

/** The plan with its unknown inputs filled in, and without the changes that were only due to those. */
function withInputs(planned: PlannedObject, inputs: Mapping, prior: RealObject): PlannedObject {
  const replaceCauses = planned.replaceCauses.filter(({ path }) => !containsUnknown(valueAt(planned.inputs, path)));
  if (replaceCauses.length > 0) return { ...planned, inputs, replaceCauses };
  const kept = { ...planned, inputs, replaceCauses, id: prior.id };
  return sameValue(inputs, prior.inputs)
    ? { ...kept, action: 'none', outputs: prior.outputs }
    : { ...kept, action: 'update' };
}

export function rehearseFromSchema(provider: Provider, config: Mapping, context: ProviderContext): Rehearsal {
  const planner = provider.offline(config, context);
  return {
    place: undefined,
    async plan(request) {
      const answer = await planner.plan(request);
      const { type, address, prior } = request;
      if (!answer.ok || containsUnknown(request.inputs) || !containsUnknown(answer.value.inputs)) return answer;
      // An input that the provider derives from its place stays unknown, because it never connects.
      const inputs = complete(
        answer.value.inputs,
        provider.resourceSchema(type)?.inputs ?? {},
        hexOf(address),
        prior?.inputs,
      );
      return { ok: true, value: prior ? withInputs(answer.value, inputs, prior) : { ...answer.value, inputs } };
    },
    invent({ type, planned, prior, seed }) {
      const fields = { id: 'string', ...provider.resourceSchema(type)?.outputs } as const;
      const id = complete({ id: planned.id }, fields, seed, prior && { id: prior.id })['id'] as RealObject['id'];
      const outputs = complete(planned.outputs, fields, seed, prior?.outputs);
      return Promise.resolve({ ok: true, value: { id, inputs: planned.inputs, outputs } });
    },
    lookup({ type, inputs, seed }) {
      const fields = provider.lookupSchema(type)?.outputs ?? {};
      const unknown = mappingOf(keysOf(fields).map((name) => [name, UNKNOWN]));
      return Promise.resolve({ ok: true, value: complete({ ...unknown, ...inputs }, fields, seed) });
    },
    close: () => Promise.resolve(),
  };
}
