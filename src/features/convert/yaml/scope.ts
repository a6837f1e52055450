/** What the names of a Pulumi YAML program stand for, and the names that they get. */
import type { ProjectFiles } from '../../../core/files.js';
import type { Path } from '../../../core/path.js';
import { RESERVED_NAMES, type MappingEntry } from '../../../language/index.js';
import { nameFor } from '../../../pulumi/addresses.js';
import { mapType } from '../../../pulumi/names/index.js';
import type { Config } from '../config.js';
import { claimName, type Draft } from '../draft.js';
import { refuse, type Findings } from '../findings.js';
import type { Packages } from '../packages.js';
import { sectionIn, type PulumiProject } from '../read-project.js';
import { descendantsOf, fieldIn, fieldsIn, parseValue, textOf, type Expr } from './parse-value.js';

export interface Parts {
  readonly project: PulumiProject;
  readonly files: ProjectFiles;
  readonly packages: Packages;
  readonly config: Config;
  readonly findings: Findings;
  readonly draft: Draft;
}

export interface Declared {
  /** `read` is a resource with `get`, and `stack` is a stack reference. Both become lookups. */
  readonly kind: 'variable' | 'resource' | 'read' | 'stack' | 'provider';
  /** Its name in the new program. */
  readonly name: string;
  /** The name in its URN. */
  readonly logicalName: string;
  /** The name under which an import looks for it, if that is a reserved word. */
  readonly formerName?: string | undefined;
  readonly token: string;
  readonly entry: MappingEntry;
  readonly body: Expr;
}

/** `rest` is the part of a path that only a run can follow. */
export interface Followed {
  readonly expr: Expr;
  readonly rest: Path;
}

export const PROVIDER_PREFIX = 'pulumi:providers:';

function kindOf(token: string, body: Expr): Declared['kind'] {
  if (token.startsWith(PROVIDER_PREFIX)) return 'provider';
  if (token === 'pulumi:pulumi:StackReference') return 'stack';
  return fieldIn(body, 'get') ? 'read' : 'resource';
}

/** Tokens that come to the same text cannot be told apart after the conversion. */
function typeOf(token: string): string | undefined {
  const mapped = mapType(token, 'resource');
  return mapped.ok ? mapped.value.type : token.split(':').at(-1);
}

export class Scope {
  /** By the names that Pulumi's expressions use. */
  readonly declared = new Map<string, Declared>();
  /** The names of the new program's variables, lookups and resources. */
  readonly taken = new Set<string>();

  constructor({ project, packages, config, findings }: Parts) {
    const root = project.program?.root;
    const resources = sectionIn(root, 'resources').map((entry) => {
      const body = parseValue(entry.value);
      const token = textOf(fieldIn(body, 'type')?.value) ?? '';
      const logicalName = textOf(fieldIn(body, 'name')?.value) ?? entry.key;
      return { kind: kindOf(token, body), logicalName, token, entry, body };
    });
    const variables = sectionIn(root, 'variables').map(
      (entry) =>
        ({ kind: 'variable', logicalName: entry.key, token: '', entry, body: parseValue(entry.value) }) as const,
    );
    // An explicit provider must not take the name of a default one, or of a built-in one.
    const defaults = ['aws', 'aws-native', 'azure', 'azure-native', 'gcp', 'random', 'tls', 'kubernetes', 'command'];
    const providers = new Set([
      'core',
      ...defaults,
      ...defaults.flatMap((one) => packages.find(one)?.name ?? []),
      ...packages.own.keys(),
    ]);
    // An import finds a resource by its name, so those whose names are valid as they are choose first.
    const rank = ({ kind, logicalName }: (typeof resources)[number]): number =>
      kind !== 'resource' ? 2 : Number(nameFor(logicalName) !== logicalName);
    for (const one of [...resources, ...variables].sort((a, b) => rank(a) - rank(b))) {
      const { kind, logicalName, entry } = one;
      const name = claimName(logicalName, kind === 'provider' ? providers : this.taken);
      const formerName = RESERVED_NAMES.has(logicalName) && name === `my-${logicalName}` ? logicalName : undefined;
      if (this.declared.has(entry.key))
        findings.block(
          entry.keySpan,
          `the name ${JSON.stringify(entry.key)} is used twice`,
          'Write this one by hand, under another name.',
        );
      else this.declared.set(entry.key, { ...one, name, formerName });
      // An import tells `example` from `example-2` by their types.
      const isRival = (other: (typeof resources)[number]): boolean =>
        other !== one &&
        nameFor(other.logicalName) === nameFor(logicalName) &&
        typeOf(other.token) === typeOf(one.token);
      if (
        kind === 'resource' &&
        name !== nameFor(logicalName) &&
        !formerName &&
        (RESERVED_NAMES.has(nameFor(logicalName)) || resources.some(isRival))
      ) {
        const hint = `An import looks for it as ${nameFor(logicalName)}. Give it another name in Pulumi first, with an alias, and convert again.`;
        findings.block(entry.keySpan, `${JSON.stringify(logicalName)} has to be called ${name} here`, hint);
      }
    }
    this.#refuseCircles(config);
  }

  /** Pulumi refuses them too. What follows references may then recurse freely. */
  #refuseCircles(config: Config): void {
    const visited = new Map<Expr, 'open' | 'done'>();
    const visit = (body: Expr | undefined, from: Expr | undefined): void => {
      if (!body || visited.get(body) === 'done') return;
      if (visited.has(body))
        refuse(from?.span, 'this value depends on itself', 'Correct the program, and convert it again.');
      visited.set(body, 'open');
      for (const expr of descendantsOf(body)) {
        if (expr.kind !== 'reference') continue;
        const target = this.targetOf(expr);
        const isFollowed = target?.kind === 'variable' || target?.kind === 'provider';
        visit(target ? (isFollowed ? target.body : undefined) : config.find(expr.name)?.computedDefault, expr);
      }
      visited.set(body, 'done');
    };
    for (const { body } of this.declared.values()) visit(body, undefined);
    for (const { computedDefault } of config.values.values()) visit(computedDefault, undefined);
  }

  /** What a reference starts at, unless that is a config value or `pulumi`. */
  targetOf(expr: Expr): Declared | undefined {
    return expr.kind === 'reference' ? this.declared.get(expr.name) : undefined;
  }

  /** Looks through variables, to the value that `expr` and then `path` lead to. */
  follow(expr: Expr, path: Path = []): Followed {
    const next = (inner: Expr | undefined, rest: Path): Followed =>
      inner ? this.follow(inner, rest) : { expr, rest: path };
    const [step, ...rest] = path;
    if (expr.kind === 'reference') {
      const target = this.targetOf(expr);
      const whole = [...expr.path, ...path];
      if (target?.kind === 'variable') return next(target.body, whole);
      const setting =
        target?.kind === 'provider' ? fieldIn(fieldIn(target.body, 'properties')?.value, String(whole[0])) : undefined;
      return setting ? next(setting.value, whole.slice(1)) : { expr: { ...expr, path: whole }, rest: [] };
    }
    if (step === undefined) return { expr, rest: [] };
    if (expr.kind === 'invoke') return { expr: { ...expr, result: [...expr.result, ...path] }, rest: [] };
    if (expr.kind === 'list') return next(expr.items[Number(step)], rest);
    if (expr.kind !== 'call') return next(fieldsIn(expr).find(({ key }) => textOf(key) === step)?.value, rest);
    const [index, list] = expr.argument.kind === 'list' ? expr.argument.items : [];
    if (expr.name === 'select' && index?.kind === 'literal') return next(list, [Number(index.value), ...path]);
    if (expr.name === 'singleornone') return next(expr.argument, [0, ...path]);
    if (expr.name !== 'secret') return { expr, rest: path };
    const inner = next(expr.argument, path);
    return { expr: { ...expr, argument: inner.expr }, rest: inner.rest };
  }

  /** The value that `expr` stands for, as far as that is written in the program. */
  resolve(expr: Expr): Expr {
    const followed = this.follow(expr);
    return followed.rest.length === 0 ? followed.expr : expr;
  }

  /** The resources that an option names, such as `dependsOn`. */
  resourcesIn(given: Expr | undefined): Declared[] {
    if (!given) return [];
    const expr = this.resolve(given);
    if (expr.kind === 'list') return expr.items.flatMap((item) => this.resourcesIn(item));
    if (expr.kind === 'mapping') return expr.fields.flatMap(({ value }) => this.resourcesIn(value));
    if (expr.kind === 'literal' && expr.value === null) return [];
    const target = this.targetOf(expr);
    if (target && expr.kind === 'reference' && expr.path.length === 0) return [target];
    return refuse(given.span, 'this does not name a resource of the program', 'Write the name of the resource.');
  }
}
