import type { Address } from '../core/address.js';
import type { Diagnostic, RelatedLocation } from '../core/diagnostic.js';
import type { NodeId, ProtectOwner } from '../core/graph.js';
import type { PathPattern } from '../core/path.js';
import type { ProviderInstance } from './provider-instance.js';
import type { ProviderNeed } from './provider-needs.js';
import type { Order, Compiler } from './compiler.js';
import type { Lazy } from './source.js';

/** What a component passes down to everything inside it. */
export interface Inherited {
  readonly dependsOn: readonly NodeId[];
  readonly protect: boolean | undefined;
  readonly protectOwner?: ProtectOwner | undefined;
  readonly retainOnDelete: boolean | undefined;
  readonly ignoreChanges: readonly PathPattern[];
  /** Innermost first. */
  readonly providers: readonly ProviderInstance[];
  /** The providers that the components list, innermost first. */
  readonly needs: readonly ProviderNeed[];
  /** The component's earlier addresses. */
  readonly aliases: readonly Address[];
}

/** The program, or one use of a component. */
export interface Frame {
  readonly compiler: Compiler;
  /** Undefined for the program. */
  readonly address: Address | undefined;
  /** The address without loop keys, and with a slash to append a name to. */
  readonly label: string;
  readonly order: Order;
  /** One for each component around it, innermost first. */
  readonly usedAt: readonly RelatedLocation[] | undefined;
  readonly inherited: Inherited;
  /** All that an expression can name here. */
  readonly names: Map<string, Lazy>;
  /** The resources and lookups among the names. */
  readonly children: Map<string, Lazy>;
}

/** The names that an expression can see: those of its frame, and extra ones such as `each`. */
export interface LexicalScope {
  readonly frame: Frame;
  readonly extra?: ReadonlyMap<string, Lazy> | undefined;
}

export function lookUp({ frame, extra }: LexicalScope, name: string): Lazy | undefined {
  return extra?.get(name) ?? frame.names.get(name);
}

export function withUses(diagnostic: Diagnostic, usedAt: readonly RelatedLocation[] | undefined): Diagnostic {
  return usedAt?.length ? { ...diagnostic, related: [...(diagnostic.related ?? []), ...usedAt] } : diagnostic;
}

export function reportIn({ compiler, usedAt }: Frame, diagnostic: Diagnostic): void {
  compiler.report(withUses(diagnostic, usedAt));
}
