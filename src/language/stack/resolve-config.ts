import { conform } from '../../core/conform.js';
import { childDeclaration, isRequired, type Declaration } from '../../core/declaration.js';
import { error, Failure, warning, type Diagnostic } from '../../core/diagnostic.js';
import { positionOf, type SourceSpan } from '../../core/source.js';
import { didYouMean, nearest } from '../../core/spelling.js';
import { fieldOf, keysOf, mappingOf, secret, UNKNOWN, type Json, type Value } from '../../core/value.js';
import { entryOf, isEmpty, type MappingEntry, type Node } from '../node.js';
import { placeProblem, plainValue } from '../plain-value.js';
import type { Declared } from '../program/program.js';
import { hasExpression, shapeHint } from '../shape.js';
import { findSlipsOfSetting } from '../slips/find-slips.js';
import { configVariable, VARIABLE_PREFIX } from './config-variable.js';
import { convertGiven, undeclared } from './convert-config-value.js';
import { envelopeOf } from './envelope.js';
import type { ConfigRequest, HeldConfig, ResolvedConfig } from './stack-file.js';

const FLAG = '--config';

interface Resolved {
  readonly value: Value | undefined;
  readonly origin?: string;
}

/** The parts of a node that are encrypted or declared secret. */
function secretParts(node: Node, declaration: Declaration | undefined): Node[] {
  if (declaration?.secret || envelopeOf(node) !== undefined) return isEmpty(node) ? [] : [node];
  const inside = (child: Node, step: string | number): Node[] =>
    secretParts(child, declaration && childDeclaration(declaration, step));
  if (node.kind === 'scalar') return [];
  return node.kind === 'list'
    ? node.items.flatMap(inside)
    : node.entries.flatMap(({ key, value }) => inside(value, key));
}

function holdsPlainText(node: Node): boolean {
  if (node.kind === 'scalar') return node.value !== null && !hasExpression(node.text);
  if (node.kind === 'list') return node.items.some(holdsPlainText);
  return envelopeOf(node) === undefined && node.entries.some(({ value }) => holdsPlainText(value));
}

class Resolver {
  readonly #request: ConfigRequest;
  readonly #found: Diagnostic[] = [];
  /** Places that hold a secret, or may. */
  readonly #hidden: SourceSpan[] = [];
  /** Names that a misspelt key was meant to set. */
  readonly #meant = new Set<string | undefined>();

  constructor(request: ConfigRequest) {
    this.#request = request;
  }

  resolve(): ResolvedConfig {
    this.#checkNames();
    const values: [string, Value][] = [];
    const origins = new Map<string, string>();
    for (const declared of this.#request.program.config.values()) {
      const { value, origin } = this.#resolveOne(declared);
      if (value === undefined) continue;
      values.push([declared.name, value]);
      if (origin !== undefined) origins.set(declared.name, origin);
    }
    return { values: mappingOf(values), origins, diagnostics: this.#concealed() };
  }

  #checkNames(): void {
    const {
      program: { config, complete },
      stack,
      written,
      overrides = {},
      env = {},
    } = this.#request;
    const report = (name: string, diagnostic: Diagnostic): void => {
      this.#meant.add(nearest(name.slice(name.indexOf(':') + 1), config.keys()));
      if (complete) this.#found.push(diagnostic);
    };
    const entries = [...(stack?.config.values() ?? []), ...(written?.entries ?? [])];
    for (const { key, keySpan, value } of entries) {
      const declared = config.get(key);
      if (declared && !declared.broken) {
        for (const { span } of secretParts(value, declared.declaration)) this.#hidden.push(span);
      } else this.#hidden.push(keySpan, value.span);
      if (declared) continue;
      const beside = entries.filter((other) => other.keySpan.file === keySpan.file).map((other) => other.key);
      report(key, { ...undeclared(key, config, '', beside), span: keySpan });
    }
    for (const name of keysOf(overrides)) {
      if (!config.has(name)) report(name, undeclared(name, config, `, which ${FLAG} sets`));
    }
    for (const [name, { origin }] of Object.entries(this.#request.server?.settings ?? {})) {
      if (!complete || config.has(name)) continue;
      const { hint, message } = undeclared(name, config, `, which is in ${origin}`);
      this.#found.push(warning('unknown-config', message, { hint }));
    }
    // The environment may be shared with other projects, so a stranger there is no error.
    const variables = new Set([...config.keys()].map(configVariable));
    for (const variable of complete ? Object.keys(env) : []) {
      if (!variable.startsWith(VARIABLE_PREFIX) || variables.has(variable) || !env[variable]) continue;
      const bare = (name: string): string => name.slice(VARIABLE_PREFIX.length);
      const match = nearest(bare(variable), [...variables].map(bare));
      const hint = match && didYouMean(variable, [VARIABLE_PREFIX + match]);
      this.#found.push(warning('unknown-config', `${variable} is set, but matches no config of the program`, { hint }));
    }
  }

  #resolveOne(declared: Declared): Resolved {
    const { stack, written, overrides = {}, env = {} } = this.#request;
    const { name, declaration } = declared;
    const unknown = { value: declaration.secret ? secret(UNKNOWN) : UNKNOWN };
    if (declared.broken) return unknown;

    const inStack = stack?.config.get(name);
    if (inStack) this.#warnOfPlainText(inStack, declaration);
    const inTest = entryOf(written, name);
    const override = fieldOf(overrides, name);
    const variable = configVariable(name);
    // CI systems set a variable to nothing when the secret behind it is missing. That must not blank a real value.
    const fromEnvironment = inTest || !env[variable] ? undefined : env[variable];

    const given = override === undefined ? fromEnvironment : override;
    const entry = inTest ?? inStack;
    const inFile = entry !== undefined && !isEmpty(entry.value);
    const held = this.#held(name, inFile);
    // What stands in for a secret value is as secret as that was.
    const isSecret = held?.secret || (inStack !== undefined && envelopeOf(inStack.value) !== undefined);
    if (given !== undefined && given !== null) {
      const origin = override === undefined ? variable : FLAG;
      return this.#convert(declared, given, origin, isSecret);
    }
    for (const slip of findSlipsOfSetting(entry?.value, declared, this.#request.program.config)) this.#found.push(slip);
    if (given === undefined && held) return this.#convert(declared, held.value, held.origin, isSecret);
    if (given === undefined && inFile) {
      return { value: this.#fromFile(entry, declaration), origin: entry.keySpan.file.path };
    }
    if (this.#meant.has(name) || stack?.complete === false) return unknown;
    if (!isRequired(declaration)) return { value: conform(undefined, declaration, name).value, origin: 'default' };
    this.#reportMissing(declared);
    return unknown;
  }

  #held(name: string, inFile: boolean): HeldConfig | undefined {
    const { settings = {}, config = {} } = this.#request.server ?? {};
    const places = inFile ? [settings] : [settings, config];
    return places.map((place) => fieldOf(place, name)).find((held) => held && held.value !== null);
  }

  /** `given` is undefined for a secret that the server has kept back. */
  #convert(declared: Declared, given: Json | undefined, origin: string, isSecret: boolean): Resolved {
    const subject = `config "${declared.name}" (from ${origin})`;
    if (given === undefined) {
      const hint =
        "It takes the right to use the stack's key. A run has that if its program comes from the stack's branch or from a deployer.";
      if (this.#request.decrypt)
        this.#found.push(error('permission-denied', `${subject} is a secret that this run may not read`, { hint }));
      return { value: secret(UNKNOWN), origin };
    }
    const { value, diagnostics } = convertGiven(declared, given, subject, isSecret);
    for (const diagnostic of diagnostics) this.#found.push(diagnostic);
    return { value, origin };
  }

  #fromFile({ key, value: node }: MappingEntry, declaration: Declaration): Value | undefined {
    const read = plainValue(node, declaration, (inner) => {
      const envelope = envelopeOf(inner);
      return envelope === undefined ? undefined : secret(this.#decrypt(envelope, inner.span));
    });
    const { value, problems } = conform(read, declaration, `config "${key}"`);
    for (const problem of problems) {
      const isGlued =
        problem.code === 'wrong-type' && !problem.path?.length && /map|object/.test(declaration.type ?? '');
      this.#found.push(
        placeProblem({ ...problem, hint: (isGlued ? shapeHint(node) : undefined) ?? problem.hint }, node),
      );
    }
    return value;
  }

  #decrypt(envelope: string, span: SourceSpan): Value {
    const { decrypt } = this.#request;
    try {
      return decrypt ? decrypt(envelope) : UNKNOWN;
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      for (const diagnostic of thrown.diagnostics) this.#found.push({ ...diagnostic, span });
      return UNKNOWN;
    }
  }

  #setCommand(name: string): string {
    const { stackName } = this.#request;
    return `drystone config set ${name}${stackName === undefined ? '' : ` --stack ${stackName}`}`;
  }

  #warnOfPlainText({ key, value }: MappingEntry, declaration: Declaration): void {
    const plain = secretParts(value, declaration).find(holdsPlainText);
    if (!plain) return;
    this.#found.push(
      warning('unencrypted-secret', `config "${key}" is secret, but stands in ${plain.span.file.path} as plain text`, {
        span: plain.span,
        hint: `Run "${this.#setCommand(key)}" to store it encrypted. If the file has been shared, change the secret too.`,
      }),
    );
  }

  #reportMissing({ name, nameSpan, declaration }: Declared): void {
    const { stackName, missing: severity = 'error' } = this.#request;
    const message = `config "${name}" has no value${stackName === undefined ? '' : ` in stack ${stackName}`}`;
    const about = declaration.description ? `${declaration.description.replace(/\.?$/, '.')} ` : '';
    const command = this.#setCommand(declaration.secret ? name : `${name} VALUE`);
    const hint = `${about}Run "${command}", or set ${configVariable(name)}.`;
    this.#found.push({ ...error('missing-config', message, { span: nameSpan, hint }), severity });
  }

  /** Several values may share a line, so a harmless mistake can stand beside a secret. */
  #concealed(): Diagnostic[] {
    if (this.#found.length === 0) return [];
    const lines = new Set<string>();
    for (const { file, start, end } of this.#hidden) {
      const last = positionOf(file, end).line;
      for (let { line } = positionOf(file, start); line <= last; line++) lines.add(`${line} ${file.path}`);
    }
    return this.#found.map((diagnostic) => {
      const { span } = diagnostic;
      const isHidden = span && lines.has(`${positionOf(span.file, span.start).line} ${span.file.path}`);
      return isHidden ? { ...diagnostic, concealed: true } : diagnostic;
    });
  }
}

/** Gives each declared config name its value, from the strongest place that has one. */
export function resolveConfig(request: ConfigRequest): ResolvedConfig {
  return new Resolver(request).resolve();
}
