/** Writes Pulumi's values as YAML data and as Drystone's expressions. */
import { posix } from 'node:path';
import { childDeclaration, declaresAnywhere, type Declaration, type Declarations } from '../../../core/declaration.js';
import { Failure } from '../../../core/diagnostic.js';
import { formatPath, type Path } from '../../../core/path.js';
import type { SourceSpan } from '../../../core/source.js';
import { mappingOf, type Json } from '../../../core/value.js';
import { escaped } from '../../../language/index.js';
import { nameFor } from '../../../pulumi/addresses.js';
import type { ConfigValue } from '../config.js';
import { claimName } from '../draft.js';
import { refuse } from '../findings.js';
import type { OpenedType } from '../packages.js';
import { joined, quote, steps, template, type Piece } from './code.js';
import { isStandardFunction, writeCall, writeStandardFunction, type Expressions } from './functions.js';
import { descendantsOf, literal, spanOfField, textFrom, textOf, type Expr, type ExprOf } from './parse-value.js';
import type { Declared, Parts, Scope } from './scope.js';

/** A function call of a provider, or of `fn::stackReference`, which becomes a lookup. */
export interface Lookup {
  readonly name: string;
  readonly expr: Expr;
}

const LONGEST_INLINE = 60;

export function declarationAt(fields: Declarations, path: Path): Declaration | undefined {
  return path.reduce<Declaration | undefined>((found, step) => found && childDeclaration(found, step), { fields });
}

export const hasFields = (declaration: Declaration | undefined): boolean =>
  declaresAnywhere(declaration, ({ fields }) => fields !== undefined);

export class Writer implements Expressions {
  readonly parts: Parts;
  readonly scope: Scope;
  /** By kind and token. */
  readonly types = new Map<string, OpenedType | Failure>();
  /** The variables that the new program reads. One that is only written out where it is used is not among them. */
  readonly variables = new Set<Declared>();
  /** By the place of the call. */
  readonly lookups = new Map<SourceSpan, Lookup>();
  /** The name for a variable or a lookup that is taken out of the value that is being written. */
  owner = '';

  constructor(parts: Parts, scope: Scope) {
    this.parts = parts;
    this.scope = scope;
  }

  typeOf(token: string, kind: 'resource' | 'lookup' | 'read'): OpenedType | Failure {
    return this.types.get(`${kind} ${token}`) ?? refuse(undefined, 'there is no "type" here', 'Add it.');
  }

  lookupFor(expr: Expr, name?: string): string {
    const lookup = this.lookups.get(expr.span) ?? { name: name ?? claimName(this.owner, this.scope.taken), expr };
    this.lookups.set(expr.span, lookup);
    return lookup.name;
  }

  /** The YAML for a value, which will stand at `path`. */
  data(expr: Expr, path: Path): Json {
    const { draft, findings } = this.parts;
    if (expr.kind === 'literal' && typeof expr.value !== 'string') return expr.value;
    if (expr.kind === 'list') {
      return expr.items.map((item, index) => {
        draft.origins.push({ path: [...path, index], value: item.span });
        return this.data(item, [...path, index]);
      });
    }
    if (expr.kind !== 'mapping') return template(this.pieces(expr));
    if (expr.fields.some(({ key }) => textOf(key) === undefined)) return template([{ code: this.#inline(expr) }]);
    const entries = expr.fields.flatMap((field) => {
      const key = escaped(textOf(field.key) ?? '');
      const value = findings.attempt(spanOfField(field), () => this.data(field.value, [...path, key]));
      draft.origins.push({ path: [...path, key], key: field.key.span, value: field.value.span });
      return value === undefined ? [] : [[key, value] as const];
    });
    return mappingOf(entries);
  }

  /** `fn::join` over a list that is written out is plain text with expressions in it. */
  #asText(expr: Expr): Expr {
    const setting = this.scope.targetOf(expr)?.kind === 'provider' ? this.scope.resolve(expr) : expr;
    if (this.scope.targetOf(setting) !== this.scope.targetOf(expr)) return this.#asText(setting);
    if (expr.kind === 'text')
      return textFrom(
        expr.parts.map((part) => this.#asText(part)),
        expr.span,
      );
    if (expr.kind !== 'call' || expr.name !== 'join' || expr.argument.kind !== 'list') return expr;
    const [separator, list] = expr.argument.items;
    if (!separator || list?.kind !== 'list') return expr;
    const pieces = list.items.flatMap((item, index) => (index > 0 ? [separator, item] : [item]));
    return textFrom(
      pieces.map((piece) => this.#asText(piece)),
      expr.span,
    );
  }

  pieces(given: Expr): Piece[] {
    const expr = this.#asText(given);
    return (expr.kind === 'text' ? expr.parts : [expr]).map((part) => textOf(part) ?? { code: this.code(part) });
  }

  /** An expression that can stand before a dot or a bracket. A large value gets a variable. */
  code(given: Expr): string {
    const expr = this.#asText(given);
    if (!this.#isLarge(expr)) return this.#inline(expr);
    const name = claimName(this.owner, this.scope.taken);
    this.parts.draft.add('variables', name, this.data(expr, ['variables', name]), expr.span);
    return name;
  }

  #isLarge(expr: Expr): boolean {
    const { kind, span } = expr;
    if (kind === 'mapping') return expr.fields.length > 0;
    // Inside brackets, an expression that gives a list would be merged into the list around it.
    if (kind === 'list')
      return span.end - span.start > LONGEST_INLINE || expr.items.some((item) => item.kind !== 'literal');
    return (
      (kind === 'literal' || kind === 'text') &&
      descendantsOf(expr).some((part) => /\S\n+\s*\S/.test(textOf(part) ?? ''))
    );
  }

  #inline(expr: Expr): string {
    switch (expr.kind) {
      case 'literal':
        return typeof expr.value === 'string' ? quote(expr.value) : String(expr.value);
      case 'text':
        return joined(this.pieces(expr));
      case 'list':
        return `[${expr.items.map((item) => this.code(item)).join(', ')}]`;
      case 'mapping':
        return `{${expr.fields.map(({ key, value }) => `${this.code(key)}: ${this.code(value)}`).join(', ')}}`;
      case 'reference':
        return this.#reference(expr);
      case 'invoke':
        return writeStandardFunction(this, expr) ?? this.lookupFor(expr) + steps(this.#outputPath(expr));
      case 'call':
        return writeCall(this, expr);
      case 'mistake':
        return refuse(expr.span, expr.message, 'Pulumi refuses it too. Write the value that is meant.');
    }
  }

  /** The type whose outputs `expr` reads, and the path that it reads, by Pulumi's names. */
  #read(expr: Expr): { readonly type: OpenedType | Failure; readonly path: Path } | undefined {
    if (expr.kind === 'invoke' && !isStandardFunction(expr.token))
      return { type: this.typeOf(expr.token, 'lookup'), path: expr.result };
    const target = this.scope.targetOf(expr);
    if (expr.kind !== 'reference' || (target?.kind !== 'resource' && target?.kind !== 'read')) return undefined;
    // Where Pulumi passes a whole resource, its provider takes the id.
    return { type: this.typeOf(target.token, target.kind), path: expr.path.length > 0 ? expr.path : ['id'] };
  }

  /** Whether the value comes from a provider, so that its fields have Drystone's names. */
  isOutput(expr: Expr): boolean {
    return expr.kind === 'call' && expr.name === 'secret'
      ? this.isOutput(expr.argument)
      : this.#read(expr) !== undefined;
  }

  /** Whether a value has fields whose names are not those that it had in Pulumi. */
  hasRenamedFields(given: Expr): boolean {
    const expr = this.scope.resolve(given);
    if (expr.kind === 'list') return expr.items.some((item) => this.hasRenamedFields(item));
    if (expr.kind === 'mapping') return expr.fields.some(({ value }) => this.hasRenamedFields(value));
    const read = this.#read(expr);
    if (!read || read.type instanceof Failure || !read.type.renames) return false;
    const { schema, translator } = read.type;
    return hasFields(
      declarationAt({ ...schema.inputs, ...schema.outputs }, translator.outputPath(read.path) ?? ['id']),
    );
  }

  #outputPath(expr: Expr): Path {
    const read = this.#read(expr);
    if (!read) return expr.kind === 'reference' ? expr.path : [];
    const { type, path } = read;
    if (path[0] === 'urn' && expr.kind === 'reference')
      refuse(expr.span, 'Drystone has no URNs', 'Use the id or the name.');
    // The type is listed already, and the reference stays for whoever writes it by hand.
    if (type instanceof Failure) return path;
    const hint = `For its outputs, run: drystone explain ${type.mapped.type}`;
    return (
      type.translator.outputPath(path) ??
      refuse(expr.span, `${type.mapped.type} has no output for ${formatPath(path)}`, hint)
    );
  }

  #reference(expr: ExprOf<'reference'>): string {
    const { config } = this.parts;
    const target = this.scope.targetOf(expr);
    const resolved = this.scope.resolve(expr);
    if (target?.kind === 'provider')
      refuse(expr.span, `the provider ${target.name} has no outputs`, 'Use a variable for what both need.');
    if (target?.kind === 'variable') {
      const isAlias = resolved.kind === 'reference' && resolved.path.length === 0 && this.scope.targetOf(resolved);
      const skips =
        target.body.kind === 'invoke'
          ? this.lookups.has(target.body.span)
          : expr.path.length > 0 && this.isOutput(resolved);
      if (resolved !== expr && (skips || isAlias)) return this.code(resolved);
      this.variables.add(target);
      return target.name + steps(expr.path);
    }
    if (target) return target.name + steps(this.#outputPath(expr));
    if (expr.name === 'pulumi') return this.#builtIn(expr);
    const value = config.find(expr.name) ?? this.#undeclared(expr);
    const fallback = value.computedDefault && this.code(value.computedDefault);
    return (fallback ? `(config.${value.name} ?? ${fallback})` : `config.${value.name}`) + steps(expr.path);
  }

  /** Pulumi lets a program read a config value that only the stack declares. */
  #undeclared({ name, span }: ExprOf<'reference'>): ConfigValue {
    const value = this.parts.config.valueFor(name);
    const hint = `It is taken to be a config value. Set it with: drystone config set ${value.name} VALUE`;
    this.parts.findings.note(span, `nothing declares or sets ${JSON.stringify(name)}`, hint);
    return Object.assign(value, { required: true });
  }

  #builtIn({ path: [field], span }: ExprOf<'reference'>): string {
    const { project, config, findings } = this.parts;
    if (field === 'stack') return 'stack';
    if (field === 'project') return nameFor(project.name) === project.name ? 'project' : quote(project.name);
    if (field !== 'organization') {
      const hint = "Use a path from the project's folder, which is where files are read and commands run.";
      refuse(span, `Drystone has nothing for \${pulumi${field === undefined ? '' : `.${field}`}} here`, hint);
    }
    const value = Object.assign(config.valueFor('organization'), { required: true });
    const hint = 'Set it in each stack with: drystone config set organization NAME';
    findings.note(span, '${pulumi.organization} is now the config value "organization"', hint);
    return `config.${value.name}`;
  }

  /** Pulumi reads files from the program's folder, and Drystone from the project's. */
  path(given: Expr): Expr {
    const { span } = given;
    const resolved = this.scope.resolve(given);
    const [first, ...rest] = resolved.kind === 'text' ? resolved.parts : [resolved];
    const start = first && this.scope.resolve(first);
    const place = start?.kind === 'reference' && start.name === 'pulumi' ? start.path[0] : undefined;
    const folder = place === 'rootDirectory' ? '.' : this.parts.project.workingFolder;
    if (place === 'cwd' || place === 'rootDirectory') return textFrom([literal(folder, span), ...rest], span);
    const text = textOf(start);
    if (folder === '.' || (text && /^(?:[A-Za-z]:)?[/\\]/.test(text))) return given;
    if (text && rest.length === 0) return literal(posix.join(folder, text), span);
    return textFrom([literal(`${folder}/`, span), given], span);
  }
}
