/** The options of a resource or of a function call. */
import { EVERY, formatPath, parsePathPattern, type Path } from '../../../core/path.js';
import { mappingOf, type Json, type JsonObject } from '../../../core/value.js';
import { nameFor, parseUrn } from '../../../pulumi/addresses.js';
import { claimName } from '../draft.js';
import { refuse } from '../findings.js';
import { packageNameOf, type OpenedType } from '../packages.js';
import { fieldIn, fieldsIn, spanOfField, textOf, type Expr, type Field } from './parse-value.js';
import { PROVIDER_PREFIX, type Declared, type Scope } from './scope.js';
import type { Writer } from './writer.js';

export interface Subject {
  readonly section: 'resources' | 'lookups';
  readonly name: string;
  readonly formerName?: string | undefined;
  readonly token: string;
  readonly options: Expr | undefined;
  readonly type?: OpenedType | undefined;
  /** The names of the properties that are written for it. */
  readonly properties?: readonly string[];
}

const PINNED = 'The version comes from the block under "providers", and from drystone.lock.';
/** These change nothing that is deployed. */
const WITHOUT_EFFECT = new Map([
  ['version', PINNED],
  ['plugindownloadurl', PINNED],
  ['hidediffs', 'A plan shows every change. To hide a value, make it secret with $secret(value).'],
]);
const INHERITED = ['protect', 'retainOnDelete'];

const itemsOf = (expr: Expr): readonly Expr[] => (expr.kind === 'list' ? expr.items : [expr]);

/** The options of a resource and then those of each of its parents. */
function lineage(scope: Scope, options: Expr | undefined): (Expr | undefined)[] {
  const all = [options];
  for (const one of all) {
    const [parent] = scope.resourcesIn(fieldIn(one, 'parent')?.value);
    const next = fieldIn(parent?.body, 'options')?.value;
    if (next && !all.includes(next)) all.push(next);
  }
  return all;
}

/** The explicit provider that Pulumi would use, if any. */
export function explicitProvider(
  scope: Scope,
  { token, options }: Pick<Subject, 'token' | 'options'>,
): Declared | undefined {
  const fits = (one: Declared): boolean => one.token === PROVIDER_PREFIX + packageNameOf(token);
  const isDefault = ({ body }: Declared): boolean => {
    const flag = fieldIn(body, 'defaultProvider')?.value;
    return flag?.kind === 'literal' && flag.value === true;
  };
  const named = (one: Expr | undefined, key: string): Declared[] => scope.resourcesIn(fieldIn(one, key)?.value);
  const inherited = lineage(scope, options).flatMap((one) => [...named(one, 'provider'), ...named(one, 'providers')]);
  return [...named(options, 'provider'), ...[...scope.declared.values()].filter(isDefault), ...inherited].find(fits);
}

function translatedPaths(list: Expr, { type, properties = [] }: Subject, side: 'inputPath' | 'outputPath'): string[] {
  return itemsOf(list).flatMap((item) => {
    const written = textOf(item) ?? '';
    if (written === '*' && side === 'inputPath') return [...properties];
    const pattern = parsePathPattern(written.replaceAll('["*"]', '[*]'));
    const path: Path | undefined =
      pattern && type?.translator[side](pattern.map((step) => (step === EVERY ? '*' : step)));
    if (!path)
      refuse(
        item.span,
        `${type?.mapped.type} has nothing for ${JSON.stringify(written)}`,
        `For its properties, run: drystone explain ${type?.mapped.type}`,
      );
    return side === 'outputPath' ? String(path[0]) : formatPath(path).replaceAll('["*"]', '[*]');
  });
}

/** Drystone's addresses have neither types nor parents, so only another name is another address. */
function aliasesIn(list: Expr, { name }: Subject): string[] {
  const names = itemsOf(list).flatMap((item) => {
    const written = item.kind === 'mapping' ? (fieldIn(item, 'urn') ?? fieldIn(item, 'name'))?.value : item;
    if (!written) return [];
    const source =
      textOf(written) ??
      textOf(written.kind === 'text' ? written.parts.at(-1) : undefined)?.match(/::((?:(?!::).)+)$/)?.[1];
    if (!source) refuse(item.span, 'this alias is computed', 'Write the earlier name under "aliases".');
    return nameFor(parseUrn(source)?.name ?? source);
  });
  return [...new Set(names)].filter((alias) => alias !== name);
}

class Options {
  readonly result = new Map<string, Json>();
  readonly #writer: Writer;
  readonly #subject: Subject;

  constructor(writer: Writer, subject: Subject) {
    this.#writer = writer;
    this.#subject = subject;
  }

  #pathOf(key: string): Path {
    return [this.#subject.section, this.#subject.name, 'options', key];
  }

  #extend(key: string, items: readonly string[]): string {
    const all = [...new Set([...((this.result.get(key) ?? []) as string[]), ...items])];
    if (all.length > 0) this.result.set(key, all);
    return key;
  }

  /** What uses a provider waits for it anyway. */
  #namesIn(value: Expr): string[] {
    return this.#writer.scope.resourcesIn(value).flatMap(({ kind, name }) => (kind === 'provider' ? [] : name));
  }

  set(key: string, value: Expr): string {
    this.result.set(key, this.#writer.data(value, this.#pathOf(key)));
    return key;
  }

  #timeouts(value: Expr): string {
    const { findings } = this.#writer.parts;
    const read = fieldIn(value, 'read');
    if (read) findings.note(read.key.span, 'the timeout for reading is left out', 'Drystone has none.');
    const fields = fieldsIn(value).filter((field) => field !== read);
    return fields.length > 0 ? this.set('timeouts', { kind: 'mapping', fields, span: value.span }) : '';
  }

  #trigger({ key, value }: Field): string {
    const { scope, parts } = this.#writer;
    const name = claimName(`${this.#subject.name}-trigger`, scope.taken);
    const triggers = this.#writer.data(value, ['resources', name, 'properties', 'triggers']);
    parts.draft.add('resources', name, { type: 'core:Value', properties: { triggers } }, key.span);
    parts.findings.note(
      key.span,
      `the trigger is now the resource ${name}`,
      'It exists only in state. The first plan creates it, and replaces nothing.',
    );
    return this.#extend('replaceWith', [name]);
  }

  /** Gives the key under which it is written. */
  convert(field: Field): string {
    const { key, value } = field;
    const { findings } = this.#writer.parts;
    const written = textOf(key) ?? '';
    const lower = written.toLowerCase();
    const isLookup = this.#subject.section === 'lookups';
    if (lower === 'provider' || lower === 'providers') return 'provider';
    if (lower === 'dependson' || lower === 'parent') return this.#extend('dependsOn', this.#namesIn(value));
    if (value.kind === 'literal' && value.value === null) return '';
    const reason =
      WITHOUT_EFFECT.get(lower) ??
      (isLookup && lower !== 'additionalsecretoutputs' ? 'A lookup only reads.' : undefined);
    if (reason) {
      findings.note(key.span, `the option ${written} is left out`, reason);
      return '';
    }
    const same = [...INHERITED, 'import', 'deleteBeforeReplace'].find((one) => one.toLowerCase() === lower);
    // For Pulumi, false is the same as leaving it out. Here it would overrule a provider that has to delete first.
    if (same === 'deleteBeforeReplace' && value.kind === 'literal' && value.value === false) return '';
    if (same) return this.set(same, value);
    switch (lower) {
      case 'ignorechanges':
        return this.#extend('ignoreChanges', translatedPaths(value, this.#subject, 'inputPath'));
      case 'replaceonchanges':
        return this.#extend('replaceOnChanges', translatedPaths(value, this.#subject, 'inputPath'));
      case 'additionalsecretoutputs':
        if (isLookup)
          refuse(key.span, 'a lookup cannot make its outputs secret', 'Write $secret(...) around each use of them.');
        return this.#extend('additionalSecretOutputs', translatedPaths(value, this.#subject, 'outputPath'));
      case 'aliases':
        return this.#extend('aliases', aliasesIn(this.#writer.scope.resolve(value), this.#subject));
      case 'customtimeouts':
        return this.#timeouts(value);
      case 'replacewith':
        return this.#extend('replaceWith', this.#namesIn(value));
      case 'replacementtrigger':
        return this.#trigger(field);
      case 'deletedwith':
        findings.note(
          key.span,
          'deletedWith is now dependsOn',
          'Drystone deletes this resource itself, before the other one.',
        );
        return this.#extend('dependsOn', this.#namesIn(value));
      default:
        return refuse(
          key.span,
          `Drystone has nothing for the option ${written}`,
          'For the options, run: drystone explain options',
        );
    }
  }
}

export function writeOptions(writer: Writer, subject: Subject, provider: string | undefined): JsonObject | undefined {
  const { section, name, options } = subject;
  const { findings, draft } = writer.parts;
  if (options && options.kind !== 'mapping' && !(options.kind === 'literal' && options.value === null))
    refuse(options.span, 'the options are not a mapping', 'Write them out one by one.');
  const written = new Options(writer, subject);
  if (provider) written.result.set('provider', provider);
  if (subject.formerName) written.result.set('aliases', [subject.formerName]);
  for (const field of fieldsIn(options)) {
    const key = findings.attempt(spanOfField(field), () => written.convert(field));
    if (!key) continue;
    const path = [section, name, 'options', key];
    draft.origins.push({ path, key: field.key.span, value: field.value.span });
    if (field.value.kind === 'list')
      draft.origins.push(...field.value.items.map(({ span }, at) => ({ path: [...path, at], value: span })));
  }
  for (const key of section === 'resources' ? INHERITED : []) {
    const inherited = lineage(writer.scope, options).flatMap((one) => fieldIn(one, key) ?? [])[0];
    if (inherited && !fieldIn(options, key)) written.set(key, inherited.value);
  }
  return written.result.size > 0 ? mappingOf(written.result) : undefined;
}
