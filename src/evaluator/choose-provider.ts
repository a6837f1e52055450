/** Decides which provider instance a resource or lookup uses. */
import { error } from '../core/diagnostic.js';
import { listWords } from '../core/spelling.js';
import type { ProvidedType } from './block.js';
import { reportIn } from './frame.js';
import type { ProviderCatalog } from './provider-catalog.js';
import type { ProviderInstance } from './provider-instance.js';
import { sourceKey } from './provider-needs.js';
import { cloudOf } from './provider-peers.js';
import type { Item, Options } from './read-options.js';

/**
 * The instances that fit where no picked provider offers the type. If a component brings the type's provider, then to
 * pick one provider of a cloud is to pick the account and region for the other one too.
 */
function fitting(
  providers: ProviderCatalog,
  { typeName, candidates }: ProvidedType,
  { needs, providers: picks }: Options,
): readonly ProviderInstance[] {
  const needed = needs
    .map(({ source }) => providers.ofSource(source).filter((instance) => providers.offers(instance, typeName)))
    .find((instances) => instances.length > 0);
  const [first] = needed ?? candidates;
  if (!first) return candidates;
  const cloud = cloudOf(first.source);
  const pick = picks.find(({ source }) => cloud !== undefined && cloudOf(source) === cloud);
  if (first.source === cloud) {
    if (needs.length === 0) return candidates;
    return providers.builtInsBeside(pick ? [pick] : undefined, candidates);
  }
  if (!needed && !first.brought) return candidates;
  if (pick) return [providers.follower(first, providers.builtInOf(pick))];
  if (!needed) return candidates;
  const usual = candidates.filter(({ source }) => sourceKey(source) === sourceKey(first.source));
  return usual.length > 0 ? usual : needed;
}

export function chooseProvider(
  providers: ProviderCatalog,
  type: ProvidedType,
  { block, scope }: Item,
  options: Options,
): ProviderInstance | undefined {
  const { text, typeName } = type;
  const [picked] = options.picked ?? [];
  const offering = (picked ? [picked] : options.providers).find((instance) => providers.offers(instance, typeName));
  if (offering) return offering;
  const candidates = fitting(providers, type, options);
  const names = candidates.map(({ name }) => name);
  if (picked && candidates[0]?.follows !== picked) {
    const hint = `Remove this option, or use ${listWords(names, 'or')}.`;
    const span = block.locate(['options', 'provider']);
    reportIn(
      scope.frame,
      error('unknown-provider', `the provider ${picked.name} does not offer ${text}`, { hint, span }),
    );
    return undefined;
  }
  if (candidates.length === 1) return candidates[0];
  const hint = `Pick one under options, as in "provider: ${candidates[0]?.follows?.name ?? names[0]}".`;
  reportIn(
    scope.frame,
    error('ambiguous-provider', `${listWords(names)} each offer ${text}`, { hint, span: block.locate(['type']) }),
  );
  return undefined;
}
