import { parseUrn, STACK_TYPE, type Urn } from '../../../pulumi/addresses.js';
import type { Message } from './messages.js';

/** The types that a child of this resource has in its URN. */
export function parentsUnder(parent: Urn | undefined): string[] {
  return parent && parent.type !== STACK_TYPE ? [...parent.parents, parent.type] : [];
}

function urnOf({ urn: text, spec }: Message<'Alias'>, now: Urn): Urn | undefined {
  if (!spec) return parseUrn(text);
  const parents = spec.noParent ? [] : spec.parentUrn ? parentsUnder(parseUrn(spec.parentUrn)) : now.parents;
  return { ...now, parents, type: spec.type || now.type, name: spec.name || now.name };
}

/**
 * Every URN that a resource may have had: its own aliases, and each of its identities under each alias of its parent.
 * There, a name that starts with the parent's name starts with the parent's earlier name.
 */
export function earlierUrns(
  urn: Urn,
  aliases: readonly Message<'Alias'>[],
  parent: { readonly urn: Urn; readonly aliases: readonly Urn[] } | undefined,
): Urn[] {
  const own = aliases.flatMap((alias) => urnOf(alias, urn) ?? []);
  if (!parent) return own;
  const prefix = parent.urn.name;
  const inherited = parent.aliases.flatMap((earlier) =>
    [urn, ...own].map((one): Urn => {
      const name = one.name.startsWith(prefix) ? earlier.name + one.name.slice(prefix.length) : one.name;
      return { ...one, parents: parentsUnder(earlier), name };
    }),
  );
  return [...own, ...inherited];
}
