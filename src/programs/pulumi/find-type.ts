/** From Pulumi's tokens to the project's types and providers. */
import type { Declarations } from '../../core/declaration.js';
import type { SourceSpan } from '../../core/source.js';
import type { Mapping } from '../../core/value.js';
import type { LiveCatalog } from '../../evaluator/index.js';
import { mapPackage, mapType, UNTRANSLATED, type MappedPackage, type Translated } from '../../pulumi/names/index.js';
import type { Typed } from './options.js';

const unchanged = (value: Mapping): Translated => ({ value, problems: [] });

/** A package that the table lacks is served by Pulumi's own provider, if the project declares that. */
export function findPackage(catalog: LiveCatalog, pack: string): MappedPackage | undefined {
  const offering = catalog.declared
    .map(({ instance }) => instance)
    .filter(({ provider }) => provider?.packageName === pack);
  const own = offering.find(({ name }) => name === pack) ?? offering[0];
  const settings = (given: Mapping, declared: Declarations): Translated =>
    unchanged(Object.fromEntries(Object.entries(given).filter(([name]) => Object.hasOwn(declared, name))));
  return mapPackage(pack) ?? (own && { name: own.name, source: own.source, settings });
}

/** `names` are those that the default provider of the type may have. */
export async function findType(
  catalog: LiveCatalog,
  token: string,
  kind: 'resource' | 'lookup',
  span: SourceSpan,
): Promise<(Typed & { readonly names: readonly string[] }) | undefined> {
  const [pack = '', ...rest] = token.split(':');
  const found = findPackage(catalog, pack);
  const mapped = found?.source.startsWith('pulumi:') ? undefined : mapType(token, kind);
  if (mapped && !mapped.ok) for (const problem of mapped.problems) catalog.report({ ...problem, span });
  if (!found || mapped?.ok === false) return undefined;
  const { name, source, version } = found;
  await catalog.instancesOf({ name, source, version, span });
  const type = await catalog.type(kind, mapped ? mapped.value.type : [name, ...rest].join(':'), span);
  return type && { type, translator: mapped?.value.translator(type.schema) ?? UNTRANSLATED, names: [pack, name] };
}
