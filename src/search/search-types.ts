/** Ranks types and components by how well they fit a few everyday words. */
import MiniSearch, { type SearchOptions, type SearchResult } from 'minisearch';
import { COMMON_TYPES } from './common-types.js';
import { INDEXED_TYPES } from './indexed-types.js';
import { terraformTwin } from './twins.js';
import { cloudNamed, partsOf, wordsOf } from './words.js';

export interface Searchable {
  readonly name: string;
  readonly description: string;
  /** A `type` is one of a built-in provider or of a plugin. A `generated` one comes from a vendor's specification. `other` is a policy or an error code. */
  readonly kind: 'component' | 'type' | 'terraform' | 'generated' | 'other';
}

export interface SearchRequest {
  /** The clouds that the program uses, as `cloudNamed` gives them. Their types come first. */
  readonly clouds?: readonly string[];
  /** Forgives misspelt words, and words that match nothing. */
  readonly loose?: boolean;
}

/** More words for a component or a built-in type whose name holds the key. */
const ALSO_CALLED: Readonly<Record<string, string>> = {
  function: 'serverless code',
  database: 'sql',
  network: 'vpc',
  queue: 'message',
  site: 'static web hosting',
  bucket: 'object storage',
  dynamodb: 'nosql',
  bigquery: 'warehouse',
  share: 'file',
};

const COMMON_ORDER = new Map([...COMMON_TYPES.keys()].map((name, index) => [name, index]));
const SHORTEST_PREFIX = 4;

/** The same for a built-in type and the Terraform type of the same thing. */
function twinKey(name: string): string {
  const [first = '', ...rest] = partsOf(name);
  return [cloudNamed(first) ?? first, ...rest].join('');
}

/** A built-in type answers to the everyday words of its Terraform twin, so that the twin never fits better. */
const COMMON_WORDS = new Map([...COMMON_TYPES].map(([name, { words }]) => [twinKey(name), words]));

/** A generated type is as common as its Terraform twin, and answers to the same words. */
const commonName = ({ name, kind }: Searchable): string => (kind === 'generated' ? (terraformTwin(name) ?? '') : name);

/** The start of a description, up to its first clause. */
function openingOf(description: string): string {
  return description.split(/[,:;]|\.\s| (?:that|which|with|from|for|behind|over|in|of) /, 1)[0] ?? '';
}

/**
 * The words of a description that say what the thing is: the start of its first sentence, and the names of products
 * that follow "on". "A function from a folder, on Lambda, with queue triggers" is a Lambda function, and is no queue.
 */
function subjectOf(description: string): string {
  const [sentence = ''] = description.split(/\.\s/, 1);
  const products = sentence.match(/\b(?:on|in|by|as|from|through) (?:(?:an? )?[A-Z]\w*(?:,| or| and)? ?)+|\([^)]*\)/g);
  return [openingOf(sentence), ...(products ?? [])].join(' ');
}

function documentOf(item: Searchable, id: number): Record<string, string | number> {
  const { name, description, kind } = item;
  const parts = partsOf(name).join(' ');
  const isOwn = kind === 'component' || kind === 'type';
  const called = isOwn ? wordsOf(parts).map((word) => (Object.hasOwn(ALSO_CALLED, word) ? ALSO_CALLED[word] : '')) : [];
  const subject = kind === 'component' ? subjectOf(description) : '';
  const everyday = kind === 'type' ? COMMON_WORDS.get(twinKey(name)) : COMMON_TYPES.get(commonName(item))?.words;
  return { id, title: [parts, ...called, subject, everyday].join(' '), description };
}

const WORDS_IN = new Map<string, string>();

/** All the words of an item's document, each after a space. */
function wordsIn(item: Searchable): string {
  const known = WORDS_IN.get(item.name);
  if (known !== undefined) return known;
  const { title, description } = documentOf(item, 0);
  const words = ` ${wordsOf(`${title} ${description}`).join(' ')}`;
  WORDS_IN.set(item.name, words);
  return words;
}

/** The cloud that a type belongs to. A component's is in its name, or else in its description. */
function cloudOf({ name, description, kind }: Searchable): string | undefined {
  const named = partsOf(name).slice(0, 2);
  if (kind !== 'component') return cloudNamed(named[0] ?? '');
  const described = wordsOf(description).map((word) => ({ s3: 'aws', bigquery: 'google' })[word] ?? word);
  return [...named, ...described].map(cloudNamed).find(Boolean);
}

interface Hit {
  readonly item: Searchable;
  readonly result: SearchResult;
}

/** The keys by which hits are sorted, most important first. Smaller is better. */
function rankOf({ item, result }: Hit, words: readonly string[], clouds: readonly string[]): number[] {
  const { name, kind } = item;
  const indexed = INDEXED_TYPES.get(name);
  const common = COMMON_ORDER.get(commonName(item));
  const inTitle = result.terms.filter((term) => result.match[term]?.includes('title'));
  const fits = inTitle.length >= result.queryTerms.length;
  const isWhole = result.queryTerms.every((word) => inTitle.includes(word));
  const isChosen = kind === 'component' || kind === 'type' || common !== undefined;
  const standing = fits && isChosen ? 0 : kind === 'component' ? 1 : fits ? 2 : 3;
  const cloud = cloudOf(item);
  const isOfMany = kind === 'terraform' || kind === 'generated';
  // "container" asks for something that runs containers, and not for Azure's container of files.
  const nameWords = wordsOf(partsOf(name).join(' '));
  const isNamesake = kind === 'type' && words.includes('container') && !words.includes('storage');
  return [
    -result.queryTerms.length,
    isNamesake ? 2 : standing,
    Number(!isWhole),
    Number(cloud !== undefined && clouds.length > 0 && !clouds.includes(cloud)),
    ['component', 'type', 'terraform', 'other'].indexOf(isOfMany ? 'terraform' : kind),
    kind === 'component' ? Number(!words.some((word) => wordsOf(openingOf(item.description)).includes(word))) : 0,
    common ?? COMMON_ORDER.size,
    Number(common !== undefined && kind === 'terraform'),
    Number(indexed?.deprecated ?? false),
    Number(indexed?.sections.includes('resources') === false),
    -words.filter((word) => nameWords.includes(word)).length,
    isOfMany ? nameWords.length : 0,
    isOfMany ? -result.score : 0,
    result.id as number,
  ];
}

function compareRanks(a: readonly number[], b: readonly number[]): number {
  return a.map((key, index) => key - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** Joins two words that are one in the name of a built-in type, as "big query" is. */
function joinWords(query: string, items: readonly Searchable[]): string {
  const parts = new Set(items.flatMap(({ name, kind }) => (kind === 'type' ? partsOf(name) : [])));
  return query.replace(/(\w+)[ -]+(?=(\w+))/g, (whole, word: string, next: string) =>
    parts.has((word + next).toLowerCase()) ? word : whole,
  );
}

/** The items that match the query, best first. A cloud's name in the query keeps the search to that cloud. */
export function searchTypes<Item extends Searchable>(
  query: string,
  items: readonly Item[],
  request: SearchRequest = {},
): Item[] {
  const queries = new Set([joinWords(query, items), query]);
  return [...new Set([...queries].flatMap((one) => search(one, items, request)))];
}

function search<Item extends Searchable>(
  query: string,
  items: readonly Item[],
  { clouds = [], loose = false }: SearchRequest,
): Item[] {
  const all = [...new Set(wordsOf(query))];
  // A Kubernetes cluster is a type of one of the other clouds.
  const cloud = all.find((word) => cloudNamed(word) && !(word === 'kubernetes' && all.includes('cluster')));
  const words = all.length > 1 ? all.filter((word) => word !== cloud) : all;
  // Indexing thousands of generated types would double the time, so those that cannot match are left out.
  const mayMatch = (item: Searchable): boolean =>
    item.kind !== 'generated' || words.some((word) => wordsIn(item).includes(` ${word}`));
  const scope = items.filter((item) => mayMatch(item) && (!cloud || cloudOf(item) === cloud));

  const index = new MiniSearch({ fields: ['title', 'description'], tokenize: wordsOf });
  index.addAll(scope.map(documentOf));
  const options: SearchOptions = {
    tokenize: () => words,
    prefix: (word) => word.length >= SHORTEST_PREFIX,
    combineWith: loose ? 'OR' : 'AND',
    fuzzy: (word) => loose && word.length > SHORTEST_PREFIX && 0.2,
  };
  const hits = index.search(query, options).flatMap((result) => {
    const item = scope[result.id as number];
    return item ? { item, rank: rankOf({ item, result }, words, clouds) } : [];
  });
  return hits.sort((a, b) => compareRanks(a.rank, b.rank)).map(({ item }) => item);
}
