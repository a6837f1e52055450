import { warning, type Diagnostic } from '../../core/diagnostic.js';
import { didYouMean } from '../../core/spelling.js';
import type { Text } from '../../language/index.js';
import type { ProviderCatalog } from '../provider-catalog.js';
import { typeMatcher } from './policy.js';

/**
 * Warns of each type or pattern that its provider has nothing for. One whose provider is not here passes, since a
 * policy may be shared between projects.
 */
export async function unmatchedTypes(
  policy: string,
  types: readonly Text[],
  providers: ProviderCatalog,
): Promise<Diagnostic[]> {
  const found: Diagnostic[] = [];
  for (const { text, span } of types) {
    const known = await providers.resourceTypesBeside(text);
    if (known.length === 0 || known.some(typeMatcher([text]))) continue;
    const message = `the policy ${policy} is for ${JSON.stringify(text)}, which matches no type of resource`;
    const hint = didYouMean(text, known) ?? 'All types: drystone explain';
    found.push(warning('unknown-type', message, { hint, span }));
  }
  return found;
}
