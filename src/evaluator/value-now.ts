import { error, hasErrors, type Diagnostic } from '../core/diagnostic.js';
import type { Evaluated, NodeId, NodeValues } from '../core/graph.js';
import type { SourceSpan } from '../core/source.js';
import { containsSecret, containsUnknown, UNKNOWN, type Value } from '../core/value.js';
import { followReference, useOf } from './follow-reference.js';
import type { Part } from './form.js';
import { reportIn, withUses, type Frame, type LexicalScope } from './frame.js';
import { awaited, constant, FAILED, type Source, type Work } from './source.js';
import { evaluate, wire, type Wired } from './wire.js';

/** A value as it is when planning, and the nodes that it was computed from. */
export interface Early {
  readonly value: Value;
  readonly dependsOn: readonly NodeId[];
}

/** Describes, for error messages, a value that must be known at plan time. */
export interface Needed {
  /** Such as `the condition`. */
  readonly what: string;
  readonly span: () => SourceSpan | undefined;
  readonly unknownHint?: string;
  readonly secretHint?: string;
}

export function* waitForValues({ compiler }: Frame, ids: readonly NodeId[]): Work<NodeValues> {
  const { known } = compiler.tasks;
  const missing = ids.filter((id) => !known.has(id));
  if (missing.length > 0) yield { kind: 'values', ids: missing };
  return known;
}

/** Undefined after a mistake, which has been reported. */
export function* evaluateNow(wired: Wired): Work<Early | undefined> {
  const { dependsOn, scope } = wired;
  const { value, diagnostics } = yield* awaited(evaluate(wired, yield* waitForValues(scope.frame, dependsOn)));
  scope.frame.compiler.reportAll(diagnostics);
  return wired.broken || hasErrors(diagnostics) ? undefined : { value, dependsOn };
}

/**
 * Returns the value if it is fully known and not secret. Otherwise returns a placeholder source for the block that
 * needed it.
 */
export function* plainValue(
  part: Part,
  scope: LexicalScope,
  needed: Needed,
): Work<{ value: Value } | { standIn: Source }> {
  const early = yield* evaluateNow(yield* wire(part, scope));
  if (!early) return { standIn: FAILED };
  const standIn = refuseUnlessPlain(early, scope.frame, needed);
  return standIn ? { standIn } : early;
}

export function refuseUnlessPlain({ value, dependsOn }: Early, frame: Frame, needed: Needed): Source | undefined {
  if (containsSecret(value)) return refuseSecret(frame, needed);
  return containsUnknown(value) ? refuseUnknown(dependsOn, frame, needed) : undefined;
}

export function refuseSecret(frame: Frame, { what, span, secretHint }: Needed): Source {
  const hint = secretHint ?? 'The plan would reveal the secret. Compute it from values that are not secret.';
  reportIn(frame, error('secret-not-allowed', `${what} cannot be secret`, { hint, span: span() }));
  return FAILED;
}

export const NOT_KNOWN: Source = constant(UNKNOWN);

export function refuseUnknown(dependsOn: readonly NodeId[], frame: Frame, needed: Needed): Source {
  const { compiler, usedAt } = frame;
  if (compiler.request.validating) return NOT_KNOWN;
  const hint =
    needed.unknownHint ?? 'Compute it from config, variables or written-out properties, or apply what it reads first.';
  const message = `${needed.what} must be known when planning, but it reads a value that is not known until apply`;
  const diagnostic: Diagnostic = withUses(error('not-known-yet', message, { hint, span: needed.span() }), usedAt);
  // Reported by a node of its own, so that the walk can leave it out if one of these very nodes has failed.
  if (dependsOn.length === 0) compiler.report(diagnostic);
  else {
    const evaluated: Evaluated<Value> = { value: null, diagnostics: [diagnostic] };
    compiler.emit({ kind: 'value', id: compiler.freshId('unknown'), dependsOn, evaluate: async () => evaluated });
  }
  return FAILED;
}

/** The loop, component or resource that a part names, if it is nothing but that name. It needs no node of its own. */
export function* aliasOf(part: Part, scope: LexicalScope): Work<Source | undefined> {
  if (part.kind !== 'template' || !part.template.path) return undefined;
  const reached = yield* followReference(part, part.template.path, scope, useOf(part, part.template.path));
  return reached?.exact && (reached.source.kind === 'group' || reached.source.kind === 'node')
    ? reached.source
    : undefined;
}

export type Refine = (evaluated: Evaluated<Value>) => Evaluated<Value>;

export function emitValue(id: NodeId, wired: Wired, refine?: Refine, order?: readonly number[]): void {
  const compute = async (values: NodeValues): Promise<Evaluated<Value>> => {
    const evaluated = await evaluate(wired, values);
    return refine ? refine(evaluated) : evaluated;
  };
  wired.scope.frame.compiler.emit({ kind: 'value', id, dependsOn: wired.dependsOn, evaluate: compute }, order);
}

/** A constant if the part reads no node, and else a new value node. */
export function* sourceOf(id: NodeId, part: Part, scope: LexicalScope, refine?: Refine): Work<Source> {
  const wired = yield* wire(part, scope);
  if (wired.dependsOn.length > 0) {
    emitValue(id, wired, refine);
    return wired.broken ? FAILED : { kind: 'node', id };
  }
  const { compiler } = scope.frame;
  const evaluated = yield* awaited(evaluate(wired, compiler.tasks.known));
  const { value, diagnostics } = refine ? refine(evaluated) : evaluated;
  compiler.reportAll(diagnostics);
  return wired.broken || hasErrors(diagnostics) ? FAILED : constant(value);
}
