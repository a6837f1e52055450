import type { NodeId, NodeValues } from '../core/graph.js';
import { valueAt, type Path } from '../core/path.js';
import type { SourceSpan } from '../core/source.js';
import { mappingOf, UNKNOWN, type Value } from '../core/value.js';
import { settleMatches, type Binding } from '../expression/index.js';

/** Where the value behind a name comes from. A node that a source names is already in the graph. */
export type Source =
  | { readonly kind: 'value'; readonly value: Value }
  | { readonly kind: 'node'; readonly id: NodeId; readonly path?: Path; readonly isResource?: boolean }
  | { readonly kind: 'absent'; readonly reason: string; readonly hint?: string; readonly switchedOff?: boolean }
  /** Its error has already been reported. */
  | { readonly kind: 'failed' }
  | Group;

/** A mapping whose parts are depended on one by one: a loop, `each`, or the inputs or outputs of a component. */
export interface Group {
  readonly kind: 'group';
  readonly parts: ReadonlyMap<string, Lazy>;
  /** For a component, whose parts are its outputs. */
  readonly component?: { readonly type: string; readonly children: ReadonlyMap<string, Lazy> };
}

/** A unit of compilation that may wait for other tasks. Only `TaskQueue` changes its fields. */
export interface Task {
  readonly kind: 'task';
  /** Names it in the message about a cycle. It holds no loop key, so that a loop's cycle is reported once. */
  readonly label: string;
  work: Work<Lazy> | undefined;
  result: Lazy | undefined;
  waitsFor: { readonly task: Task; readonly use: Use | undefined } | undefined;
  waiters: Task[] | undefined;
}

export type Lazy = Source | Task;

/** A reference from one task to another. */
export interface Use {
  /**
   * The name may be a field of the current item instead. A weak reference that closes a cycle is dropped without an
   * error.
   */
  readonly weak: boolean;
  span(): SourceSpan | undefined;
}

export type Demand =
  | { readonly kind: 'task'; readonly task: Task; readonly use: Use | undefined }
  | { readonly kind: 'promise'; readonly promise: Promise<unknown> }
  | { readonly kind: 'values'; readonly ids: readonly NodeId[] };

/** Tasks are generators, so a chain of 10,000 of them takes no stack, and can pause until the walk has a value. */
export type Work<T> = Generator<Demand, T, unknown>;

export const FAILED: Source = { kind: 'failed' };

export function constant(value: Value): Source {
  return { kind: 'value', value };
}

/** The source, if it has been worked out. */
export function peek(lazy: Lazy | undefined): Source | undefined {
  let current = lazy;
  while (current?.kind === 'task') current = current.result;
  return current;
}

/** Waits for the source. Returns undefined only if a weak reference was dropped. */
export function* settle(lazy: Lazy, use?: Use): Work<Source | undefined> {
  let current: Lazy | undefined = lazy;
  while (current?.kind === 'task') {
    if (!current.result) yield { kind: 'task', task: current, use };
    current = current.result;
  }
  return current;
}

export function* awaited<T>(value: T | Promise<T>): Work<T> {
  return value instanceof Promise ? ((yield { kind: 'promise', promise: value }) as T) : value;
}

export function bindingOf(lazy: Lazy, values: NodeValues): Binding {
  const source = peek(lazy);
  if (!source) return { kind: 'value', value: UNKNOWN };
  switch (source.kind) {
    case 'node': {
      const whole = values.get(source.id);
      const value = source.path ? valueAt(whole, source.path) : whole;
      return { kind: 'value', value: value === undefined ? UNKNOWN : value };
    }
    case 'group':
      return {
        kind: 'items',
        keys: () => presentKeys(source),
        item: (key) => {
          const part = source.parts.get(key);
          return part && bindingOf(part, values);
        },
      };
    default:
      return source;
  }
}

function presentKeys({ parts }: Group): string[] {
  return [...parts].filter(([, part]) => peek(part)?.kind !== 'absent').map(([key]) => key);
}

/** The whole value of a binding, for code to read. What has failed is unknown. */
export function valueOf(binding: Binding | undefined): Value | undefined {
  if (binding?.kind === 'items') {
    return mappingOf(binding.keys().map((key) => [key, valueOf(binding.item(key)) ?? null]));
  }
  if (binding?.kind === 'failed') return UNKNOWN;
  return binding?.kind === 'value' ? settleMatches(binding.value) : undefined;
}
