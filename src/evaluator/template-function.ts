/** `$template(path, values)`: a file's text with each `${...}` in it filled in. It sees only the values it is given. */
import type { ProjectFiles } from '../core/files.js';
import { formatSpan } from '../core/source.js';
import { didYouMean } from '../core/spelling.js';
import { containsSecret, fieldOf, isMapping, isUnknown, keysOf, reveal, secret, type Value } from '../core/value.js';
import {
  checkTemplate,
  evaluateTemplate,
  FunctionError,
  parseTemplate,
  type Awaitable,
  type CallContext,
  type ExpressionDiagnostic,
  type HostFunction,
  type Outcome,
  type Scope,
  type Template,
} from '../expression/index.js';
import { readText } from './file-functions.js';

const MAX_DEPTH = 10;
/** Stands before the file's text, so that a file with one expression and nothing else gives text too. */
const LEAD = '.';

interface Opened {
  readonly path: string;
  readonly template: Template;
  readonly scope: Scope;
}

function refuse({ path, template }: Opened, [problem]: readonly ExpressionDiagnostic[]): never {
  if (!problem) throw new FunctionError(`the template ${JSON.stringify(path)} cannot be filled in`);
  const { code, message, hint, start, end } = problem;
  const place = formatSpan({ file: { path, text: template.text }, start, end });
  throw new FunctionError(`${place}: ${message}`, { code: code === 'function-failed' ? undefined : code, hint });
}

function open(files: ProjectFiles, call: CallContext, args: readonly Value[], depth: number): Opened {
  const [path, values = {}] = args;
  if (typeof path !== 'string' || path === '' || !isMapping(values) || args.length > 2) {
    const hint = "For example: $template('start.sh', { 'port': config.port }).";
    throw new FunctionError('$template takes the path of a file, and a mapping of values', { hint });
  }
  if (depth > MAX_DEPTH) {
    const hint = 'Look for a template that uses itself.';
    throw new FunctionError(`templates use each other more than ${MAX_DEPTH} levels deep`, { hint });
  }
  const template = parseTemplate(LEAD + readText(files, call, path));
  const functions = new Map(call.scope.functions).set('template', templateFunction(files, depth + 1));
  const scope: Scope = {
    functions,
    names: () => keysOf(values),
    shapeOf: (name) => (Object.hasOwn(values, name) ? {} : undefined),
    explainUnknown: (name) =>
      didYouMean(name, keysOf(values)) ??
      `Pass it in: $template(path, { '${name}': ... }). If it is meant as plain text, such as a variable of a shell, write $\${ for \${.`,
    bindingOf(name) {
      const value = fieldOf(values, name);
      return value === undefined ? undefined : { kind: 'value', value: call.readSecret ? secret(value) : value };
    },
  };
  const opened = { path, template, scope };
  const problems = template.problems.length > 0 ? template.problems : checkTemplate(template, scope);
  return problems.length > 0 ? refuse(opened, problems) : opened;
}

export function templateFunction(files: ProjectFiles, depth = 1): HostFunction {
  function fill(this: CallContext, ...args: Value[]): Awaitable<string> {
    const opened = open(files, this, args, depth);
    const textOf = (outcome: Outcome): string => {
      if (!outcome.ok) return refuse(opened, outcome.problems);
      if (containsSecret(outcome.value)) this.readSecret = true;
      return (reveal(outcome.value) as string).slice(LEAD.length);
    };
    const outcome = evaluateTemplate(opened.template, opened.scope);
    return outcome instanceof Promise ? outcome.then(textOf) : textOf(outcome);
  }
  function readAhead(this: CallContext, ...args: Value[]): void {
    const [path = null, values = null] = args;
    if (!isUnknown(path) && !isUnknown(values)) open(files, this, args, depth);
    else if (typeof path === 'string') readText(files, this, path);
  }
  return Object.assign(fill, { readAhead });
}
