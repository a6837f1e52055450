/** Turns Pulumi's config keys into config values, and a package's keys into the settings of its provider. */
import { holdsSecret } from '../../core/declaration.js';
import {
  containsSecret,
  entriesOf,
  identical,
  isList,
  isUnknown,
  reveal,
  secret,
  type Json,
  type JsonObject,
  type Mapping,
  type Value,
} from '../../core/value.js';
import { configVariable, escaped, toValue, type MappingEntry, type Node } from '../../language/index.js';
import { configNameFor } from '../../pulumi/config-keys.js';
import { AZURE_LOCATION_KEY } from '../../pulumi/names/index.js';
import { originOf, originsWithin, present, type Draft } from './draft.js';
import { refuse, spanOfEntry, type Findings } from './findings.js';
import type { Packages } from './packages.js';
import { entriesIn, keyIn, sectionIn, textIn, type PulumiProject } from './read-project.js';
import type { StackValues } from './read-stack.js';
import { parseValue, plainData, type Expr } from './yaml/parse-value.js';

export interface ConfigValue {
  readonly name: string;
  /** Pulumi's key. */
  readonly key: string;
  /** Its declaration in the project. */
  entry?: MappingEntry;
  type?: JsonObject | undefined;
  description?: string | undefined;
  secret?: boolean;
  /** The program reads it, although nothing declares it. */
  required?: boolean;
  default?: Json | undefined;
  /** A default that reads other values. Whatever reads the config value falls back to it. */
  computedDefault?: Expr;
  /** What each stack sets it to. */
  readonly byStack: Map<string, { readonly entry: MappingEntry; readonly value: Value }>;
}

interface Parts {
  readonly project: PulumiProject;
  readonly packages: Packages;
  readonly findings: Findings;
}

const TYPES = new Map(
  Object.entries({
    string: 'string',
    number: 'number',
    int: 'integer',
    integer: 'integer',
    bool: 'boolean',
    boolean: 'boolean',
    object: 'any',
    array: 'list',
  }),
);
const DECLARING_KEYS = ['type', 'default', 'value', 'secret', 'description', 'items', 'name'];

function declaredType(node: Node | undefined, written = textIn(node, 'type')): JsonObject | undefined {
  if (written === undefined) return undefined;
  const inner = /^list<(.+)>$/i.exec(written)?.[1];
  const type = inner ? 'list' : TYPES.get(written.trim().toLowerCase());
  if (!type) refuse(node?.span, `${JSON.stringify(written)} is no type of config`, 'Declare the value under "config".');
  const items = inner ? declaredType(node, inner) : declaredType(keyIn(node, 'items')?.value);
  return present({ type, items: items && (items['items'] ? items : items['type']) });
}

export const isOptional = (
  { byStack, entry, required, default: fallback, computedDefault }: ConfigValue,
  stacks: number,
): boolean =>
  fallback === undefined && (computedDefault !== undefined || (!entry && !required && byStack.size < stacks));

export class Config {
  /** By name. */
  readonly values = new Map<string, ConfigValue>();
  /** For each package: the config value behind each setting of its default provider. */
  readonly settings = new Map<string, Map<string, ConfigValue>>();
  /** By the name that a YAML program reads it under. */
  readonly #readAs = new Map<string, ConfigValue>();
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  #local(key: string): string {
    const own = `${this.#parts.project.name}:`;
    return key.startsWith(own) ? key.slice(own.length) : key;
  }

  /** The value that `${key}` reads. */
  find(key: string): ConfigValue | undefined {
    return this.#readAs.get(this.#local(key));
  }

  /** The value of a key, which is added if it is new. */
  valueFor(key: string): ConfigValue {
    const local = this.#local(key);
    const known = [...this.values.values()].find((value) => value.key === local);
    if (known) return known;
    const name = configNameFor(local, this.#parts.project.name);
    const rival = [...this.values.values()].find((other) => configVariable(other.name) === configVariable(name));
    if (rival) {
      const message = `the config keys ${JSON.stringify(rival.key)} and ${JSON.stringify(local)} are too alike`;
      refuse(undefined, message, `Both would be set by ${configVariable(name)}. Give one of them another name.`);
    }
    const value = { name, key: local, byStack: new Map() };
    this.values.set(name, value);
    if (!this.#readAs.has(local)) this.#readAs.set(local, value);
    return value;
  }

  /** Gives `keep` each config value that the key comes to. A package's key may stand for several settings, or none. */
  async #translate(
    entry: MappingEntry,
    key: string,
    given: Value,
    keep: (target: ConfigValue, value: Value) => void,
  ): Promise<void> {
    const { packages, findings, project } = this.#parts;
    const [, namespace = '', setting = ''] = /^(.*?):(?:config:)?(.*)$/.exec(this.#local(key)) ?? [];
    const found = packages.find(namespace);
    const declared = found && (await packages.open(found)).settings;
    findings.attempt(spanOfEntry(entry), () => {
      if (namespace === 'pulumi') return this.#reportEngineKey(entry, setting);
      if (!found || !declared) return keep(this.valueFor(key), given);
      const { value: settings, problems } = found.settings({ [setting]: given } as Mapping, declared);
      for (const { message, hint, severity } of problems) {
        if (severity !== 'warning') refuse(entry.keySpan, message, hint);
        findings.note(entry.keySpan, message, hint ?? '');
      }
      const usual = found.settings({}, declared).value;
      const translated = entriesOf(settings).filter(([name, value]) => !identical(value, usual[name]));
      if (translated.length === 0 && (!project.program || key === AZURE_LOCATION_KEY)) keep(this.valueFor(key), given);
      for (const [name, value] of translated) {
        const known = this.settings.get(namespace) ?? new Map<string, ConfigValue>();
        const target = known.get(name) ?? this.valueFor(translated.length === 1 ? key : `${namespace}:${name}`);
        this.settings.set(namespace, known.set(name, target));
        keep(target, holdsSecret(declared[name]) ? secret(value) : value);
      }
    });
  }

  #reportEngineKey({ key, keySpan }: MappingEntry, setting: string): void {
    if (setting === 'autonaming')
      refuse(
        keySpan,
        `${key} cannot be converted`,
        'Give a name to each resource whose name matters. The others get generated ones.',
      );
    this.#parts.findings.note(
      keySpan,
      `${key} is left out`,
      'It is a setting of Pulumi itself, and changes no resource.',
    );
  }

  async declare(entry: MappingEntry): Promise<void> {
    const { findings, project } = this.#parts;
    const node = entry.value;
    const fields = entriesIn(node);
    const isBlock = fields.length > 0 && fields.every(({ key }) => DECLARING_KEYS.includes(key.toLowerCase()));
    const block = isBlock ? node : undefined;
    const key = textIn(block, 'name') ?? entry.key;
    const given = isBlock ? (keyIn(node, 'value') ?? keyIn(node, 'default'))?.value : node;
    // Pulumi itself reads the config of Pulumi.yaml, as plain data. Only a YAML program's own has expressions.
    const isOfProgram = !entriesIn(keyIn(project.root, 'config')?.value).includes(entry);
    const expr = given && isOfProgram ? parseValue(given) : undefined;
    const data = expr ? plainData(expr) : given && toValue(given);
    const describe = (target: ConfigValue, value?: Value): void => {
      Object.assign(target, { entry, description: textIn(block, 'description'), type: declaredType(block) });
      target.secret ||= textIn(block, 'secret')?.toLowerCase() === 'true' || containsSecret(value);
      if (value !== undefined && value !== null) target.default = reveal(value) as Json;
      else if (expr && data === undefined) target.computedDefault = expr;
      this.#readAs.set(this.#local(entry.key), target);
    };
    if (data !== undefined) await this.#translate(entry, key, data, describe);
    else findings.attempt(spanOfEntry(entry), () => describe(this.valueFor(key)));
  }

  async read(stacks: readonly StackValues[]): Promise<void> {
    const { root, program } = this.#parts.project;
    const declarations = new Set([
      ...sectionIn(program?.root, 'configuration'),
      ...entriesIn(keyIn(root, 'config')?.value),
      ...entriesIn(keyIn(program?.root, 'config')?.value),
    ]);
    for (const entry of declarations) await this.declare(entry);
    for (const { stack, values } of stacks) {
      for (const { entry, value } of values) {
        await this.#translate(entry, entry.key, value ?? '', (target, translated) => {
          target.secret ||= containsSecret(translated);
          target.byStack.set(stack.name, { entry, value: translated });
        });
      }
    }
  }

  /** The type of a value that declares none. A program in another language gets every plain value as text. */
  typeOf(value: ConfigValue): JsonObject {
    if (value.type) return value.type;
    const samples = [...value.byStack.values()].map((one) => reveal(one.value)).filter((one) => !isUnknown(one));
    const kinds = new Set(
      (value.default === undefined ? samples : [value.default]).map((one) => (isList(one) ? 'list' : typeof one)),
    );
    if (kinds.has('object') || (kinds.has('list') && kinds.size > 1)) return { type: 'any' };
    if (kinds.has('list')) return { type: 'list' };
    const [only = 'string'] = kinds;
    const isSetting = [...this.settings.values()].some((settings) => [...settings.values()].includes(value));
    return { type: kinds.size === 1 && (this.#parts.project.program || isSetting) ? only : 'string' };
  }

  write(draft: Draft): void {
    for (const value of this.values.values()) {
      const { name, entry, description } = value;
      const declaration = present({
        ...this.typeOf(value),
        description,
        default: value.default === undefined ? undefined : escaped(value.default),
        optional: isOptional(value, this.#parts.project.stacks.length) || undefined,
        secret: value.secret || undefined,
      });
      const isShort = Object.keys(declaration).length === 1;
      draft.add('config', name, (isShort && declaration['type']) || declaration, entry?.keySpan);
      if (entry) draft.origins.push(originOf(['config', name], entry), ...originsWithin(['config', name], entry.value));
    }
  }
}
