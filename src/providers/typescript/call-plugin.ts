import { conformFields } from '../../core/conform.js';
import type { Declarations } from '../../core/declaration.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { containsSecret, fieldOf, reveal, Secret, secret, type Mapping, type Value } from '../../core/value.js';
import type { CallContext, Existing } from '../../plugin/define-resource.js';
import { guardCall, spanOfStack, type Guarded } from '../../plugin/guard-call.js';
import type { Ownership, RealObject } from '../../plugin/provider-contract.js';
import { isProviderError } from '../../plugin/provider-error.js';
import { asFields, fileReader, fromPlugin, toPlugin } from './plugin-values.js';
import { guardFor, type Bound, type Fields } from './resource-type.js';

export interface PluginCall {
  readonly hook: string;
  readonly signal: AbortSignal;
  /** Used to point at the input that names a missing file, and to tell whether the call has a secret. */
  readonly inputs?: Mapping | undefined;
  /** As they are planned or recorded. A secret among them also means that the call has one. */
  readonly outputs?: Mapping | undefined;
  readonly progress?: ((message: string) => void) | undefined;
  readonly warn?: ((message: string) => void) | undefined;
  readonly timeout?: number | undefined;
}

/** What a call returned. */
export interface Returned {
  /** Undefined if it returned nothing, and empty if it returned something that is no mapping. */
  readonly fields: Mapping | undefined;
  /** What had to be left out, because it is no data. */
  readonly refused: readonly string[];
}

/** A program can print a secret in a form that no search for its text would find. */
function hintsFor(printed: string, given: Value): Pick<Diagnostic, 'hint' | 'secretHint'> {
  const said = `It said:\n${printed}`;
  if (!containsSecret(given)) return { hint: said };
  return {
    hint: 'It was given a secret, so what it printed is hidden. To see that, run again with --show-secrets.',
    secretHint: new Secret(said),
  };
}

/** Makes one guarded call to the real service, and copies its result. */
export async function callPlugin(
  type: Bound<unknown>,
  { hook, signal, inputs = {}, outputs = {}, progress, warn, timeout }: PluginCall,
  call: (context: CallContext<Fields, unknown>) => unknown,
): Promise<Guarded<Returned>> {
  const { config, place, client, context } = type.instance;
  let running = true;
  const callContext: CallContext<Fields, unknown> = {
    config: toPlugin(config),
    place: typeof place === 'object' ? place : {},
    client,
    dir: context.files.dir,
    readFile: fileReader(context.files, inputs),
    env: context.env,
    signal,
    timeout,
    warn: (message) => warn?.(message),
    progress: (message) => {
      if (running) progress?.(message);
    },
  };
  const result = await guardCall(
    async (): Promise<Returned> => {
      const returned = await call(callContext);
      const refused: string[] = [];
      const value = fromPlugin(returned, (what) => refused.push(what));
      return { fields: returned === undefined || returned === null ? undefined : (asFields(value) ?? {}), refused };
    },
    guardFor(type, hook, signal),
  );
  running = false;
  if (result.ok || !isProviderError(result.thrown) || !result.thrown.printed) return result;
  const hints = hintsFor(result.thrown.printed, [inputs, outputs, config]);
  return { ...result, problems: result.problems.map((problem) => ({ ...problem, ...hints })) };
}

export function existingOf({ id, inputs, outputs }: RealObject): Existing<Fields, Fields> {
  return { id: toPlugin(id) as string, inputs: toPlugin(inputs), outputs: toPlugin(outputs) };
}

/** Services often number their objects, so a number will do. */
export function asId(value: Value | undefined): string | Secret | undefined {
  const plain = reveal(value ?? null);
  if (typeof plain !== 'number' && (typeof plain !== 'string' || plain === '')) return undefined;
  return value instanceof Secret ? secret(String(plain)) : String(plain);
}

export function sectionOf({ fields }: Returned, section: 'inputs' | 'outputs'): Mapping | undefined {
  return fields && asFields(fieldOf(fields, section));
}

export function ownershipIn({ fields = {} }: Returned): Ownership | undefined {
  const given = asFields(fieldOf(fields, 'ownership'));
  if (!given) return undefined;
  const [mark, origin] = [given.mark, given.origin].map((part) => (typeof part === 'string' && part) || undefined);
  return { ...(mark && { mark }), ...(origin && { origin }) };
}

/** A result that breaks the plugin's own declarations. */
export function badResult(type: Bound<unknown>, hook: string, fault: string): Diagnostic {
  const { what, dir, file } = guardFor(type, hook);
  return {
    code: 'plugin-error',
    message: `${what} returned a wrong result: ${fault}`,
    hint: 'This is a bug in the provider, not in your program.',
    span: spanOfStack(undefined, dir, file),
  };
}

/** Holds outputs to their declarations. */
export function faultsOfOutputs(outputs: Mapping, declarations: Declarations, { refused }: Returned): string[] {
  if (refused.length > 0) return refused.map((what) => `it holds ${what}, which is not plain data`);
  return conformFields(outputs, declarations, 'the result', { noun: 'output' }).problems.map(({ message }) => message);
}

export function convertLeniently(fields: Mapping, declarations: Declarations | undefined): Mapping {
  return conformFields(fields, declarations ?? {}, 'the result', { lenient: true }).value;
}
