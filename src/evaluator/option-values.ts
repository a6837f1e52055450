import { parseAddress } from '../core/address.js';
import { conform } from '../core/conform.js';
import { conformOutputs } from '../core/conform-outputs.js';
import { childDeclaration, type Declaration } from '../core/declaration.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { ResourceOptions } from '../core/graph.js';
import { EVERY, parsePathPattern, type Path, type PathPattern } from '../core/path.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { entriesOf, isList, keysOf, mappingOf, type Mapping, type Value } from '../core/value.js';
import type { OptionName } from '../language/index.js';
import type { Block, ResolvedType } from './block.js';
import { BROKEN, type Part } from './form.js';

const FLAG: Declaration = { type: 'boolean', optional: true };
const TEXTS: Declaration = { type: 'list', items: 'string', optional: true };
const TEXT: Declaration = { type: 'string', optional: true };

export const OPTION_DECLARATIONS: Readonly<Record<OptionName, Declaration>> = {
  dependsOn: TEXTS,
  provider: TEXTS,
  protect: FLAG,
  retainOnDelete: FLAG,
  ignoreChanges: TEXTS,
  replaceOnChanges: TEXTS,
  replaceWith: TEXTS,
  deleteBeforeReplace: FLAG,
  holdsData: FLAG,
  aliases: TEXTS,
  import: { ...TEXT, min: 1 },
  takeOver: TEXT,
  additionalSecretOutputs: TEXTS,
  timeouts: { fields: { create: TEXT, update: TEXT, delete: TEXT }, optional: true },
  sandboxOutputs: { type: 'map', optional: true },
};

const PASSED_DOWN: readonly string[] = [
  'dependsOn',
  'provider',
  'protect',
  'retainOnDelete',
  'ignoreChanges',
  'aliases',
];
const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** Node's timers fire at once for anything above 24 days. */
const LONGEST_TIMEOUT = 24 * 24 * 3_600_000;

export interface OptionContext {
  readonly type: ResolvedType | undefined;
  readonly locate: Block['locate'];
  readonly report: (diagnostic: Diagnostic) => void;
}

/** Aliases and providers are still as written. */
export type OptionValues = Omit<ResourceOptions, 'aliases'> & {
  readonly aliases?: readonly string[];
  readonly provider?: readonly string[];
  readonly sandboxOutputs?: Mapping;
};

/** Every item of a list, where one item may stand alone and an empty one is left out. */
export function itemsOf(value: Value): Value[] {
  return isList(value) ? value.flatMap(itemsOf) : value === null ? [] : [value];
}

function parseDuration(text: string): number | undefined {
  const parts = /^(?:\d+(?:\.\d+)? ?(?:ms|s|m|h) ?)+$/.test(text) ? [...text.matchAll(/([\d.]+) ?(ms|s|m|h)/g)] : [];
  const total = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (MILLISECONDS[unit] ?? 0), 0);
  return total >= 1 && total <= LONGEST_TIMEOUT ? Math.round(total) : undefined;
}

const isResourceType = (type: ResolvedType | undefined): boolean => type?.kind === 'provided' && !type.isComponent;

/** The first step of a pattern that the type does not have, with the names that it does have there. */
export function strayStep(pattern: PathPattern, type: Pick<ResolvedType, 'inputs'>): [string, readonly string[]] | undefined {
  let declaration: Declaration | undefined = { fields: type.inputs };
  for (const step of pattern) {
    const fields: Declaration['fields'] = declaration?.fields;
    if (!declaration || (fields && step === EVERY)) return undefined;
    declaration = childDeclaration(declaration, step === EVERY ? (declaration.items ? 0 : '') : step);
    if (fields && !declaration) return [String(step), keysOf(fields)];
  }
  return undefined;
}

/** Converts and checks one option. Undefined after a mistake. */
export function convertOption(
  name: OptionName,
  given: Value,
  { type, locate, report }: OptionContext,
): OptionValues | undefined {
  let failed = false;
  const refuse = (path: Path, message: string, hint: string): undefined => {
    failed = true;
    report(error('invalid-option', message, { hint, span: locate(['options', name, ...path]) }));
  };
  const refuseName = (at: number, what: string, word: string, known: readonly string[]): void =>
    refuse(
      [at],
      `${type?.text} has no ${what} ${JSON.stringify(word)}`,
      didYouMean(word, known) ?? `It has ${listWords(known) || 'none'}.`,
    );

  const declaration = OPTION_DECLARATIONS[name];
  const { value, problems } =
    name === 'sandboxOutputs' && type?.kind === 'provided'
      ? conformOutputs(given, type.outputs, type.text)
      : conform(declaration === TEXTS ? itemsOf(given) : given, declaration, `the option ${name}`);
  for (const { code, message, hint, path = [], atKey } of problems) {
    report(error(code, message, { hint, span: locate(['options', name, ...path], atKey && path.length > 0) }));
  }
  if (problems.length > 0) return undefined;
  if (value === undefined) return {};

  let converted: unknown = value;
  const texts = isList(value) ? (value as readonly string[]) : [];
  if (name === 'timeouts') {
    const hint = 'Write a number with s, m or h after it, such as 90s, 10m or 1h30m, up to 24 days.';
    converted = mappingOf(
      entriesOf(value as Mapping).map(([step, text]) => [
        step,
        parseDuration(text as string) ?? refuse([step], `${JSON.stringify(text)} is not a length of time`, hint),
      ]),
    );
  } else if (name === 'ignoreChanges' || name === 'replaceOnChanges') {
    converted = texts.map((text, at) => {
      const pattern = parsePathPattern(text);
      if (!pattern)
        refuse(
          [at],
          `${JSON.stringify(text)} is not a path`,
          'Write it as tags.team, indexes[0].name or indexes[*].name.',
        );
      const stray = pattern && type && isResourceType(type) && strayStep(pattern, type);
      if (stray) refuseName(at, 'property', ...stray);
      return pattern;
    });
  } else if (name === 'additionalSecretOutputs' && type) {
    const known = keysOf(type.shape.fields ?? {});
    for (const [at, text] of texts.entries()) if (!known.includes(text)) refuseName(at, 'output', text, known);
  } else if (name === 'aliases') {
    const hint = 'Write the earlier name, such as orders, tables[carts] or site/bucket.';
    for (const [at, text] of texts.entries()) {
      if (!parseAddress(text.trim().replace(/^\//, '')))
        refuse([at], `${JSON.stringify(text)} is not an address`, hint);
    }
  } else if (name === 'provider' && texts.length > 1 && isResourceType(type)) {
    refuse([], 'a resource has only one provider', 'Only a component takes a list of providers.');
  }
  return failed ? undefined : { [name]: converted };
}

/** Checks the options that are written out. One with a mistake is broken from here on. */
export function checkOptions(
  options: Readonly<Record<string, Part>>,
  type: ResolvedType | undefined,
  locate: Block['locate'],
  report: OptionContext['report'],
): Block['options'] {
  const check = (name: OptionName, part: Part): boolean => {
    if (type && !isResourceType(type) && !PASSED_DOWN.includes(name)) {
      const hint = `A component takes ${listWords(PASSED_DOWN)}. Set ${name} on a resource inside it.`;
      report(
        error('invalid-option', `the option ${name} does not apply to a component`, {
          hint,
          span: locate(['options', name], true),
        }),
      );
      return false;
    }
    return part.kind !== 'constant' || convertOption(name, part.value, { type, locate, report }) !== undefined;
  };
  return mappingOf(entriesOf(options).map(([name, part]) => [name, check(name as OptionName, part) ? part : BROKEN]));
}
