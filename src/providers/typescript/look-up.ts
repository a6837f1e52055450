import { declarationOf, type Declaration } from '../../core/declaration.js';
import { listWords } from '../../core/spelling.js';
import {
  display,
  entriesOf,
  fieldOf,
  mappingOf,
  secret,
  withFields,
  type Mapping,
  type Value,
} from '../../core/value.js';
import type { Answer, Call, TypeSchema } from '../../plugin/provider-contract.js';
import { asId, badResult, callPlugin, convertLeniently, faultsOfOutputs, sectionOf } from './call-plugin.js';
import { buildOutputs } from './plan-outputs.js';
import { toPlugin } from './plugin-values.js';
import { importObject } from './read-object.js';
import type { Bound, LookupType, ResourceType } from './resource-type.js';

type LookupRequest = Call & { readonly inputs: Mapping };

/** A resource type as a lookup: it takes what identifies an object, and gives everything else. */
export function lookupSchemaOf({ description, inputs, outputs = {}, lookup, naming }: ResourceType): TypeSchema {
  const by = lookup?.by ?? [];
  const generated = naming && (naming.input ?? 'name');
  const identifying = by.map((name): [string, Declaration] => {
    const declaration = declarationOf(inputs[name]);
    return [name, name === generated ? { ...declaration, optional: false } : declaration];
  });
  const described = entriesOf(inputs).filter(([name]) => !by.includes(name));
  return {
    description,
    inputs: mappingOf(identifying),
    outputs: mappingOf([['id', 'string'], ...described, ...entriesOf(outputs)]),
  };
}

function notFound(name: string, inputs: Mapping): Answer<never> {
  const given = entriesOf(inputs).map(([key, value]) => `${key} ${JSON.stringify(display(value))}`);
  const message = `there is no ${name}${given.length > 0 ? ` with ${listWords(given)}` : ''}`;
  const hint = 'A lookup reads something that exists already. Check the spelling, and where the provider points.';
  return { ok: false, problems: [{ code: 'not-found', message, hint }] };
}

export async function lookUp(type: Bound<LookupType>, { inputs, signal }: LookupRequest): Promise<Answer<Mapping>> {
  const { definition } = type;
  const plain = toPlugin(inputs);
  let readSecret = false;
  const result = await callPlugin(type, { hook: 'read', signal, inputs }, (context) => {
    const readFile = (path: string): Uint8Array => {
      readSecret ||= type.instance.context.files.isSecret?.(path) === true;
      return context.readFile(path);
    };
    return definition.read({ ...context, readFile, inputs: plain as never });
  });
  if (!result.ok) return { ok: false, problems: result.problems };
  if (!result.value.fields) return notFound(type.name, inputs);
  const given = sectionOf(result.value, 'outputs') ?? {};
  const faults = faultsOfOutputs(given, definition.outputs, result.value);
  if (faults.length > 0) return { ok: false, problems: faults.map((fault) => badResult(type, 'read', fault)) };
  const converted = convertLeniently(given, definition.outputs);
  const outputs = buildOutputs(definition.outputs, inputs, (name): Value | undefined => {
    const output = fieldOf(converted, name);
    return readSecret && output !== undefined ? secret(output) : output;
  });
  return { ok: true, value: withFields(inputs, entriesOf(outputs)) };
}

export async function lookUpResource(type: Bound, request: LookupRequest): Promise<Answer<Mapping>> {
  const { inputs, signal } = request;
  const plain = toPlugin(inputs);
  const located = await callPlugin(type, { hook: 'lookup.id', signal, inputs }, async (context) => ({
    id: await type.definition.lookup?.id({ ...context, inputs: plain }),
  }));
  if (!located.ok) return { ok: false, problems: located.problems };
  const id = asId(fieldOf(located.value.fields ?? {}, 'id'));
  if (id === undefined) return { ok: false, problems: [badResult(type, 'lookup.id', 'it is no id')] };
  const found = await importObject(type, { ...request, id: toPlugin(id) as string, forLookup: true });
  if (!found.ok) return found;
  if (!found.value) return notFound(type.name, inputs);
  const parts = [{ id: found.value.id }, found.value.inputs, inputs, found.value.outputs];
  return { ok: true, value: mappingOf(parts.flatMap((part) => entriesOf(part))) };
}
