import { NAME_PATTERN } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { formatSpan, type SourceSpan } from '../../core/source.js';
import { KEYWORDS } from '../../expression/index.js';
import type { MappingEntry } from '../node.js';
import type { Named } from './program.js';

export const RESERVED_NAMES: ReadonlySet<string> = new Set([
  'config',
  'stack',
  'project',
  'each',
  'inputs',
  'component',
  ...KEYWORDS,
]);

export function namedBy({ key, keySpan }: MappingEntry): Named {
  return { name: key, nameSpan: keySpan, file: keySpan.file };
}

export function checkName(name: string, span: SourceSpan, noun: string, found: Diagnostic[]): boolean {
  if (NAME_PATTERN.test(name)) return true;
  const tidied = name
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w-]+/g, '-')
    .replace(/^[^A-Za-z\d]+|-$/g, '')
    .replace(/^\d/, 'n$&');
  const remedy = name.includes('${') ? ' To make several from a list, use forEach.' : tidied && ` Try "${tidied}".`;
  found.push(
    error('invalid-name', `${JSON.stringify(name)} cannot be the name of ${noun}`, {
      span,
      hint: `A name starts with a letter from a to z, and goes on with letters, digits, - and _.${remedy}`,
    }),
  );
  return false;
}

/** Names that must differ from each other, in whichever file they stand. */
export class Namespace {
  /** The reserved words that something has tried to take. */
  readonly refused = new Set<string>();
  readonly #taken = new Map<string, { readonly noun: string; readonly span: SourceSpan }>();
  readonly #inExpressions: boolean;

  /** `inExpressions`: the names stand alone in expressions, so they cannot be words that mean something there. */
  constructor({ inExpressions = false } = {}) {
    this.#inExpressions = inExpressions;
  }

  /** False if the name already means something else. `noun` has its article: `a resource`. */
  claim({ key: name, keySpan: span }: MappingEntry, noun: string, found: Diagnostic[]): boolean {
    if (this.#inExpressions && RESERVED_NAMES.has(name)) {
      const hint = `"${name}" already means something in expressions. Choose another name, such as "my-${name}".`;
      found.push(error('invalid-name', `"${name}" is reserved, and cannot be the name of ${noun}`, { span, hint }));
      this.refused.add(name);
      return false;
    }
    const first = this.#taken.get(name);
    if (first) {
      const message = `the name ${JSON.stringify(name)} is used twice, at ${formatSpan(first.span)} and ${formatSpan(span)}`;
      const rule = first.noun === noun ? '' : ' Variables, lookups and resources cannot share a name.';
      const related = [{ message: `first used here, for ${first.noun}`, span: first.span }];
      found.push(error('duplicate-name', message, { span, related, hint: `Rename one of them.${rule}` }));
      return false;
    }
    this.#taken.set(name, { noun, span });
    checkName(name, span, noun, found);
    return true;
  }
}
