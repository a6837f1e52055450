import type { Declarations } from '../../../core/declaration.js';
import { mappingOf } from '../../../core/value.js';
import type { Body, Program, Text } from '../../../language/index.js';
import { generatedMeanings, namesModule, STANDARD_MODULES, type Catalog, type Meanings } from '../catalog.js';
import type { Vocabulary } from './build-schemas.js';

/** Components and policies by how they are spelt. A spelling that means different files in different places has none. */
class Spellings {
  readonly meanings = new Map<string, Meanings>();
  readonly #sources = new Map<string, string>();

  add(spelling: string, source: string, meanings: Meanings): void {
    const earlier = this.#sources.get(spelling);
    this.#sources.set(spelling, earlier ?? source);
    if (earlier === undefined) this.meanings.set(spelling, meanings);
    else if (earlier !== source) this.meanings.delete(spelling);
  }
}

const typesIn = ({ resources, lookups }: Body): Text[] =>
  [...resources.values(), ...lookups.values()].flatMap(({ type }) => type ?? []);

function configOf({ config, complete, name }: Program): Declarations | undefined {
  return complete && name ? mappingOf([...config].map(([key, { declaration }]) => [key, declaration])) : undefined;
}

/** `unused` are the paths of components that the program may not name yet. */
export async function gatherVocabulary(
  catalog: Catalog,
  program: Program,
  unused: readonly string[] = [],
): Promise<Vocabulary> {
  const providers = await catalog.providers(program);
  const [ofPrograms, ofComponents] = [new Spellings(), new Spellings()];
  const bodies = new Map<string, Body>([[program.file.path, program]]);
  const used = new Set<string>();

  const add = async (source: string, to: readonly Spellings[], written?: Text): Promise<void> => {
    const module = await catalog.module(source, written?.span);
    if (!module) return;
    for (const spellings of to) spellings.add(written?.text ?? source, source, module.meanings);
    if (module.body && source.startsWith('.') && !bodies.has(module.body.file.path)) {
      bodies.set(module.body.file.path, module.body);
    }
  };
  for (const source of STANDARD_MODULES) await add(source, [ofPrograms, ofComponents]);
  for (const path of unused) await add(`./${path}`, [ofPrograms]);
  for (const policy of program.policies.values()) {
    if (policy.kind === 'plugin') await add(catalog.sourceOf(policy.source), [ofPrograms], policy.source);
  }
  // The map grows as components are found, and the loop sees those too.
  for (const body of bodies.values()) {
    const asked = new Set<string>();
    for (const type of typesIn(body)) {
      used.add(type.text);
      const key = `${type.text}\n${catalog.sourceOf(type)}`;
      if (asked.has(key) || !namesModule(type.text, providers)) continue;
      asked.add(key);
      await add(catalog.sourceOf(type), [body === program ? ofPrograms : ofComponents], type);
    }
  }

  const types = providers.flatMap(({ large, types: all }) =>
    [...all].filter(([name]) => !large || used.has(name)).map(([name, read]) => [name, read()] as const),
  );
  // There are thousands of generated types, so only those in use are described.
  for (const name of used) {
    const meanings = generatedMeanings(name, providers);
    if (meanings) types.push([name, meanings]);
  }
  return {
    providers,
    inPrograms: new Map([...types, ...ofPrograms.meanings]),
    inComponents: new Map([...types, ...ofComponents.meanings]),
    config: configOf(program),
  };
}
