import type { Address } from '../../core/address.js';
import { error } from '../../core/diagnostic.js';
import type { NodeId, ResourceOptions } from '../../core/graph.js';
import { EVERY, parsePathPattern, type PathPattern } from '../../core/path.js';
import { mappingOf } from '../../core/value.js';
import type { LiveCatalog, LiveType } from '../../evaluator/index.js';
import { addressOfUrn } from '../../pulumi/addresses.js';
import type { Translator } from '../../pulumi/names/index.js';
import type { Call } from './process/call.js';

export interface Typed {
  readonly type: LiveType;
  readonly translator: Translator;
}

/** Google's SDK asks for these on every resource, in case a label is secret. Drystone marks just those that are. */
const ALL_LABELS = /^(?:effective|pulumi)(?:Labels|Annotations)$/;

/** The outputs that the program wants secret, by Drystone's names. */
export function secretOutputsOf({ urn, options }: Call, { translator }: Typed): string[] {
  const isMeant = (name: string): boolean => !(urn.type.startsWith('gcp:') && ALL_LABELS.test(name));
  const names = (options.additionalSecretOutputs ?? [])
    .filter(isMeant)
    .flatMap((name) => translator.outputPath([name])?.[0] ?? []);
  return [...new Set(names.map(String))];
}

/** As in Pulumi, a path that the type does not have has no effect. Transforms give one path to many types. */
function patternsOf(
  texts: readonly string[],
  { type, translator }: Typed,
  refuse: (text: string) => void,
): PathPattern[] {
  return texts.flatMap((text) => {
    if (text === '*') return Object.keys(type.schema.inputs).map((name) => [name]);
    const pattern = parsePathPattern(text);
    if (!pattern) refuse(text);
    const path = pattern && translator.inputPath(pattern.map((step) => (step === EVERY ? '*' : step)));
    return path ? [path.map((step) => (step === '*' ? EVERY : step))] : [];
  });
}

export function resourceOptions(
  call: Call,
  typed: Typed,
  replaceWith: readonly NodeId[],
  catalog: LiveCatalog,
): ResourceOptions {
  const { options, span } = call;
  const { protect, retainOnDelete, deleteBeforeReplace, customTimeouts } = options;
  const refuse = (text: string): void => {
    const hint = 'Write it as tags.team, rules[0].name or rules[*].name.';
    catalog.report(error('invalid-option', `${JSON.stringify(text)} is not a path`, { hint, span }));
  };
  const address = addressOfUrn(call.urn);
  const aliases: Address[] = [...new Set(options.aliases?.map(addressOfUrn))].filter((alias) => alias !== address);
  const lists = {
    aliases,
    replaceWith,
    ignoreChanges: patternsOf(options.ignoreChanges ?? [], typed, refuse),
    replaceOnChanges: patternsOf(options.replaceOnChanges ?? [], typed, refuse),
    additionalSecretOutputs: secretOutputsOf(call, typed),
  };
  const timeouts = Object.entries({ ...customTimeouts }).filter(([, length]) => length !== '' && length !== '0s');
  return {
    ...(protect && { protect }),
    ...(retainOnDelete && { retainOnDelete }),
    ...(deleteBeforeReplace && { deleteBeforeReplace }),
    ...(options.import && { import: options.import }),
    ...mappingOf(Object.entries(lists).filter(([, list]) => list.length > 0)),
    ...(timeouts.length > 0 && typed.type.option('timeouts', mappingOf(timeouts), () => span)),
  };
}
