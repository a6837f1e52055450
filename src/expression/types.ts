import type { Declaration, TypeName } from '../core/declaration.js';
import type { Diagnostic } from '../core/diagnostic.js';
import type { Json, Value } from '../core/value.js';

export type Awaitable<T> = T | Promise<T>;

/** Offsets into the text that was parsed. `end` is one past the last character. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A diagnostic that points into an expression's text. */
export interface ExpressionDiagnostic extends Diagnostic, Range {
  /** The corrected text for the range. */
  readonly replacement?: string | undefined;
}

/** A text with its `${...}` parts found and parsed. It depends on the text alone, so it can be shared. */
export interface Template {
  readonly text: string;
  /** `literal` holds no expression, `whole` is one expression and keeps its type, and `mixed` gives text. */
  readonly kind: 'literal' | 'whole' | 'mixed';
  /** For a literal: the text, with each `$${` turned into `${`. */
  readonly literal: string | undefined;
  /** Mistakes that need no scope to be seen. A template that has any evaluates to a failure with no further problem. */
  readonly problems: readonly ExpressionDiagnostic[];
  /** Where each `${...}` stands. One that is not closed goes on to the end. */
  readonly ranges: readonly Range[];
  /** Every use of a name, in the order written. Branches that may not be taken count too. */
  readonly references: readonly Reference[];
  /** The functions called or named that the expression does not define itself, without their `$`. */
  readonly functions: readonly string[];
  /** Set if the template is one plain path and nothing else, such as `${db}` or `${tables[each.key].arn}`. */
  readonly path: Reference | undefined;
}

/** One use of a name. The range covers the name alone. */
export interface Reference extends Range {
  readonly name: string;
  /** The steps after the name, as far as they are plain. Nothing outside the place they lead to is read. */
  readonly steps: readonly Step[];
  /** It stands left of `??` or inside `$exists`, so it may have no value. */
  readonly guarded: boolean;
  /**
   * It stands in brackets or in a projection, where it may be a field of the item. Depend on it if the program has
   * the name; it is no mistake if not. In `tables[each.key]`, `each` is such a name.
   */
  readonly possible: boolean;
}

/** The range covers the field's name, or what stands between the brackets. */
export type Step =
  /** `.orders` */
  | (Range & { readonly kind: 'field'; readonly key: string })
  /** `['orders']`, `[0]` or `[-1]` */
  | (Range & { readonly kind: 'index'; readonly key: string | number })
  /** `[each.key]`: the key is itself a plain path, which is also among the template's references. */
  | (Range & { readonly kind: 'lookup'; readonly path: Reference })
  /** `.*` */
  | (Range & { readonly kind: 'every' });

/**
 * What is known of a value before it is computed. Any `Declaration` is a shape. An object has its `fields` and no
 * others; a `map` or `any` may have any key. `fields`, `values` and `items` may be getters: they are read on need.
 */
export interface Shape extends Declaration {
  /** Names the thing in "... has no field", such as `aws:dynamodb:Table`. Left out, the path as written does. */
  readonly title?: string;
  /** The value is written out in the program with no expression in it, so the kind of each part never varies. */
  readonly writtenOut?: boolean;
  readonly items?: Shape | TypeName;
  readonly values?: Shape | TypeName;
  readonly fields?: { readonly [name: string]: Shape | TypeName };
}

/** What a check needs to know of the place where an expression stands. */
export interface StaticScope {
  /** Undefined if there is no such name here. `{}` if there is one and nothing is known of its shape. */
  shapeOf(name: string): Shape | undefined;
  /** Every name, for the nearest spelling. It is asked only after a mistake. */
  names(): Iterable<string>;
  /** A hint for a name that is not in scope here, such as `each` outside a loop. It replaces the nearest spelling. */
  explainUnknown?(name: string): string | undefined;
  /** The functions on files and YAML, and the user's own, by name without the `$`. They hide the other built-in ones. */
  readonly functions?: ReadonlyMap<string, HostFunction> | undefined;
}

export interface Scope extends StaticScope {
  /** Undefined if there is no such name. It is asked only for names among the template's references. */
  bindingOf(name: string): Binding | undefined;
}

export type Binding =
  | { readonly kind: 'value'; readonly value: Value }
  /** No value, which a guard excuses. `reason` ends "db has no value, because ...": `it is switched off`. */
  | { readonly kind: 'absent'; readonly reason: string; readonly hint?: string | undefined }
  /**
   * A mapping whose items are fetched one by one, for a loop. `tables.orders.arn` and `tables[each.key].arn` ask for
   * that one item, and for `keys` only to spell a hint. `keys` leaves out the items that are absent.
   */
  | { readonly kind: 'items'; keys(): readonly string[]; item(key: string): Binding | undefined }
  /** Its own mistake has been reported: whatever reads it fails with no further problem. */
  | { readonly kind: 'failed' };

/**
 * A function on plain data. It is not called while an argument is unknown, and its result is secret if an argument
 * is. An argument with no value is an error before the call. To refuse, it throws a `FunctionError`.
 */
export type HostFunction = ((this: CallContext, ...args: Json[]) => Awaitable<Json | undefined>) & {
  /** Where a plugin's function is written, to name if it runs out of time. */
  readonly source?: string;
  /** Its work is bounded by the size of files, and does not count towards the expression's time limit. */
  readonly isUntimed?: boolean;
  /** Called first, also with unknowns in the arguments. It reads and checks the files, so that the plan has them. */
  readonly readAhead?: (this: CallContext, ...args: Value[]) => void;
  /** For `$file`: the file that a text came from, to name in an error about that text. */
  readonly pathOfText?: (text: string) => string | undefined;
};

export interface CallContext {
  /** Whether the expression has read a secret so far. A function sets it when it reads one itself, as from a file. */
  readSecret: boolean;
  readonly scope: Pick<StaticScope, 'functions'>;
}

export interface EvaluateOptions {
  /**
   * `list`: a path gives a list for 0, 1 and 2 items alike. A plain path to one text stays that text, for the caller
   * to refuse. `condition`: the result is true, false or unknown, perhaps secret. Text such as `no` or `TRUE`
   * is converted, and anything else is a problem.
   */
  readonly want?: 'list' | 'condition' | undefined;
  /** What is declared of the result. It says which of the matches that variables have kept inside it become lists. */
  readonly declaration?: Declaration | undefined;
  /** The result is for other expressions to read, so they decide whether one match is a list. */
  readonly keepMatches?: boolean | undefined;
  /** In milliseconds of work. Five seconds if left out. */
  readonly timeLimit?: number | undefined;
  readonly shared?: SharedLimit | undefined;
}

/** Shared by the evaluations of one expression for the items of a loop: once one runs out of time, all of them stop. */
export interface SharedLimit {
  reached: boolean;
}

/** `problems` is empty if the cause has been reported already: in `Template.problems`, or as a failed binding. */
export type Outcome =
  | { readonly ok: true; readonly value: Value }
  | { readonly ok: false; readonly problems: readonly ExpressionDiagnostic[] };
