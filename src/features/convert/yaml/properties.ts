/**
 * Translates properties by the table of names. The table takes data, so each expression goes through it as a
 * placeholder, and is put back afterwards.
 */
import { typeOf, type Declaration, type Declarations } from '../../../core/declaration.js';
import { Failure } from '../../../core/diagnostic.js';
import type { Path } from '../../../core/path.js';
import type { SourceSpan } from '../../../core/source.js';
import {
  containsUnknown,
  entriesOf,
  isMapping,
  mapChildren,
  mappingOf,
  type Json,
  type JsonObject,
  type Mapping,
  type Value,
} from '../../../core/value.js';
import { escaped } from '../../../language/index.js';
import type { InputOptions, Translated } from '../../../pulumi/names/types.js';
import { SIGNATURE, SIGNATURES } from '../../../pulumi/values.js';
import { refuse } from '../findings.js';
import { isAsset, writeAsset, writeHash } from './assets.js';
import { template } from './code.js';
import { writeJson } from './functions.js';
import { descendantsOf, spanOfField, textOf, type Expr, type ExprOf, type Field } from './parse-value.js';
import { declarationAt, hasFields, type Writer } from './writer.js';

/** What takes the properties: a type, or a provider with its settings. */
export interface Taker {
  readonly inputs: Declarations;
  readonly renames: boolean;
  translate(given: Mapping, options: InputOptions): Translated;
  inputPath(path: Path): Path | undefined;
}

/** The number of the value, and then its text, in which the table may look for what it has to refuse. */
const PLACEHOLDER = /\0(\d+)\0[^\0]*\0/;
const isStructure = ({ kind }: Expr): boolean => kind === 'list' || kind === 'mapping';

class Translation {
  readonly #writer: Writer;
  readonly #taker: Taker;
  readonly #prefix: Path;
  readonly #owner: string;
  readonly #held: Json[] = [];
  readonly #assets: ExprOf<'call'>[] = [];
  readonly #fields = new Map<string, Field>();

  constructor(writer: Writer, taker: Taker, prefix: Path) {
    this.#writer = writer;
    this.#taker = taker;
    this.#prefix = prefix;
    this.#owner = String(prefix[1]);
  }

  #hold(value: Json | undefined): Value {
    return value === undefined ? null : `\0${this.#held.push(value) - 1}\0${JSON.stringify(value)}\0`;
  }

  #restore(value: Value): Value {
    if (isMapping(value))
      return mappingOf(entriesOf(value).map(([key, child]) => [escaped(key), this.#restore(child)]));
    if (typeof value !== 'string') return mapChildren(value, (child) => this.#restore(child));
    const [whole, index] = PLACEHOLDER.exec(value) ?? [];
    if (whole === value) return this.#held[Number(index)] ?? null;
    // The table has joined several values into one text, such as the id of a parent.
    const pieces = value.split(PLACEHOLDER);
    return pieces.map((piece, at) => (at % 2 === 0 ? escaped(piece) : (this.#held[Number(piece)] as string))).join('');
  }

  #place(path: Path, value: SourceSpan, key?: SourceSpan): void {
    const translated = this.#taker.inputPath(path);
    if (translated) this.#writer.parts.draft.origins.push({ path: [...this.#prefix, ...translated], key, value });
  }

  /** An object's text is its `content`, since `source` takes only a file. */
  #keyOf({ key, value }: Field, path: Path): string {
    const resolved = textOf(key) === 'source' && path.length === 0 ? this.#writer.scope.resolve(value) : undefined;
    const isText = resolved?.kind === 'call' && resolved.name === 'stringasset';
    const content = ['content', 'sourceContent'].find(
      (name) => isText && this.#taker.renames && this.#taker.inputPath([name]),
    );
    return content ?? textOf(key) ?? '';
  }

  #mapping({ fields }: ExprOf<'mapping'>, path: Path): Mapping {
    const entries = fields.flatMap((field) => {
      const key = this.#keyOf(field, path);
      const inner = [...path, key];
      this.#fields.set(JSON.stringify(inner), field);
      this.#writer.owner = `${this.#owner}-${key}`;
      const value = this.#writer.parts.findings.attempt(spanOfField(field), () => this.#value(field.value, inner));
      this.#place(inner, field.value.span, field.key.span);
      return value === undefined ? [] : [[key, value] as const];
    });
    return mappingOf(entries);
  }

  /** A variable whose fields have to be renamed, or that holds an asset, is written out where it is used. */
  #value(given: Expr, path: Path): Value {
    const writer = this.#writer;
    const { inputs, renames } = this.#taker;
    const translated = this.#taker.inputPath(path);
    const declaration: Declaration | undefined = translated && declarationAt(inputs, translated);
    const isRenamed = path.length === 0 || (renames && hasFields(declaration));
    const resolved = writer.scope.resolve(given);
    if (declaration && typeOf(declaration) === 'string' && isStructure(resolved))
      return this.#hold(template([{ code: writeJson(writer, given) }]));
    const expr = isRenamed || descendantsOf(resolved).some(isAsset) ? resolved : given;
    if (expr.kind === 'literal' && !PLACEHOLDER.test(String(expr.value))) return expr.value;
    if (expr.kind === 'call' && isAsset(expr))
      return { [SIGNATURE]: SIGNATURES.asset, index: this.#assets.push(expr) - 1 };
    if (expr.kind === 'mapping' && expr.fields.every(({ key }) => textOf(key) !== undefined))
      return this.#mapping(expr, path);
    if (expr.kind === 'list') {
      return expr.items.map((item, index) => {
        this.#place([...path, index], item.span);
        return this.#value(item, [...path, index]);
      });
    }
    if (path.length === 0 || (isRenamed && !writer.isOutput(expr))) {
      const hint = 'Write the fields out one by one, each with its own expression.';
      refuse(
        given.span,
        'the fields of this value are known only when the program runs, so they cannot be renamed',
        hint,
      );
    }
    return this.#hold(writer.data(expr, [...this.#prefix, ...(translated ?? path)]));
  }

  #asset({ index }: Mapping, write: (asset: ExprOf<'call'>) => string | undefined): Value {
    const asset = this.#assets[Number(index)];
    return this.#hold(asset && this.#writer.parts.findings.attempt(asset.span, () => write(asset)));
  }

  run(properties: Expr | undefined): JsonObject {
    const writer = this.#writer;
    const { findings } = writer.parts;
    const given = ((properties?.kind !== 'literal' && properties && this.#value(properties, [])) || {}) as Mapping;
    const { value, problems } = this.#taker.translate(given, {
      special: (asset, _path, wanted) => this.#asset(asset, (one) => writeAsset(writer, one, wanted)),
      hash: (asset, form) => this.#asset(asset, (one) => writeHash(writer, one, form)),
    });
    for (const problem of problems) {
      const field = this.#fields.get(JSON.stringify(problem.path));
      const span = field?.key.span ?? properties?.span;
      if (problem.severity === 'warning') findings.note(span, problem.message, problem.hint ?? 'It is left out.');
      else if (field) findings.attempt(spanOfField(field), () => refuse(span, problem.message, problem.hint));
      else throw new Failure({ ...problem, span });
    }
    if (containsUnknown(value))
      refuse(
        properties?.span,
        'one of these properties has to be written out to be converted',
        'Write its value in place of the expression.',
      );
    return this.#restore(mappingOf(entriesOf(value).filter(([, one]) => one !== null))) as JsonObject;
  }
}

/** `prefix` is where the result will stand. */
export function writeProperties(writer: Writer, taker: Taker, properties: Expr | undefined, prefix: Path): JsonObject {
  return new Translation(writer, taker, prefix).run(properties);
}
