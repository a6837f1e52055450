/** Finds the other types that stand for the same thing, by their names. It only gives advice, and no guard rests on it. */
import { listWords } from '../core/spelling.js';
import { INDEXED_TYPES } from './indexed-types.js';
import { foldedNames } from './other-spellings.js';
import { cloudNamed, partsOf } from './words.js';

/** The provider for Kubernetes has two names for most kinds. */
const keysOf = (name: string): string[] => foldedNames(name.replace(/^(kubernetes_.*)_v\d\w*$/, '$1'));

let terraformByKey: ReadonlyMap<string, string> | undefined;

const twins = new Map<string, string | undefined>();

export function terraformTwin(name: string): string | undefined {
  if (twins.has(name)) return twins.get(name);
  if (!terraformByKey) {
    const resources = [...INDEXED_TYPES.values()].filter(
      (one) => one.sections.includes('resources') && !one.deprecated && !/_v\d+beta/.test(one.name),
    );
    terraformByKey = new Map(resources.map((one) => [keysOf(one.name)[0] ?? '', one.name]));
  }
  const index = terraformByKey;
  const [twin] = keysOf(name).flatMap((key) => index.get(key) ?? []);
  twins.set(name, twin);
  return twin;
}

/** The generated types that `name` is another spelling of, best first. */
export function generatedTwins(name: string, generated: readonly string[]): string[] {
  const cloud = cloudNamed(partsOf(name)[0] ?? '');
  const wanted = keysOf(name.replace(/^awscc_/, 'aws_'));
  const nearby = generated.filter((one) => !cloud || cloudNamed(/^[A-Za-z]+/.exec(one)?.[0] ?? '') === cloud);
  const keyed = nearby.map((one) => [one, keysOf(one)] as const);
  const found = wanted.map((key) => keyed.flatMap(([one, keys]) => (keys.includes(key) ? one : [])));
  // Of the versions of a Kubernetes kind, the newest stable one comes first.
  const isPreview = (one: string): number => Number(/v\d+(?:alpha|beta)/.test(one));
  return (found.find((some) => some.length > 0) ?? []).reverse().sort((a, b) => isPreview(a) - isPreview(b));
}

/** One line on which type to choose. Undefined if there is only one way to write the thing. */
export function adviceOn(name: string, builtIn: readonly string[], generated: readonly string[]): string | undefined {
  const bare = name.replace(/@.*/, '');
  const isGenerated = generated.includes(bare);
  if (!isGenerated && !builtIn.includes(name) && !INDEXED_TYPES.has(name)) return undefined;
  const terraform = INDEXED_TYPES.has(name) ? name : terraformTwin(name);
  const native = isGenerated ? name : generatedTwins(name, generated)[0];
  const own = builtIn.find((one) => one === name || (terraform !== undefined && terraformTwin(one) === terraform));
  const [best, ...others] = [own, native, terraform].filter((one) => one !== undefined);
  if (others.length === 0) return undefined;
  const reason = own ? 'which has the plainest properties and the most checks' : 'which needs no download';
  const spell = (one = ''): string => (one === name ? 'this type' : one);
  return `Recommended: ${spell(best)}, ${reason}. Otherwise use ${listWords(others.map(spell), 'or')}.`;
}
