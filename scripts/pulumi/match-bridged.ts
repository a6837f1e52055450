/** Finds the Terraform type behind each type and function of a bridged package. */

import { counterpartOf, fold } from './compare-properties.js';
import type { SdkType } from './read-sdk.js';
import type { Candidate } from './terraform-types.js';

export interface Match {
  readonly candidate: Candidate;
  readonly how: 'exact' | 'alike' | 'corrected';
  /** For a native type. `isRead` says that a function reads one. */
  readonly path?: readonly string[] | undefined;
  readonly identifier?: string | undefined;
  readonly isRead?: boolean | undefined;
}

const UBIQUITOUS = new Set(['id', 'region', 'timeouts', 'tags', 'tagsAll', 'tags_all', 'project', 'deletionPolicy']);

/** The share of properties that both have, from 0 to 1. */
export function agreement({ inputs, outputs }: SdkType, { fields }: Candidate): number {
  const names = [...new Set([...inputs.keys(), ...outputs.keys()])].filter((name) => !UBIQUITOUS.has(name));
  const keys = Object.keys(fields).filter((key) => !UBIQUITOUS.has(key));
  const both = keys.filter((key) => counterpartOf(key, fields, names)).length;
  return names.length + keys.length === 0 ? 1 : (2 * both) / (names.length + keys.length);
}

const wordsOf = (text: string): string[] => text.split(/[_:]|(?<=[a-z\d])(?=[A-Z])/).map(fold);
const bare = ({ type }: Candidate): string => fold(type.replace(/^[^_]+_/, ''));

/** The share of the letters of Terraform's name that Pulumi's has too, and the reverse. */
function likeness(token: string, candidate: Candidate): number {
  const covered = (words: string[], text: string): number =>
    words.filter((word) => text.includes(word)).join('').length / words.join('').length;
  const [theirs, ours] = [
    covered(wordsOf(candidate.type).slice(1), fold(token)),
    covered(wordsOf(token.replace(/.*:/, '')), bare(candidate)),
  ];
  // Google's types for access rights have nearly the same properties, so only their names tell them apart.
  return /Iam(?:Binding|Member|Policy)$/.test(token) && ours < 1 ? 0 : (theirs + ours) / 2;
}

export function matchBridged(
  types: readonly SdkType[],
  candidates: readonly Candidate[],
  corrections: Readonly<Record<string, string | null>>,
): Map<SdkType, Match> {
  const matches = new Map<SdkType, Match>();
  const plain = ({ token }: SdkType): string => token.replace(/:get(?=[A-Z])/, ':').replace(/^index:(?:Random)?/, ':');
  const open: SdkType[] = [];
  for (const type of types) {
    const corrected = corrections[type.token];
    const candidate = candidates.find(
      (one) =>
        one.kind === type.kind && (corrected === undefined ? bare(one) === fold(plain(type)) : one.type === corrected),
    );
    if (corrected && !candidate) throw new Error(`The correction of ${type.token} names no type.`);
    if (candidate && (corrected || agreement(type, candidate) >= 0.5))
      matches.set(type, { candidate, how: corrected ? 'corrected' : 'exact' });
    else if (corrected !== null) open.push(type);
  }
  // A Terraform type that has been matched exactly is no candidate for a likeness.
  const taken = new Set([...matches.values()].flatMap(({ candidate, how }) => (how === 'exact' ? candidate : [])));
  for (const type of open) {
    const scored = candidates
      .filter((one) => one.kind === type.kind && !taken.has(one))
      .map((candidate) => ({ candidate, name: likeness(plain(type), candidate) }))
      .filter(({ name }) => name >= 0.5)
      .map((one) => ({ ...one, properties: agreement(type, one.candidate) }))
      .filter(({ properties }) => properties >= 0.75);
    const [best] = scored.sort((a, b) => b.name + 2 * b.properties - a.name - 2 * a.properties);
    if (best) matches.set(type, { candidate: best.candidate, how: 'alike' });
  }
  return matches;
}
