/** Turns names, descriptions and queries into the same words, so that they can be compared. */

const CLOUDS: Readonly<Record<string, string>> = {
  aws: 'aws amazon',
  azurerm: 'azurerm azure microsoft',
  google: 'google gcp',
  kubernetes: 'kubernetes k8s',
};

/** Words that mean the same. The first of each group stands for the others. */
const SYNONYMS: readonly string[] = [
  'database db',
  'postgresql postgres pg psql',
  'certificate cert',
  'tls ssl',
  'container docker',
  'site website webpage homepage',
  'repository repo',
  'balancer balancing',
  'authentication auth',
  ...Object.values(CLOUDS),
];

const FILLERS = new Set('a an the of for on in to and or with my i want need new create std'.split(' '));

const firstOfEach = (groups: readonly string[]): ReadonlyMap<string, string> =>
  new Map(groups.map((group) => group.split(' ')).flatMap(([first = '', ...rest]) => rest.map((one) => [one, first])));
const CANONICAL = firstOfEach(SYNONYMS);

/** Splits at punctuation and inside names such as `DBInstance`. The parts are in lower case. */
export function partsOf(name: string): string[] {
  return name
    .split(/[^\p{L}\p{N}]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/u)
    .filter(Boolean)
    .map((part) => part.toLowerCase());
}

export function singular(word: string): string {
  if (word.length <= 3 || Object.hasOwn(CLOUDS, word)) return word;
  return word.replace(/ies$/, 'y').replace(/(?<=ss)es$|(?<![sui])s$/, '');
}

/** The words of prose or of a query. A product's name, such as PostgreSQL, stays one word. */
export function wordsOf(text: string): string[] {
  return text
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word && !FILLERS.has(word))
    .map((word) => CANONICAL.get(word) ?? CANONICAL.get(singular(word)) ?? singular(word));
}

/** The Terraform provider of the cloud that a word names: `google` for `gcp`. */
export function cloudNamed(word: string): string | undefined {
  const [canonical = ''] = wordsOf(word);
  return Object.hasOwn(CLOUDS, canonical) ? canonical : undefined;
}
