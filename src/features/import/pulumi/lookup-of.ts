/** What Pulumi only reads becomes a lookup of the same type, if one finds the very same object. */
import { conformFields } from '../../../core/conform.js';
import { declarationOf, isRequired } from '../../../core/declaration.js';
import { error } from '../../../core/diagnostic.js';
import { entriesOf, fieldOf, keysOf, mappingOf, sameValue, type Mapping } from '../../../core/value.js';
import type { Connected, EngineContext } from '../../../engine/index.js';
import type { Answer, Provider } from '../../../plugin/provider-contract.js';
import type { Described } from '../state-file/adopt-objects.js';

interface Read {
  readonly providerType: string;
  readonly view: Mapping;
  readonly reached: Connected & { readonly provider: Provider };
}

const IDENTIFYING = /^(?:id|arn|name|self_link)$|_(?:id|identifier|name)$/i;

export async function lookupOf(
  { providerType: type, view, reached }: Read,
  { signal }: EngineContext,
): Promise<Answer<Described>> {
  const declared = reached.provider.lookupSchema(type)?.inputs;
  const { id = '' } = view;
  const known = (name: string): Mapping[string] | undefined => fieldOf(view, name) || undefined;
  const required = entriesOf(declared ?? {}).flatMap(([name, one]) =>
    isRequired(declarationOf(one)) ? [[name, known(name) ?? id] as const] : [],
  );
  const optional = keysOf(declared ?? {}).filter((name) => IDENTIFYING.test(name));
  const extras = optional
    .map((name) => [[name, known(name) ?? id] as const])
    .sort((a, b) => Number(b[0]?.[1] === id) - Number(a[0]?.[1] === id));
  // With no input at all, a lookup would find whichever happens to be alone.
  const guesses = [...(required.length > 0 ? [[]] : []), ...extras].map((extra) => mappingOf([...required, ...extra]));
  // A native lookup takes the inputs that say where the object is, which its provider works out from the id.
  const isNative = declared && !reached.binding.source.includes(':');
  const real = isNative ? await reached.connection.import({ type, id: id as string, signal }) : undefined;
  const address = entriesOf(real?.ok && real.value ? real.value.inputs : {}).filter(([name]) =>
    Object.hasOwn(declared ?? {}, name),
  );
  for (const properties of [...(address.length > 0 ? [mappingOf(address)] : []), ...guesses]) {
    const { value: inputs, problems } = conformFields(properties, declared ?? {}, type);
    const found = problems.length > 0 ? undefined : await reached.connection.lookup({ type, inputs, signal });
    if (!found?.ok || !sameValue(found.value['id'], id)) continue;
    const object = { id: id as string, inputs: {}, outputs: found.value };
    return { ok: true, value: { object, properties, ignored: [], mirrors: [], unowned: [], hashes: [] } };
  }
  return { ok: false, problems: [error('not-found', 'no lookup finds it')] };
}
