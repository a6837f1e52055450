import type { Declarations } from '../core/declaration.js';
import type { Path } from '../core/path.js';
import type { Awaitable, Untyped } from './define-resource.js';
import type { InferFields } from './infer.js';

export type PolicyLevel = 'warn' | 'block';

/** A resource as the plan would leave it, or as it is now if the plan deletes it. */
export interface PolicyResource {
  readonly address: string;
  readonly type: string;
  readonly action: 'create' | 'update' | 'replace' | 'delete' | 'import' | 'move' | 'unchanged';
  /**
   * Its id, inputs and outputs. Read them as if all were known: reading one that is not ends the check, which then
   * runs again just before that resource is applied.
   */
  readonly properties: Readonly<Record<string, Untyped>>;
  /** The properties that are not wholly known yet. Reading this list ends no check. */
  readonly unknown: readonly string[];
  /** Its properties as the program gives them, without what its provider adds. */
  readonly inputs: Readonly<Record<string, Untyped>>;
  /** What its type takes. Empty for a resource that is deleted. */
  readonly declared: Declarations;
  readonly options: { readonly protect: boolean; readonly retainOnDelete: boolean };
  readonly holdsData: boolean;
  /** Also true where nobody can tell whether it holds data. */
  readonly mayHoldData: boolean;
}

export interface Violation {
  readonly message: string;
  readonly hint?: string | undefined;
  /** The property that it is about, so that the message points at that line. */
  readonly path?: Path | undefined;
  /** The resource that it is about. `checkResource` need not say. */
  readonly address?: string | undefined;
  /** The message names what the policy could not judge. That is a warning, whatever the level. */
  readonly unjudged?: boolean | undefined;
}

export interface PolicyContext<Config> {
  readonly config: Config;
  readonly project: string;
  readonly stack: string;
  readonly report: (violation: Violation | string) => void;
}

export interface PolicyDefinition<C extends Declarations = Declarations> {
  readonly description?: string;
  /** The settings under `config:` in the policy's block. */
  readonly config?: C;
  /** `block` if left out. The policy's block may set another. */
  readonly level?: PolicyLevel;
  /** The stacks that it applies to, unless the policy's block lists others. `prod` also means `production` and `prod-eu`. All if left out. */
  readonly stacks?: readonly string[];
  /** It also runs in `destroy`, where both checks see what is deleted. The policy's block may say otherwise. */
  readonly onDestroy?: boolean;
  /** The types that the checks see. All if left out. */
  readonly types?: readonly string[];
  /** Runs for each resource that exists after the plan. */
  checkResource?(context: PolicyContext<InferFields<C>> & { readonly resource: PolicyResource }): Awaitable<void>;
  /** Runs once, and sees the resources that the plan deletes as well. */
  checkPlan?(
    context: PolicyContext<InferFields<C>> & { readonly resources: readonly PolicyResource[] },
  ): Awaitable<void>;
}

export function definePolicy<const C extends Declarations = Record<never, never>>(
  definition: PolicyDefinition<C>,
): PolicyDefinition<C> {
  return definition;
}

export function isPolicy(value: unknown): value is PolicyDefinition {
  const { checkResource, checkPlan } = (value ?? {}) as Record<string, unknown>;
  return typeof checkResource === 'function' || typeof checkPlan === 'function';
}
