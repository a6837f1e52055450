/** What the undeclared keys of a mapping were meant to be. */
import { declarationOf, isRequired, typeOf, type Declaration, type Declarations } from './declaration.js';
import { askAbout, didYouMean, listWords, nearest } from './spelling.js';
import { synonymOf } from './synonyms.js';
import { exampleOf } from './type-hints.js';
import { isMapping, keysOf, type Mapping } from './value.js';

export interface StrayKey {
  readonly key: string;
  /** Left out if nothing is known but the keys that the mapping takes. */
  readonly hint?: string | undefined;
  /** The declared key to write in its place. */
  readonly spelling?: string | undefined;
  /** The keys that this one mistake accounts for. They are neither checked nor missed. */
  readonly covers: readonly string[];
}

export interface Surroundings {
  /** The declarations of the mapping that holds this one. */
  readonly outer?: Declarations | undefined;
  /** The remedy for a key that belongs outside all the declarations. */
  readonly misplaced?: ((key: string, mapping: Mapping) => string | undefined) | undefined;
}

const quoted = (names: readonly string[]): string => listWords(names.map((name) => JSON.stringify(name)));

function fieldsWithin(declaration: Declaration): Declarations {
  return declaration.fields ?? declarationOf(declaration.items).fields ?? {};
}

/** A key with nothing after its colon, and then lines that it would take if they were indented. */
function unindented(mapping: Mapping, declarations: Declarations): StrayKey[] {
  const keys = keysOf(mapping);
  const isDeclared = (key: string): boolean => Object.hasOwn(declarations, key);
  return keys.flatMap((owner, at) => {
    if (mapping[owner] !== null || !isDeclared(owner)) return [];
    const declaration = declarationOf(declarations[owner]);
    const takes = (key: string): boolean =>
      Object.hasOwn(fieldsWithin(declaration), key) || (typeOf(declaration) === 'map' && !isDeclared(key));
    const end = keys.findIndex((key, index) => index > at && !takes(key));
    const run = keys.slice(at + 1, end < 0 ? undefined : end);
    const key = run.find((each) => !isDeclared(each));
    if (key === undefined) return [];
    return [{ key, hint: `Indent ${quoted(run)} further than "${owner}:" above.`, covers: [owner, ...run] }];
  });
}

function explain(key: string, mapping: Mapping, declarations: Declarations, around: Surroundings): StrayKey {
  const names = keysOf(declarations);
  const spelt = (match: string): StrayKey => ({ key, hint: askAbout(key, match), spelling: match, covers: [match] });
  const synonym = synonymOf(key, names);
  if (synonym !== undefined) return spelt(synonym);

  const elsewhere = around.misplaced?.(key, mapping);
  if (elsewhere) {
    const value = mapping[key];
    return { key, hint: elsewhere, covers: value !== undefined && isMapping(value) ? keysOf(value) : [] };
  }
  const [head = '', ...rest] = key.split('.');
  if (rest.length > 0 && names.includes(head)) {
    const hint = `A dot does not nest keys. Write "${head}:", and "${rest.join('.')}:" on the next line, indented.`;
    return { key, hint, covers: [head] };
  }
  if (around.outer && Object.hasOwn(around.outer, key)) {
    return { key, hint: `"${key}" is indented too far. Move it left by one level.`, covers: [] };
  }
  const match = nearest(key, names);
  if (match !== undefined) return spelt(match);

  const owners = names.filter((name) => Object.hasOwn(fieldsWithin(declarationOf(declarations[name])), key));
  if (owners.length > 0) {
    const places = owners.map((name) => `${declarationOf(declarations[name]).items ? 'an item of ' : ''}"${name}:"`);
    return { key, hint: `"${key}" belongs under ${listWords(places, 'or')}, indented further.`, covers: owners };
  }
  const missing = names.filter(
    (name) => isRequired(declarationOf(declarations[name])) && !Object.hasOwn(mapping, name),
  );
  const question = didYouMean(key, names);
  const isMisshapen = around.outer && missing.length > 0 && !names.some((name) => Object.hasOwn(mapping, name));
  if (isMisshapen && !question)
    return { key, hint: `Write it as ${exampleOf({ fields: declarations })}`, covers: missing };
  if (missing.length !== 1) return { key, hint: question, covers: [] };
  const hint = `${question ?? `It takes ${listWords(names)}.`} It needs ${quoted(missing)}, which is missing.`;
  return { key, hint, covers: missing };
}

function belongsElsewhere(key: string, mapping: Mapping, { outer = {}, misplaced }: Surroundings): boolean {
  return Object.hasOwn(outer, key) || misplaced?.(key, mapping) !== undefined;
}

/** One entry for each mistake, which may account for several keys. */
export function strayKeys(mapping: Mapping, declarations: Declarations, around: Surroundings): StrayKey[] {
  if (keysOf(mapping).every((key) => Object.hasOwn(declarations, key))) return [];
  const runs = unindented(mapping, declarations);
  const covered = new Set(runs.flatMap(({ covers }) => covers));
  // An undeclared key with nothing after its colon heads the undeclared keys that follow it.
  let isHeaded = false;
  const others = keysOf(mapping).filter((key) => {
    const isStray = !Object.hasOwn(declarations, key) && !covered.has(key);
    const isReported = isStray && !isHeaded;
    isHeaded = isStray && (isHeaded || (mapping[key] === null && belongsElsewhere(key, mapping, around)));
    return isReported;
  });
  return [...runs, ...others.map((key) => explain(key, mapping, declarations, around))];
}
