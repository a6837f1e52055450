/** Turns a Pulumi YAML program into the sections of a Drystone program. */
import { declarationOf, isRequired } from '../../../core/declaration.js';
import { error, Failure } from '../../../core/diagnostic.js';
import type { SourceSpan } from '../../../core/source.js';
import { entriesOf, type JsonObject } from '../../../core/value.js';
import type { MappingEntry } from '../../../language/index.js';
import { locationRuleOf } from '../../../pulumi/names/index.js';
import { claimName, originOf, present, type Section } from '../draft.js';
import { refuse, spanOfEntry } from '../findings.js';
import { packageNameOf, type OpenedType } from '../packages.js';
import { providerBlock } from '../provider-blocks.js';
import { sectionIn } from '../read-project.js';
import { isStandardFunction, pairIn } from './functions.js';
import { withLocation } from './location.js';
import { explicitProvider, writeOptions, type Subject } from './options.js';
import {
  descendantsOf,
  fieldIn,
  fieldsIn,
  literal,
  parseValue,
  spanOfField,
  textOf,
  type Expr,
} from './parse-value.js';
import { writeProperties, type Taker } from './properties.js';
import { PROVIDER_PREFIX, Scope, type Declared, type Parts } from './scope.js';
import { writeStackReference } from './stack-reference.js';
import { Writer, type Lookup } from './writer.js';

const RESOURCE_KEYS = ['type', 'name', 'properties', 'options', 'get', 'defaultprovider'];
const unlessEmpty = (data: JsonObject): JsonObject | undefined => (Object.keys(data).length > 0 ? data : undefined);

function takerOf({ schema, translator, renames }: OpenedType): Taker {
  return {
    inputs: schema.inputs,
    renames,
    translate: (given, options) => translator.inputs(given, options),
    inputPath: (path) => translator.inputPath(path),
  };
}

/** A resource's `get` is the lookup of the same name. */
function asLookup(type: OpenedType | Failure): OpenedType | Failure {
  if (type instanceof Failure) return type;
  const { mapped, provider } = type;
  const schema = provider.lookupSchema(mapped.providerType);
  if (schema) return { ...type, schema, translator: mapped.translator(schema) };
  const hint = 'Use another lookup, or write the values that are needed as config.';
  return new Failure(error('not-converted', `${mapped.type} cannot be looked up`, { hint }));
}

class ProgramConversion {
  /** The packages whose default provider is used. */
  readonly defaults = new Set<string>();
  readonly #parts: Parts;
  readonly #scope: Scope;
  readonly #writer: Writer;
  readonly #written = new Set<Declared | Lookup>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#scope = new Scope(parts);
    this.#writer = new Writer(parts, this.#scope);
  }

  async #openTypes(all: readonly Expr[]): Promise<void> {
    const { packages } = this.#parts;
    const { types } = this.#writer;
    for (const { kind, token } of this.#scope.declared.values()) {
      if ((kind !== 'resource' && kind !== 'read') || !token || types.has(`${kind} ${token}`)) continue;
      const type = await packages.openType(token, 'resource');
      types.set(`${kind} ${token}`, kind === 'read' ? asLookup(type) : type);
      const reader = type instanceof Failure ? undefined : locationRuleOf(token, type.schema)?.reader;
      if (reader) types.set(`lookup ${reader}`, await packages.openType(reader, 'lookup'));
    }
    for (const token of new Set(all.flatMap((expr) => (expr.kind === 'invoke' ? expr.token : []))))
      types.set(`lookup ${token}`, await packages.openType(token, 'lookup'));
  }

  #typeOf(token: string, kind: 'resource' | 'lookup' | 'read', span: SourceSpan | undefined): OpenedType {
    const type = this.#writer.typeOf(token, kind);
    if (type instanceof Failure) throw new Failure(type.diagnostics.map((problem) => ({ ...problem, span })));
    return type;
  }

  #add(section: Section, name: string, entry: MappingEntry, write: () => JsonObject[string]): void {
    const { findings, draft } = this.#parts;
    this.#writer.owner = name;
    const value = findings.attempt(spanOfEntry(entry), write);
    if (value === undefined) return;
    draft.add(section, name, value, entry.keySpan);
    draft.origins.push(originOf([section, name], entry));
  }

  /** Once a package has an explicit provider, every resource of it names its own. */
  #block(subject: Subject & { readonly type: OpenedType }, properties: JsonObject): JsonObject {
    const packageName = packageNameOf(subject.token);
    const explicit = explicitProvider(this.#scope, subject)?.name;
    const { name } = subject.type.mapped.package;
    const hasRivals = [...this.#scope.declared.values()].some(({ token }) => token === PROVIDER_PREFIX + packageName);
    const options = writeOptions(
      this.#writer,
      { ...subject, properties: Object.keys(properties) },
      explicit ?? (hasRivals ? name : undefined),
    );
    if (!explicit) this.defaults.add(packageName);
    return present({ type: subject.type.mapped.type, properties: unlessEmpty(properties), options });
  }

  #placeKeys(section: Section, { name, body }: Declared, renamed: Readonly<Record<string, string>> = {}): void {
    const { findings, draft } = this.#parts;
    for (const field of fieldsIn(body)) {
      const key = textOf(field.key)?.toLowerCase() ?? '';
      const hint = 'Move it under "properties" or "options" if it is meant.';
      if (!RESOURCE_KEYS.includes(key))
        findings.note(
          field.key.span,
          `Pulumi does not read ${JSON.stringify(textOf(field.key))} here, so it is left out`,
          hint,
        );
      else
        draft.origins.push({
          path: [section, name, renamed[key] ?? key],
          key: field.key.span,
          value: field.value.span,
        });
    }
  }

  /** Pulumi runs a command in the program's folder. */
  #withFolder(token: string, properties: Expr | undefined): Expr | undefined {
    if (token !== 'command:local:Command' || properties?.kind !== 'mapping') return properties;
    const { span, fields } = properties;
    const dir = fieldIn(properties, 'dir');
    if (!dir && this.#parts.project.workingFolder === '.') return properties;
    const moved = { key: dir?.key ?? literal('dir', span), value: this.#writer.path(dir?.value ?? literal('.', span)) };
    return { ...properties, fields: [...fields.filter((field) => field !== dir), moved] };
  }

  /** Pulumi stores an S3 object under the name of its resource, unless it has a key. */
  #withKey({ logicalName, entry }: Declared, { mapped }: OpenedType, given: Expr | undefined): Expr | undefined {
    const properties = given && this.#scope.resolve(given);
    if (
      !/^aws_s3_(?:bucket_)?object$/.test(mapped.type) ||
      properties?.kind !== 'mapping' ||
      fieldIn(properties, 'key')
    )
      return given;
    const span = { ...entry.keySpan, start: properties.span.end, end: properties.span.end };
    return {
      ...properties,
      fields: [...properties.fields, { key: literal('key', span), value: literal(logicalName, span) }],
    };
  }

  #resource(declared: Declared): JsonObject {
    const { name, token, body } = declared;
    const type = this.#typeOf(token, 'resource', fieldIn(body, 'type')?.value.span);
    const stated = this.#withKey(declared, type, this.#withFolder(token, fieldIn(body, 'properties')?.value));
    const given = withLocation(this.#writer, declared, type, stated);
    const properties = writeProperties(this.#writer, takerOf(type), given, ['resources', name, 'properties']);
    this.#placeKeys('resources', declared);
    return this.#block(
      {
        section: 'resources',
        name,
        token,
        type,
        options: fieldIn(body, 'options')?.value,
        formerName: declared.formerName,
      },
      properties,
    );
  }

  /** The id goes into the one input that the lookup needs, such as a bucket's name, or else into one that takes an id. */
  #read(declared: Declared): JsonObject {
    const { name, token, body } = declared;
    const get = fieldIn(body, 'get');
    const type = this.#typeOf(token, 'read', get?.key.span);
    const { inputs } = type.schema;
    const [required, another] = entriesOf(inputs).flatMap(([key, one]) => (isRequired(declarationOf(one)) ? key : []));
    const id = fieldIn(get?.value, 'id')?.value;
    const isArn = id !== undefined && textOf(this.#scope.resolve(id))?.startsWith('arn:');
    const keys = [...(isArn ? ['arn'] : []), `${type.mapped.type.split('_').at(-1)}_id`, 'id'];
    const input = required ?? keys.find((key) => Object.hasOwn(inputs, key));
    const hint = `Write it under "lookups". For what it takes, run: drystone explain ${type.mapped.type}`;
    if (!id || !input || another)
      refuse(get?.key.span, `the lookup ${type.mapped.type} does not find an object by its id`, hint);
    if (input === 'id') {
      const remedy = `If the first preview refuses that, choose another input: drystone explain ${type.mapped.type}`;
      this.#parts.findings.note(get?.key.span, `${name} is now looked up by its "id"`, remedy);
    }
    const state = fieldIn(get?.value, 'state');
    if (state)
      this.#parts.findings.note(spanOfField(state), '"state" is left out, since the id names the object', hint);
    this.#placeKeys('lookups', declared, { get: 'properties' });
    const properties = { [input]: this.#writer.data(id, ['lookups', name, 'properties', input]) };
    return this.#block({ section: 'lookups', name, token, type, options: fieldIn(body, 'options')?.value }, properties);
  }

  #stack(declared: Declared): JsonObject {
    const { name, token, body, entry } = declared;
    const given = fieldIn(fieldIn(body, 'properties')?.value, 'name')?.value ?? literal(entry.key, entry.keySpan);
    const options = writeOptions(
      this.#writer,
      { section: 'lookups', name, token, options: fieldIn(body, 'options')?.value },
      undefined,
    );
    this.#placeKeys('lookups', declared);
    return present({ type: 'core:Stack', properties: writeStackReference(this.#writer, given), options });
  }

  async #provider(declared: Declared): Promise<void> {
    const { name, token, body, entry } = declared;
    const { packages, findings } = this.#parts;
    const packageName = token.slice(PROVIDER_PREFIX.length);
    const found = packages.find(packageName);
    const inputs = found ? (await packages.open(found)).settings : {};
    this.#add('providers', name, entry, () => {
      const hint = `To run Pulumi's own provider, declare it with "source: pulumi:${packageName}".`;
      if (!found)
        refuse(fieldIn(body, 'type')?.value.span, `Drystone has no provider for Pulumi's ${packageName}`, hint);
      const translate: Taker['translate'] = (given) => found.settings(given, inputs);
      const usual = found.settings({}, inputs).value;
      const inputPath: Taker['inputPath'] = ([key = '', ...rest]) => {
        const setting = Object.keys(translate({ [key]: 'any' }, {}).value).find((one) => !Object.hasOwn(usual, one));
        return setting === undefined || rest.length > 0 ? undefined : [setting];
      };
      const taker = { inputs, renames: !packages.own.has(packageName), translate, inputPath };
      const settings = writeProperties(this.#writer, taker, fieldIn(body, 'properties')?.value, [
        'providers',
        name,
        'config',
      ]);
      for (const { key } of fieldsIn(fieldIn(body, 'options')?.value)) {
        const message = `the option ${textOf(key)} of a provider is left out`;
        if (!/^(?:envVarMappings|dependsOn)$/i.test(textOf(key) ?? ''))
          findings.note(key.span, message, 'A provider is no resource here.');
        else
          findings.block(
            key.span,
            message,
            'Give the provider its settings under "config". It waits for the resources that they read.',
          );
      }
      this.#placeKeys('providers', declared, { properties: 'config' });
      return providerBlock(found, name, settings);
    });
  }

  #lookup({ name, expr }: Lookup): JsonObject {
    if (expr.kind === 'call')
      return { type: 'core:Stack', properties: writeStackReference(this.#writer, pairIn(expr)[0]) };
    const { token = '', inputs, options } = expr.kind === 'invoke' ? expr : {};
    const type = this.#typeOf(token, 'lookup', expr.span);
    const properties = writeProperties(this.#writer, takerOf(type), inputs, ['lookups', name, 'properties']);
    return this.#block({ section: 'lookups', name, token, type, options }, properties);
  }

  #outputs(outputs: readonly { readonly entry: MappingEntry; readonly body: Expr }[]): void {
    const { findings } = this.#parts;
    const taken = new Set<string>();
    for (const { entry, body } of outputs) {
      const name = claimName(entry.key, taken, false);
      const hint = 'Whatever reads this output has to follow.';
      if (name !== entry.key) findings.note(entry.keySpan, `this output is now called ${name}`, hint);
      this.#add('outputs', name, entry, () => {
        if (this.#writer.hasRenamedFields(body))
          findings.note(entry.keySpan, "the fields of this output now have the provider's names", hint);
        return this.#writer.data(body, ['outputs', name]);
      });
    }
  }

  /** Writing one variable or lookup may call for more, so this goes on until none is left. */
  #writeWhatIsRead(): void {
    const { variables, lookups } = this.#writer;
    const { draft, findings } = this.#parts;
    const declared = [...this.#scope.declared.values()];
    const done = this.#written;
    while (done.size < variables.size + lookups.size) {
      for (const one of [...variables, ...lookups.values()].filter((each) => !done.has(each))) {
        done.add(one);
        const { name } = one;
        const entry =
          'entry' in one ? undefined : declared.find((each) => each.name === name && each.kind === 'variable')?.entry;
        if ('entry' in one)
          this.#add('variables', name, one.entry, () => this.#writer.data(one.body, ['variables', name]));
        else if (entry) this.#add('lookups', name, entry, () => this.#lookup(one));
        else findings.attempt(one.expr.span, () => draft.add('lookups', name, this.#lookup(one), one.expr.span));
      }
    }
  }

  async run(): Promise<void> {
    const declared = [...this.#scope.declared.values()];
    const outputs = sectionIn(this.#parts.project.program?.root, 'outputs').map((entry) => ({
      entry,
      body: parseValue(entry.value),
    }));
    const defaults = [...this.#parts.config.values.values()].flatMap(({ computedDefault }) => computedDefault ?? []);
    const all = [...[...declared, ...outputs].map(({ body }) => body), ...defaults].flatMap(descendantsOf);
    await this.#openTypes(all);

    const read = new Set(all.flatMap((expr) => (expr.kind === 'reference' ? expr.name : [])));
    for (const variable of declared.filter(({ kind }) => kind === 'variable')) {
      const { body, name, entry } = variable;
      if (body.kind === 'invoke' && !isStandardFunction(body.token)) this.#writer.lookupFor(body, name);
      else if (!read.has(entry.key)) this.#writer.variables.add(variable);
    }
    for (const one of declared) {
      const { kind, name, entry } = one;
      if (kind === 'provider') await this.#provider(one);
      if (kind === 'resource') this.#add('resources', name, entry, () => this.#resource(one));
      if (kind === 'read') this.#add('lookups', name, entry, () => this.#read(one));
      if (kind === 'stack') this.#add('lookups', name, entry, () => this.#stack(one));
    }
    this.#outputs(outputs);
    this.#writeWhatIsRead();
    this.#keepForLeftOut(all);
    this.#writeWhatIsRead();
  }

  /** Whoever writes a missing part by hand needs the variables that it read. */
  #keepForLeftOut(all: readonly Expr[]): void {
    const { leftOut } = this.#parts.findings;
    for (const expr of all) {
      const target = this.#scope.targetOf(expr);
      if (target?.kind !== 'variable' || this.#writer.lookups.has(target.body.span)) continue;
      const isInside = ({ start, end }: SourceSpan): boolean => start <= expr.span.start && expr.span.end <= end;
      if (leftOut.some(({ span }) => isInside(span))) this.#writer.variables.add(target);
    }
  }
}

/** Fills the draft, and gives the packages whose default provider the program uses. */
export async function convertProgram(parts: Parts): Promise<string[]> {
  const conversion = new ProgramConversion(parts);
  await conversion.run();
  return [...conversion.defaults];
}
