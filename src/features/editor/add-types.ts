import type { Neighbour } from '../../evaluator/provider-peers.js';
import type { ProjectOptions } from '../../project/options.js';
import type { ReportedDiagnostic } from '../../report/report.js';

export interface AddResourceOptions extends ProjectOptions {
  /** A type, a component or a policy, as `explain` takes it. */
  readonly type: string;
  /** Its name in the program. */
  readonly name: string;
  /** Adds a lookup, where the type can be a resource too. */
  readonly lookup?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface AddedResource {
  readonly name: string;
  readonly type: string;
  readonly section: 'resources' | 'lookups' | 'policies';
  /** Where the new block starts. */
  readonly file: string;
  readonly line: number;
  /** What was written there. */
  readonly yaml: string;
  /** The properties whose values are only placeholders. */
  readonly fillIn: readonly string[];
  /** The secret config values that were declared for it. Each stack needs a value for them. */
  readonly secrets: readonly string[];
  /** The Terraform provider that was added for it. */
  readonly provider?: NewProvider;
  /** What `validate` says about the new block. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}

interface NewProvider {
  readonly name: string;
  readonly source: string;
  readonly version: string;
  /** Set if a provider of the same cloud was declared already. */
  readonly neighbour?: Neighbour;
}
