import { findLocked } from '../core/locked-secret.js';
import { OutOfTime } from '../core/interrupt-after.js';
import { valueAt } from '../core/path.js';
import { containsSecret, Unknown, type Value } from '../core/value.js';
import { joinText } from './apply-operator.js';
import { Analysis } from './check-template.js';
import { evaluateNode } from './evaluate-node.js';
import { problem } from './hints.js';
import { Clock, TIME_LIMIT } from './limits.js';
import { markMatches, secretWithMatches } from './matches.js';
import { Frame, Sequence, Stop, type Result, type Work } from './results.js';
import { describe, Run } from './run.js';
import { settleMatches, takesAnything } from './settle-matches.js';
import type { Node, ParsedReference, ParsedTemplate } from './tree.js';
import type {
  Awaitable,
  Binding,
  EvaluateOptions,
  ExpressionDiagnostic,
  Outcome,
  Range,
  Reference,
  Scope,
  Step,
  Template,
} from './types.js';

function evaluateRoot(run: Run, node: Node): Work<Result> {
  return run.evaluate(node, { item: undefined, frame: new Frame() });
}

/**
 * Converts the exception that stopped an evaluation into a diagnostic. Any other exception is a bug and is rethrown.
 */
function explain(run: Run, thrown: unknown, range: Range): ExpressionDiagnostic | undefined {
  if (thrown instanceof Stop) return thrown.explain();
  if (thrown instanceof OutOfTime) {
    const hint =
      'Look for a function that never stops, a very long range, or a regular expression with a repeat inside a repeat.';
    return problem('expression-limit', range, `the expression runs for more than ${run.clock.limit / 1000} s`, hint);
  }
  if (!(thrown instanceof RangeError)) throw thrown;
  return problem(
    'expression-limit',
    range,
    'the expression builds a value that is too large or too deep',
    'Check its ranges, widths and repeats.',
  );
}

function asCondition(run: Run, result: Result, node: Range): Value {
  const value = run.read(result, node);
  if (typeof value === 'boolean' || value instanceof Unknown) return value;
  if (typeof value === 'string' && /^(?:true|yes|on|false|no|off)$/i.test(value))
    return /^(?:true|yes|on)$/i.test(value);
  const written = run.written(node);
  const hint = written.includes('${')
    ? "Put the whole condition inside one ${ }, with quotes around text, as in ${stack = 'prod'}."
    : `Compare it, as in ${written} = 'prod', or ask whether it is there with $exists(${written}).`;
  return run.fail(
    'expression-type',
    node,
    `${written} is ${describe(value)}, and a condition must be true or false`,
    hint,
  );
}

function* evaluateWhole(run: Run, node: Node, { want, declaration, keepMatches }: EvaluateOptions): Work<Value> {
  const result = run.reopen(yield* evaluateRoot(run, node));
  if (want === 'condition') return asCondition(run, result, node);
  let value: Value;
  if (result instanceof Sequence && want === 'list') value = result.items;
  else if (result instanceof Sequence && result.form === 'matches' && keepMatches && takesAnything(declaration))
    value = markMatches(result.items);
  else value = run.value(result, node);
  run.locked ??= findLocked(value);
  const onNothing = (): never => run.partMatchesNothing(node);
  return settleMatches(run.checkSize(value, node), declaration, { keepMatches, onNothing });
}

function holdsSecret(binding: Binding | undefined, steps: readonly Step[]): boolean {
  const keys = steps.map((step) => (step.kind === 'field' || step.kind === 'index' ? step.key : undefined));
  const path = keys.slice(0, keys.includes(undefined) ? keys.indexOf(undefined) : undefined) as (string | number)[];
  if (binding?.kind === 'value') return containsSecret(valueAt(binding.value, path));
  return (
    binding?.kind === 'items' && path[0] !== undefined && holdsSecret(binding.item(String(path[0])), steps.slice(1))
  );
}

/** An unknown result is secret if the part that could not be evaluated yet may read a secret. */
function mayReadSecret({ scope }: Run, template: ParsedTemplate): boolean {
  return (
    template.makesSecret || template.references.some(({ name, steps }) => holdsSecret(scope.bindingOf(name), steps))
  );
}

function* evaluateParts(run: Run, template: ParsedTemplate, options: EvaluateOptions): Work<Outcome> {
  const pieces: (string | Unknown)[] = [];
  const problems: ExpressionDiagnostic[] = [];
  const whole = { start: 0, end: template.text.length };
  let failed = false;
  let value: Value = null;
  for (const [index, part] of template.parts.entries()) {
    try {
      if (typeof part === 'string') pieces.push(part);
      else if (template.kind === 'whole') value = yield* evaluateWhole(run, part, options);
      else pieces.push(run.asText(yield* evaluateRoot(run, part), part));
      if (template.kind === 'mixed' && !failed && index === template.parts.length - 1) {
        value = joinText(run, pieces, whole);
        if (options.want === 'condition') value = asCondition(run, value, whole);
      }
    } catch (thrown) {
      failed = true;
      const found = explain(run, thrown, typeof part === 'string' ? whole : part);
      if (found) problems.push(found);
      if (found?.code === 'expression-limit') break;
    }
  }
  if (run.locked) return { ok: false, problems: [{ ...run.locked.problem, ...whole }] };
  if (failed) return { ok: false, problems };
  const isSecret = run.readSecret || (run.skipped && value instanceof Unknown && mayReadSecret(run, template));
  return { ok: true, value: isSecret ? secretWithMatches(value) : value };
}

export function evaluateTemplate(template: Template, scope: Scope, options: EvaluateOptions = {}): Awaitable<Outcome> {
  if (template.literal !== undefined && options.want !== 'condition') return { ok: true, value: template.literal };
  if (template.problems.length > 0) return { ok: false, problems: [] };
  const parsed = template as ParsedTemplate;
  const analysis = new Analysis(parsed, scope);
  if (analysis.problems.length > 0) return { ok: false, problems: analysis.problems };
  const run = new Run(
    template.text,
    scope,
    analysis,
    new Clock(options.timeLimit ?? TIME_LIMIT, options.shared),
    evaluateNode,
  );
  const parts =
    template.literal === undefined ? parsed : { ...parsed, kind: 'mixed' as const, parts: [template.literal] };
  return run.finish(evaluateParts(run, parts, options));
}

const NO_ANALYSIS = {
  declared: new Set<Range>(),
  program: new Set<Range>(),
  single: new Set<Range>(),
  fixedKinds: new Set<Range>(),
  ifProgram: new Map<Range, never>(),
};

/** The key of the one item that a reference reads. Undefined if it may read any, or if the key is unknown or secret. */
export function itemKeyOf(reference: Reference, scope: Scope): string | undefined {
  const [step] = reference.steps;
  if (!step || step.kind === 'every') return undefined;
  if (step.kind !== 'lookup') return String(step.key);
  const run = new Run('', scope, NO_ANALYSIS, new Clock(TIME_LIMIT), evaluateNode);
  try {
    // A plain path calls no function, so it never waits.
    const key = run.finish(evaluateRoot(run, (step.path as ParsedReference).node));
    const isPlain = !run.readSecret && (typeof key === 'string' || typeof key === 'number');
    return isPlain ? String(key) : undefined;
  } catch (thrown) {
    if (thrown instanceof Stop) return undefined;
    throw thrown;
  }
}
