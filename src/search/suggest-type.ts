/** Advice for a type that no provider of the program has. It needs no network. */
import { askAbout, didYouMean, listWords, nearest } from '../core/spelling.js';
import { INDEXED_TYPES, installCommand } from './indexed-types.js';
import { splitType, typesSpelled } from './other-spellings.js';
import { searchTypes } from './search-types.js';
import { generatedTwins } from './twins.js';

const MOST_GUESSES = 3;

const quoted = (names: readonly string[]): string =>
  listWords(
    names.map((name) => JSON.stringify(name)),
    'or',
  );

function guessesFor(text: string, known: readonly string[], section: 'resources' | 'lookups'): string[] {
  const { provider, words } = splitType(text);
  const fits = (name: string): boolean => INDEXED_TYPES.get(name)?.sections.includes(section) ?? true;
  const [spelled] = typesSpelled(
    text,
    known.filter((name) => name.includes(':')),
  ).filter(fits);
  if (spelled) return [spelled];
  if (didYouMean(text, known)) return [];

  const types = [...INDEXED_TYPES.values()].filter((type) => type.provider === provider && fits(type.name));
  const names = types.map(({ name }) => name);
  const misspelt = nearest([provider, ...words].join('_'), names);
  if (misspelt) return [misspelt];
  const items = types.map((type) => ({ ...type, kind: 'terraform' as const }));
  const own = known.filter((name) => name.toLowerCase().endsWith(`:${words.join(':')}`));
  if (own.length > 0) return own;
  const builtIn = known
    .filter((name) => name.includes(':') && words.length > 0)
    .map((name) => ({ name, description: '', kind: 'type' as const }));
  const fitting = searchTypes([provider, ...words].join(' '), builtIn);
  const found = fitting.length > 0 ? fitting : searchTypes(words.join(' '), items);
  return found.slice(0, MOST_GUESSES).map(({ name }) => name);
}

function guessGenerated(text: string, generated: readonly string[]): string | undefined {
  const bare = text.replace(/@.*/, '');
  const endsAlike = (name: string): boolean =>
    name.toLowerCase().endsWith(`:${bare.toLowerCase()}`) || bare.toLowerCase().endsWith(`:${name.toLowerCase()}`);
  const guess = nearest(bare, generated) ?? generatedTwins(text, generated)[0] ?? generated.find(endsAlike);
  return guess === undefined || guess === bare ? undefined : guess;
}

/** Adds to `hint` the generated type that `text` may mean. Where `text` is spelt as those are, that type is the whole hint. */
export function withGenerated(
  hint: string | undefined,
  text: string,
  generated: readonly string[],
): string | undefined {
  const isOfForm = /::|^[^:]*\/|^kubernetes:/.test(text);
  const guess = isOfForm ? guessGenerated(text, generated) : generatedTwins(text, generated)[0];
  if (guess === undefined) return hint;
  if (isOfForm || hint === undefined) return askAbout(text, guess);
  // A built-in type of its own is better still.
  return hint.includes('provider add') ? `${hint}\nOr use ${JSON.stringify(guess)}, which needs no download.` : hint;
}

/**
 * Names the type that `text` means, and the command that adds its provider. `known` are the types that the program can
 * use. Undefined if the index has nothing better than a misspelling of one of those.
 */
export function suggestType(
  text: string,
  known: readonly string[],
  section: 'resources' | 'lookups',
): string | undefined {
  const isInstalled = (provider: string): boolean => known.some((name) => name.startsWith(`${provider}_`));
  const exact = INDEXED_TYPES.get(text);
  if (exact && isInstalled(exact.provider)) {
    return `A newer version of its provider may have it: ${installCommand(exact)} --upgrade`;
  }
  const guesses = guessesFor(text, known, section);
  if (exact) {
    const builtIn = guesses.filter((name) => known.includes(name) && name.includes(':'));
    return [
      `It is a Terraform type. Add its provider: ${installCommand(exact)}`,
      ...builtIn.map((name) => `Or use the built-in type ${JSON.stringify(name)}, whose properties differ.`),
    ].join('\n');
  }
  const [best] = guesses;
  if (best === undefined) return undefined;
  if (known.includes(best)) return didYouMean(text, [best]) ?? `Did you mean ${quoted(guesses)}?`;
  const indexed = INDEXED_TYPES.get(best);
  if (!indexed || isInstalled(indexed.provider)) return undefined;
  return [
    `Did you mean ${quoted(guesses)}? Add its provider: ${installCommand(indexed)}`,
    `To see components and other types too: drystone explain ${splitType(text).words.join(' ')}`,
  ].join('\n');
}
